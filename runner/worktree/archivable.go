package worktree

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/privategit"
)

// CheckArchivable returns an error if the worktree is locked or has state that [Worktree.Archive] cannot preserve.
// maxFileBytes is the size limit for an untracked file, or 0 for no limit.
func (w *Worktree) CheckArchivable(maxFileBytes int64) error {
	if w.hasGitFile("locked") {
		return errors.New("the worktree is locked; unlock it with: git worktree unlock")
	}
	if w.hasGitFile("rebase-merge") || w.hasGitFile("rebase-apply") || w.IsMerging() {
		return errors.New("a rebase, merge or cherry-pick is in progress in the worktree; finish or abort it")
	}
	if err := w.checkUntrackedFiles(maxFileBytes); err != nil {
		return err
	}
	if err := w.checkIndexEntries(); err != nil {
		return err
	}
	return w.checkSubmoduleCommits(filepath.Join(w.gitDir, "modules"))
}

func (w *Worktree) checkUntrackedFiles(maxFileBytes int64) error {
	paths, err := w.listUntrackedFiles(w.Git)
	if err != nil {
		return err
	}
	for _, path := range paths {
		if isNestedRepo(path) {
			return newNestedRepoError(path)
		}
		if info, err := os.Lstat(filepath.Join(w.Dir, path)); err == nil && maxFileBytes > 0 && info.Size() > maxFileBytes {
			return fmt.Errorf("the untracked file %s exceeds worktrees.archive_max_file_mb; "+
				"move it out of the worktree, or raise the limit", path)
		}
	}
	return nil
}

// checkIndexEntries returns an error for changes that staging would omit: conflicts, flagged files and submodule content.
func (w *Worktree) checkIndexEntries() error {
	entries, err := w.OutputFields("ls-files", "-z", "-v", "--stage")
	if err != nil {
		return err
	}
	hasSubmodules := false
	for _, entry := range entries {
		// Each entry has the form "TAG MODE OBJECT STAGE\tPATH".
		metadata, path, _ := strings.Cut(entry[2:], "\t")
		switch {
		case !strings.HasSuffix(metadata, " 0"):
			return fmt.Errorf("%s has an unresolved conflict; resolve it", path)
		case entry[0] != tagCached && w.isRegularFile(path):
			return fmt.Errorf("%s is marked assume-unchanged or skip-worktree; "+
				"clear the flag with: git update-index --no-assume-unchanged or --no-skip-worktree", path)
		case strings.HasPrefix(metadata, git.GitlinkMode):
			if err := w.checkGitlink(path); err != nil {
				return err
			}
			hasSubmodules = hasSubmodules || Exists(filepath.Join(w.Dir, path))
		}
	}
	// After a crash, the configs of the submodules are unsafe until recovery, which precedes the archive.
	if !hasSubmodules || privategit.IsActive(w.gitDir) {
		return nil
	}
	const printIfDirty = `changes=$(git status --porcelain -unormal) && test -z "$changes" || echo "$displaypath"`
	dirtyPaths, err := w.Output("submodule", "foreach", "--quiet", "--recursive", printIfDirty)
	if dirtyPaths != "" {
		return newSubmoduleError(strings.ReplaceAll(dirtyPaths, "\n", ", "))
	}
	return err
}

// checkGitlink returns an error unless the gitlink at path is an empty directory or a submodule with a .git file.
func (w *Worktree) checkGitlink(path string) error {
	dir := filepath.Join(w.Dir, path)
	if info, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
		if info.IsDir() {
			return newNestedRepoError(path)
		}
		return nil
	}
	if entries, _ := os.ReadDir(dir); len(entries) > 0 {
		return newSubmoduleError(path)
	}
	return nil
}

// checkSubmoduleCommits returns an error if a repository under modulesDir has unpushed commits.
// Removing the worktree deletes these repositories, including those that are not checked out.
func (w *Worktree) checkSubmoduleCommits(modulesDir string) error {
	entries, err := os.ReadDir(modulesDir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if !entry.IsDir() {
			continue
		}
		dir := filepath.Join(modulesDir, entry.Name())
		// A directory without HEAD is one component of a submodule name that contains slashes.
		if git.ReadLooseRef(dir, "HEAD") != "" {
			// With no allowed protocol, a config that a program has written cannot make git fetch a missing object.
			unpushed, err := w.WithEnv("GIT_DIR="+dir, "GIT_ALLOW_PROTOCOL=").Output("rev-list", "-1", "--all", "--not", "--remotes")
			if err != nil || unpushed != "" {
				return newSubmoduleError(entry.Name())
			}
			dir = filepath.Join(dir, "modules")
		}
		if err := w.checkSubmoduleCommits(dir); err != nil {
			return err
		}
	}
	return nil
}

func newNestedRepoError(path string) error {
	return fmt.Errorf("%s is a nested repository; move it out of the worktree, or delete it", path)
}

func newSubmoduleError(name string) error {
	return fmt.Errorf("submodule %s has uncommitted or unpushed changes; push or revert them", name)
}
