package runner

import (
	"context"
	"path/filepath"

	"github.com/nightlane/nightlane/runner/lane"
)

// ArchiveWarning is shown before a lane is archived.
const ArchiveWarning = "Ignored files and files installed by setup are not archived."

// Archive saves the HEAD and the staged, unstaged and untracked files of lane id on a ref, and removes its worktree.
func (c *Controller) Archive(_ context.Context, id string) error {
	cfg, err := c.repo.LoadConfig()
	if err != nil {
		return err
	}
	return c.repo.local.WithOffline("archive", id, func(offline lane.Offline) error {
		return offline.Archive(cfg.Worktrees.MaxFileBytes())
	})
}

// Restore recreates the branch and the worktree of lane id from its archive. A non-empty path is the new location of the worktree.
func (c *Controller) Restore(id, path string) (err error) {
	if path != "" {
		path, err = filepath.Abs(path)
		if err != nil {
			return err
		}
		if target, err := filepath.EvalSymlinks(path); err == nil {
			path = target
		}
	}
	return c.repo.local.WithOffline("restore", id, func(offline lane.Offline) error { return offline.Restore(path) })
}
