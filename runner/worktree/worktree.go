// Package worktree performs a lane's git operations. It creates the worktree, stages and commits
// the agent's changes, and shelves, archives and rolls back those changes without losing a file.
//
// A parameter named acceptedCommit is the lane's last commit that passed the gates.
package worktree

import (
	"fmt"
	"hash/maphash"
	"os"
	"path/filepath"

	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/store"
)

// Worktree is the git working tree of a lane.
type Worktree struct {
	// Git runs in the worktree with the repository's hooks disabled, and its filters confined if the lane has a sandbox.
	git.Git
	// Branch is the only branch that the lane may update.
	Branch string
	// Artifacts are excluded from staging, shelving and cleaning.
	Artifacts ledger.Artifacts

	// laneDir receives temporary index files, and the git directories of nested repositories.
	laneDir    store.LaneDir
	gitDir     string
	indexCache indexCache
	// unfilteredGit is Git before its filters are confined.
	unfilteredGit git.Git
}

// Open returns the worktree at g.Dir. laneDir receives the data that a git tree cannot store.
func Open(g git.Git, branch string, laneDir store.LaneDir) (*Worktree, error) {
	// Without a ceiling, git would find an enclosing repository if the worktree's .git file is missing.
	gitDir, err := g.WithEnv("GIT_CEILING_DIRECTORIES="+filepath.Dir(g.Dir)).Output("rev-parse", "--absolute-git-dir")
	if err != nil {
		return nil, fmt.Errorf("open worktree %s: %w", g.Dir, err)
	}
	return New(g, gitDir, branch, laneDir), nil
}

// New is [Open] for a worktree whose git directory is known.
func New(g git.Git, gitDir, branch string, laneDir store.LaneDir) *Worktree {
	w := &Worktree{
		Git:        g.WithoutHooks().WithConfig("core.ignoreStat", "false"),
		Branch:     branch,
		laneDir:    laneDir,
		gitDir:     gitDir,
		indexCache: indexCache{seed: maphash.MakeSeed()},
	}
	// With an explicit GIT_DIR, git still works after an agent has deleted or replaced the .git file.
	w.unfilteredGit = w.WithEnv(w.GitEnv()...)
	w.ReloadFilters()
	return w
}

// GitEnv returns the environment entries that make another git process, such as one with hooks enabled, use this worktree.
func (w *Worktree) GitEnv() []string {
	return []string{"GIT_DIR=" + w.gitDir, "GIT_WORK_TREE=" + w.Dir}
}

// GitDir returns the git directory that contains the worktree's index and HEAD.
func (w *Worktree) GitDir() string { return w.gitDir }

func (w *Worktree) indexPath() string { return filepath.Join(w.gitDir, "index") }

// readCommonDir returns the git directory that all worktrees share. It equals gitDir for the main worktree.
func (w *Worktree) readCommonDir() string {
	return filepath.Join(w.gitDir, git.ReadLooseRef(w.gitDir, "commondir"))
}

// hasGitFile reports whether the worktree's git directory has a file or directory called name.
func (w *Worktree) hasGitFile(name string) bool {
	_, err := os.Stat(filepath.Join(w.gitDir, name))
	return err == nil
}

// appendPathspec returns args followed by a pathspec that matches the whole worktree except artifacts.
func appendPathspec(artifacts ledger.Artifacts, args ...string) []string {
	args = append(args, "--", ".")
	for _, path := range artifacts {
		args = append(args, ":(exclude,literal)"+path)
	}
	return args
}
