// Package privategit gives confined programs their own git directory, and keeps unconfined git from executing
// anything that they wrote.
//
// While a program runs, the worktree's .git file names the private directory, which reads the shared object store
// as an alternate. Afterwards, [Dir.Deactivate] imports the program's index, commits and stash entries.
// Unconfined git never uses the private directory as its git directory.
//
// All state is in files, so any process can finish the work of one that was killed.
package privategit

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/killpoint"
	"github.com/nightlane/nightlane/runner/sandbox"
)

// Files in the state directory, which is the parent of the private directory. No confined program can write them.
const (
	// activeManifestFile is the manifest from the start of a program until its work is imported.
	activeManifestFile = "active"
	// idleManifestFile is the manifest between programs. It is missing while the directory is being modified.
	idleManifestFile = "idle"
	// suspendedIndexFile is the worktree's real index at the first [Dir.Suspend] of a program.
	suspendedIndexFile = "suspended.index"
)

// Dir is the private git directory of one linked worktree. A nil *Dir does nothing.
type Dir struct {
	layout sandbox.Layout
	// git uses the worktree's real git directory, with hooks disabled.
	git git.Git
}

// New returns the private git directory of the worktree in layout, or nil if that worktree is the user's checkout.
// env is the environment of the git commands that it runs.
func New(layout sandbox.Layout, env []string) *Dir {
	if layout.PrivateGitDir() == "" {
		return nil
	}
	g := git.Git{Dir: layout.GitDir, Env: env}
	return &Dir{layout: layout, git: g.WithoutHooks().WithEnv("GIT_DIR=" + layout.GitDir)}
}

func (d *Dir) privatePath(name string) string { return filepath.Join(d.layout.PrivateGitDir(), name) }

func (d *Dir) statePath(name string) string { return getStatePath(d.layout.GitDir, name) }

func (d *Dir) realPath(name string) string { return filepath.Join(d.layout.GitDir, name) }

func (d *Dir) commonPath(name string) string { return filepath.Join(d.layout.CommonDir, name) }

func getStatePath(gitDir, name string) string {
	return filepath.Join(gitDir, filepath.Dir(git.PrivateDirPath), name)
}

// IsActive reports whether a program is using the private directory of gitDir, or was when its owner was killed.
func IsActive(gitDir string) bool { return exists(getStatePath(gitDir, activeManifestFile)) }

// Activate makes the private directory match the real one, and points the worktree's .git file at it.
// The caller must call [Dir.Deactivate] after the program has exited.
func (d *Dir) Activate() error {
	if d == nil {
		return nil
	}
	if err := d.activate(); err != nil {
		return fmt.Errorf("prepare the private git directory %s: %w", d.layout.PrivateGitDir(), err)
	}
	killpoint.After("private git directory activated")
	return nil
}

func (d *Dir) activate() error {
	if IsActive(d.layout.GitDir) {
		if err := d.Deactivate(); err != nil {
			return err
		}
	}
	if err := d.createRoot(); err != nil {
		return err
	}
	// Without a readable manifest, every entry is written again.
	previous := readManifest(d.statePath(idleManifestFile))
	_ = os.Remove(d.statePath(idleManifestFile))
	entries, err := d.listEntries()
	if err != nil {
		return err
	}
	current, err := writeEntries(d.layout.PrivateGitDir(), entries, previous)
	if err != nil {
		return err
	}
	if err := current.write(d.statePath(activeManifestFile)); err != nil {
		return err
	}
	return d.writeGitFile(d.layout.PrivateGitDir())
}

// createRoot creates the private directory. An existing one is kept, because mounts and rules refer to its inode.
func (d *Dir) createRoot() error {
	root := d.layout.PrivateGitDir()
	if info, err := os.Lstat(root); err == nil && info.IsDir() {
		if info.Mode()&0o700 == 0o700 {
			return nil
		}
		return os.Chmod(root, 0o700)
	}
	_ = os.Remove(d.statePath(idleManifestFile))
	_ = os.Remove(root)
	if err := os.Mkdir(filepath.Dir(root), 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return os.Mkdir(root, 0o700)
}

// Deactivate restores the worktree's .git file, and imports the work of the last program. No process of that program
// may be alive. If the program did not write to the private directory, Deactivate starts no git process.
func (d *Dir) Deactivate() error {
	if d == nil || !IsActive(d.layout.GitDir) {
		return nil
	}
	if err := d.deactivate(); err != nil {
		return fmt.Errorf("import from the private git directory %s: %w", d.layout.PrivateGitDir(), err)
	}
	return nil
}

func (d *Dir) deactivate() error {
	if err := errors.Join(d.writeGitFile(d.layout.GitDir), d.createRoot()); err != nil {
		return err
	}
	// After a power failure the manifest can be empty, and every entry then counts as modified.
	written := readManifest(d.statePath(activeManifestFile))
	root := d.layout.PrivateGitDir()
	intact, modified := compareEntries(root, written)
	if len(modified) > 0 {
		if err := d.importWork(written); err != nil {
			return err
		}
		killpoint.After("private git directory imported")
	}
	if err := d.sanitizeNestedRepos(); err != nil {
		return err
	}
	_ = os.Remove(d.statePath(suspendedIndexFile))
	if len(modified) == 0 && len(intact) == len(written) {
		return os.Rename(d.statePath(activeManifestFile), d.statePath(idleManifestFile))
	}
	if err := os.Remove(d.statePath(activeManifestFile)); err != nil {
		return err
	}
	// The import has modified the directory too.
	intact, modified = compareEntries(root, written)
	if err := removeEntries(root, modified); err != nil {
		return err
	}
	return intact.write(d.statePath(idleManifestFile))
}

// Suspend points the worktree's .git file at the real git directory, so that the user can run git
// while the program is stopped. What the user stages until [Dir.Resume] takes precedence over the program's index.
func (d *Dir) Suspend() error {
	if d == nil {
		return nil
	}
	if path := d.statePath(suspendedIndexFile); !exists(path) {
		if err := copyFile(d.realPath(indexFile), path); err != nil {
			return err
		}
	}
	return d.writeGitFile(d.layout.GitDir)
}

// Resume reverses [Dir.Suspend].
func (d *Dir) Resume() error {
	if d == nil {
		return nil
	}
	return d.writeGitFile(d.layout.PrivateGitDir())
}
