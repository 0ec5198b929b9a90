package worktree

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/store"
)

const (
	// ownerFile is the file in a worktree's git directory that names the branch for which [Add] created it.
	ownerFile = "nightlane-branch"
	// worktreesLock is the repository lock that serializes adding and removing worktrees.
	// While git adds one, it reads the metadata of all others, and fails if any is incomplete.
	worktreesLock = "worktrees"
)

// Add registers an empty worktree at path, on branch. It creates branch at commit if branch does not exist.
// If branch is "", HEAD is detached at commit. Call [Worktree.Checkout] next.
func Add(repo git.Git, repoStore store.Store, path, branch, commit string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	lock, err := repoStore.Lock(worktreesLock)
	if err != nil {
		return err
	}
	defer lock.Release()
	// This package expects absolute paths in the files that link a worktree and its git directory.
	repo = repo.WithoutHooks().WithConfig("worktree.useRelativePaths", "false")
	if branch == "" {
		return repo.Run("worktree", "add", "--quiet", "--no-checkout", "--detach", "--", path, commit)
	}
	err = repo.Run("worktree", "add", "--quiet", "--no-checkout", "--no-track", "-b", branch, "--", path, commit)
	if err != nil && repo.ResolveCommit(git.HeadsPrefix+branch) != "" {
		// The branch exists already, and may still be registered to a deleted worktree at path.
		Unregister(repo, path)
		err = repo.Run("worktree", "add", "--quiet", "--no-checkout", "--", path, branch)
	}
	if err != nil {
		return err
	}
	gitDir := strings.TrimPrefix(git.ReadLooseRef(path, ".git"), "gitdir: ")
	return os.WriteFile(filepath.Join(gitDir, ownerFile), []byte(branch+"\n"), 0o600)
}

// Unregister removes git's metadata for the worktree at path, if that directory has been deleted.
func Unregister(repo git.Git, path string) {
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		_ = repo.WithoutHooks().Run("worktree", "remove", "--", path)
	}
}

// Exists reports whether the directory at path has a .git file or directory.
func Exists(path string) bool {
	_, err := os.Lstat(filepath.Join(path, ".git"))
	return err == nil
}

// IsOwnedBy reports whether path is the worktree of the lane on branch, even if its HEAD has moved.
// After a lane's worktree is removed, a different worktree may be created at the same path.
func IsOwnedBy(commonDir, path, branch string) bool {
	gitDir := FindGitDir(commonDir, path)
	if gitDir == "" {
		return false
	}
	return git.ReadLooseRef(gitDir, ownerFile) == branch || git.ReadLooseRef(gitDir, "HEAD") == "ref: "+git.HeadsPrefix+branch
}

// FindGitDir returns the git directory of the linked worktree at path, or "".
// It reads only commonDir, because an agent can modify any file in the worktree.
func FindGitDir(commonDir, path string) string {
	resolvedPath, err := filepath.EvalSymlinks(path)
	if err != nil {
		return ""
	}
	pointsToWorktree := func(gitDir string) bool {
		return git.ReadLooseRef(gitDir, "gitdir") == filepath.Join(resolvedPath, ".git")
	}
	parentDir := filepath.Join(commonDir, "worktrees")
	// Git uses the worktree's base name unless that name is taken, so the scan below is rarely needed.
	if gitDir := filepath.Join(parentDir, filepath.Base(resolvedPath)); pointsToWorktree(gitDir) {
		return gitDir
	}
	entries, _ := os.ReadDir(parentDir)
	for _, entry := range entries {
		if gitDir := filepath.Join(parentDir, entry.Name()); pointsToWorktree(gitDir) {
			return gitDir
		}
	}
	return ""
}
