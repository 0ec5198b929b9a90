// Package scratch creates temporary worktrees, in which a commit is built, verified or read by an agent
// without touching the user's checkout or a lane's worktree.
package scratch

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/privategit"
	"github.com/nightlane/nightlane/runner/proc"
	"github.com/nightlane/nightlane/runner/sandbox"
	"github.com/nightlane/nightlane/runner/secrets"
	"github.com/nightlane/nightlane/runner/store"
	"github.com/nightlane/nightlane/runner/worktree"
)

const (
	// dirPrefix starts the name of every [Worktree.ParentDir].
	dirPrefix = ".scratch-"
	// creationLock is the repository lock under which a directory is created and locked,
	// so that no other process mistakes it for an abandoned one in between.
	creationLock = "scratch"
)

// Worktree is a temporary worktree with a detached HEAD. If its owner dies before calling [Worktree.Close],
// the next [Create] or [RemoveAbandoned] removes it.
type Worktree struct {
	// Dir is the root of the worktree.
	Dir string
	// ParentDir contains Dir and any temporary files of the owner. It is locked while the owner lives.
	ParentDir store.Dir
	// Layout describes the worktree to the sandbox.
	Layout sandbox.Layout
	// Git runs in the worktree with its real git directory, without hooks, and with confined filters.
	Git git.Git

	repo git.Repo
	lock store.Lock
}

// Create checks commit out in a new directory under rootDir.
// It copies the ignored files that match copyPatterns from the checkout of repo. Git's filters run in the sandbox of settings.
func Create(repo git.Repo, rootDir, commit string, copyPatterns []string, settings config.Sandbox) (*Worktree, error) {
	secrets.LoadEnvFiles(repo.Dir, copyPatterns)
	w, err := createLockedDir(repo, rootDir)
	if err != nil {
		return nil, err
	}
	if err := w.populate(rootDir, commit, copyPatterns, settings); err != nil {
		w.Close()
		return nil, err
	}
	return w, nil
}

func (w *Worktree) populate(rootDir, commit string, copyPatterns []string, settings config.Sandbox) error {
	if err := worktree.Add(w.repo.Git, store.New(w.repo.CommonDir), w.Dir, "", commit); err != nil {
		return err
	}
	tree, err := worktree.Open(git.New(w.Dir), "", store.LaneDir(w.ParentDir))
	if err != nil {
		return err
	}
	w.Layout = sandbox.Layout{Worktree: w.Dir, GitDir: tree.GitDir(), Checkout: w.repo.Dir, CommonDir: w.repo.CommonDir}
	if rootDir != os.TempDir() {
		w.Layout.WorktreesDir = rootDir
	}
	if err := (privategit.Confinement{Layout: w.Layout, Settings: settings}).Save(); err != nil {
		return err
	}
	tree.ReloadFilters()
	w.Git = tree.Git
	if err := tree.Checkout(); err != nil {
		return err
	}
	// If a missing submodule matters, a verify command fails.
	_ = tree.CheckoutSubmodules()
	_, err = tree.CopyIgnored(w.repo.Dir, copyPatterns)
	return err
}

// createLockedDir removes the abandoned worktrees under rootDir, and creates and locks a new ParentDir there.
func createLockedDir(repo git.Repo, rootDir string) (*Worktree, error) {
	lock, err := store.New(repo.CommonDir).Lock(creationLock)
	if err != nil {
		return nil, err
	}
	defer lock.Release()
	if err := os.MkdirAll(rootDir, 0o700); err != nil {
		return nil, err
	}
	removeUnlocked(repo, rootDir)
	parentDir, err := os.MkdirTemp(rootDir, dirPrefix)
	if err != nil {
		return nil, err
	}
	return tryLock(repo, parentDir)
}

// tryLock makes this process the owner of parentDir. It fails if another process owns it.
func tryLock(repo git.Repo, parentDir string) (*Worktree, error) {
	lock, err := store.Dir(parentDir).TryLock()
	if err != nil {
		return nil, err
	}
	return &Worktree{Dir: filepath.Join(parentDir, "scratch"), ParentDir: store.Dir(parentDir), repo: repo, lock: lock}, nil
}

// RemoveAbandoned removes the scratch worktrees under rootDir whose owners have died, and kills their processes.
func RemoveAbandoned(repo git.Repo, rootDir string) {
	lock, err := store.New(repo.CommonDir).Lock(creationLock)
	if err != nil {
		return
	}
	defer lock.Release()
	removeUnlocked(repo, rootDir)
}

// removeUnlocked implements [RemoveAbandoned]. The caller must have acquired creationLock.
func removeUnlocked(repo git.Repo, rootDir string) {
	entries, _ := os.ReadDir(rootDir)
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), dirPrefix) {
			continue
		}
		if abandoned, err := tryLock(repo, filepath.Join(rootDir, entry.Name())); err == nil {
			proc.KillTagged(abandoned.Tag())
			abandoned.Close()
		}
	}
}

// Tag returns the tag for the processes that run in the worktree, by which [RemoveAbandoned] finds them.
func (w *Worktree) Tag() proc.EnvTag { return proc.NewEnvTag(string(w.ParentDir)) }

// Close removes the worktree and its ParentDir.
func (w *Worktree) Close() {
	_ = worktree.Remove(w.repo.Git, store.New(w.repo.CommonDir), w.Dir)
	_ = os.RemoveAll(string(w.ParentDir))
	w.lock.Release()
}
