// Package prune frees disk space: it archives idle worktrees, expires old archives and truncates old transcripts.
// It never deletes unlanded work without the user's confirmation.
package prune

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/nightlane/nightlane/runner"
	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/proc"
	"github.com/nightlane/nightlane/runner/scratch"
	"github.com/nightlane/nightlane/runner/status"
	"github.com/nightlane/nightlane/runner/store"
	"github.com/nightlane/nightlane/runner/text"
	"github.com/nightlane/nightlane/runner/worktree"
)

// minIdleDuration is how long a worktree or a temporary directory must be unmodified before it is pruned.
const minIdleDuration = 72 * time.Hour

// Decision is what [Run] does with a worktree, an archive or a lane's transcripts.
type Decision string

// The decisions.
const (
	DecisionKeep    Decision = "keep"
	DecisionRemove  Decision = "remove"  // a worktree without unlanded work
	DecisionArchive Decision = "archive" // a worktree with unlanded work
	DecisionExpire  Decision = "expire"  // an archive past its retention period
	DecisionConfirm Decision = "confirm" // an expired archive that contains the only copy of some work
	DecisionTrim    Decision = "trim"    // old transcripts, when all transcripts exceed their size limit
)

// Result is the decision for one lane, or for a directory that belongs to no lane.
type Result struct {
	Lane     string   `json:"lane"`
	Path     string   `json:"path"`
	Decision Decision `json:"decision"`
	Reason   string   `json:"reason"`
	// Size is in bytes: of the worktree, of the objects that only the archives reference, or freed by a trim.
	Size int64 `json:"size"`
}

// markFailed changes the result to keep, with err as the reason.
func (r *Result) markFailed(err error) {
	r.Decision = DecisionKeep
	r.Reason = text.SingleLine(err.Error(), 300)
}

// Options are the parameters of [Run].
type Options struct {
	DryRun bool
	// Discard are the ids of the lanes whose expired archives and shelves the user has agreed to delete.
	Discard []string
}

// pruner contains the inputs of one [Run].
type pruner struct {
	Options
	runner      *runner.Runner
	repo        git.Repo
	rules       config.Worktrees
	workingDirs proc.WorkingDirs
	// listRefs returns the branches, archives and shelves of all lanes, sorted by name.
	listRefs func() []git.Ref
}

// Run prunes the repository of r, and returns its decisions.
func Run(ctx context.Context, r *runner.Runner, options Options) ([]Result, error) {
	cfg, err := r.LoadConfig()
	if err != nil {
		return nil, err
	}
	lanes, err := r.ListLanes()
	if err != nil {
		return nil, err
	}
	p := pruner{
		Options:     options,
		runner:      r,
		repo:        r.Git(),
		rules:       cfg.Worktrees,
		workingDirs: proc.ListWorkingDirs(),
		listRefs:    sync.OnceValue(func() []git.Ref { return r.Git().ListRefs(git.HeadsPrefix, worktree.RefPrefix) }),
	}
	results := status.MapParallel(lanes, func(lane status.Lane) Result {
		if ctx.Err() != nil {
			return Result{}
		}
		return p.pruneLane(ctx, &lane)
	})
	results = slices.DeleteFunc(results, func(result Result) bool { return result.Decision == "" })
	if ctx.Err() != nil {
		return results, ctx.Err()
	}
	worktreesDir := r.LocalHost().WorktreesDir(cfg.Settings)
	if !options.DryRun {
		p.removeAbandonedDirs(worktreesDir)
	}
	return slices.Concat(results, p.trimTranscripts(ctx, lanes), listUnownedDirs(worktreesDir, lanes)), nil
}

// listUnownedDirs reports the directories in worktreesDir that belong to none of lanes. They are never removed.
func listUnownedDirs(worktreesDir string, lanes []status.Lane) (results []Result) {
	owned := map[string]bool{}
	for i := range lanes {
		owned[lanes[i].Worktree] = true
	}
	entries, _ := os.ReadDir(worktreesDir)
	for _, entry := range entries {
		path := filepath.Join(worktreesDir, entry.Name())
		if !strings.HasPrefix(entry.Name(), ".") && !owned[path] {
			size, _ := measureDir(path)
			results = append(results, Result{Path: path, Decision: DecisionKeep, Reason: "the directory belongs to no lane", Size: size})
		}
	}
	return results
}

// removeAbandonedDirs removes what killed processes left: scratch and partly deleted worktrees
// in worktreesDir, temporary directories, and partly created lanes.
func (p pruner) removeAbandonedDirs(worktreesDir string) {
	scratch.RemoveAbandoned(p.repo, worktreesDir)
	worktree.EmptyTrash(worktreesDir)
	for _, dir := range append(store.ListAbandonedTempDirs(), p.runner.Store().ListDraftDirs()...) {
		// If a container shares the directory, its owner may be a process that is invisible from here.
		if _, modifiedAt := measureDir(dir); time.Since(modifiedAt) > minIdleDuration && !p.workingDirs.AnyUnder(dir) {
			_ = os.RemoveAll(dir)
		}
	}
}

// measureDir returns the total size of the files under dir, and their latest modification time.
func measureDir(dir string) (size int64, modifiedAt time.Time) {
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil //nolint:nilerr // an unreadable entry is not counted
		}
		if info, err := entry.Info(); err == nil {
			size += info.Size()
			if info.ModTime().After(modifiedAt) {
				modifiedAt = info.ModTime()
			}
		}
		return nil
	})
	return size, modifiedAt
}
