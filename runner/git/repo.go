package git

import (
	"cmp"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
)

// Repo is a checkout of a repository. Its commands run in the top-level directory.
type Repo struct {
	Git
	// CommonDir is the git directory that all of the repository's worktrees share.
	CommonDir string
}

// PrivateDirPath is the git directory of confined programs, relative to the git directory of their worktree.
const PrivateDirPath = "nightlane/git"

// ErrNotInstalled is returned when git is not in PATH.
var ErrNotInstalled = errors.New("git is not installed; install git 2.38 or later")

// Discover returns the checkout that contains dir.
func Discover(dir string) (Repo, error) {
	// Git has no exit code for "not a repository", so LC_ALL=C makes its message matchable.
	output, err := New(dir).WithEnv("LC_ALL=C").Output("rev-parse", "--path-format=absolute", "--show-toplevel", "--git-common-dir")
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return Repo{}, ErrNotInstalled
	case err != nil && strings.Contains(err.Error(), "not a git repository"):
		return Repo{}, errors.New("the working directory is not in a git repository; change to a repository, or create one with: git init")
	case err != nil:
		return Repo{}, fmt.Errorf("find repository checkout: %w; run the command in a checkout of your repository", err)
	}
	topLevel, commonDir, _ := strings.Cut(output, "\n")
	// While a confined program runs in a lane's worktree, the .git file there names a private git directory.
	// That directory has no lanes, and the program can write its config, so use the main checkout instead.
	if gitDir, isPrivate := strings.CutSuffix(commonDir, "/"+PrivateDirPath); isPrivate && filepath.Base(filepath.Dir(gitDir)) == "worktrees" {
		checkout, name := filepath.Split(filepath.Dir(filepath.Dir(gitDir)))
		if name != ".git" {
			return Repo{}, fmt.Errorf("a lane's program is running in the worktree %s; run the command in your own checkout", topLevel)
		}
		return Discover(checkout)
	}
	return Repo{Git: New(topLevel), CommonDir: commonDir}, nil
}

// IsMerging reports whether a merge, cherry-pick or revert is in progress.
func (g Git) IsMerging() bool {
	return cmp.Or(g.ResolveCommits([]string{"MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD"})...) != ""
}

// CheckIdentity returns an error unless the author and committer are configured explicitly.
func (g Git) CheckIdentity() error {
	g = g.WithConfig("user.useConfigOnly", "true")
	if g.Run("var", "GIT_AUTHOR_IDENT") != nil || g.Run("var", "GIT_COMMITTER_IDENT") != nil {
		return errors.New("git has no configured user name or email; run: " +
			`git config --global user.name "Your Name" && git config --global user.email you@example.com`)
	}
	return nil
}

// CountDirtyPaths returns the number of staged, modified and untracked paths. An untracked directory is one path.
func (g Git) CountDirtyPaths() (int, error) {
	entries, err := g.WithoutHooks().OutputFields("status", "--porcelain", "-z", "--no-renames", "--untracked-files=normal")
	return len(entries), err
}
