package runner

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/status"
	"github.com/nightlane/nightlane/runner/store"
)

// registryDir contains one file for each registered repository, with the path of its checkout.
func registryDir() string { return config.StateDir("repositories") }

// RegisterRepository adds the repository to those that --all covers. A failure does not affect any lane, and is ignored.
func (r *Repository) RegisterRepository() {
	path := filepath.Join(registryDir(), filepath.Base(r.local.WorktreesDir(config.Settings{})))
	root := r.git.Dir
	// The main worktree outlives a linked one.
	if filepath.Base(r.git.CommonDir) == ".git" {
		root = filepath.Dir(r.git.CommonDir)
	}
	if registered, _ := os.ReadFile(path); string(registered) == root {
		return
	}
	if os.MkdirAll(registryDir(), 0o700) == nil {
		_ = store.WriteFileAtomic(path, []byte(root))
	}
}

// OpenRegistered opens every repository in which a lane, a crew or init has run.
// It returns one error for each repository that cannot be opened.
func OpenRegistered() (runners []*Runner, errs []error) {
	entries, err := os.ReadDir(registryDir())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		errs = append(errs, fmt.Errorf("list the registered repositories: %w", err))
	}
	type result struct {
		runner *Runner
		err    error
	}
	results := status.MapParallel(entries, func(entry fs.DirEntry) result {
		r, err := openRegistryEntry(filepath.Join(registryDir(), entry.Name()))
		return result{runner: r, err: err}
	})
	for _, opened := range results {
		if opened.err != nil {
			errs = append(errs, opened.err)
		} else {
			runners = append(runners, opened.runner)
		}
	}
	return runners, errs
}

func openRegistryEntry(path string) (r *Runner, err error) {
	root, err := os.ReadFile(path)
	if err == nil {
		r, err = Open(string(root))
	}
	if err != nil {
		return nil, fmt.Errorf("repository %s cannot be opened (to unregister it, delete %s): %w", root, path, err)
	}
	return r, nil
}
