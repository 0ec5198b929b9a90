package landing

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/store"
	"github.com/nightlane/nightlane/runner/text"
)

// checkTarget returns an error if branch is not at the commit from, or if moving it to the commit to would
// disturb the user's work. It returns the directory in which branch is checked out, or "" if there is none.
func checkTarget(repo git.Repo, branch, from, to string) (checkout string, err error) {
	ref := git.HeadsPrefix + branch
	if repo.ResolveCommit(ref) != from {
		return "", fmt.Errorf("move %s: %w", branch, ErrTargetMoved)
	}
	checkout = repo.FindCheckout(branch)
	if isBeingRebased(repo, ref) || checkout != "" && git.New(checkout).IsMerging() {
		return "", fmt.Errorf("a rebase, merge or cherry-pick of %s is in progress; finish or abort it first", branch)
	}
	if checkout == "" {
		return "", nil
	}
	paths, err := listUncommittedOverlap(git.New(checkout).WithoutHooks(), from, to)
	if err != nil {
		return "", err
	}
	if len(paths) > 0 {
		return "", fmt.Errorf("your uncommitted %s in %s would be overwritten; commit, stash or move those files first",
			text.SingleLine(strings.Join(paths, ", "), 1000), checkout)
	}
	return checkout, nil
}

// isBeingRebased reports whether any worktree is rebasing ref. Its HEAD is detached, so it is not found as a checkout of ref.
func isBeingRebased(repo git.Repo, ref string) bool {
	gitDirs := []string{repo.CommonDir}
	linkedWorktrees, _ := os.ReadDir(filepath.Join(repo.CommonDir, "worktrees"))
	for _, entry := range linkedWorktrees {
		gitDirs = append(gitDirs, filepath.Join(repo.CommonDir, "worktrees", entry.Name()))
	}
	return slices.ContainsFunc(gitDirs, func(dir string) bool {
		return git.ReadLooseRef(dir, "rebase-merge/head-name") == ref || git.ReadLooseRef(dir, "rebase-apply/head-name") == ref
	})
}

// listUncommittedOverlap returns the staged, modified, untracked and ignored files
// in checkout that an update from the commit from to the commit to would overwrite.
func listUncommittedOverlap(checkout git.Git, from, to string) ([]string, error) {
	changes, err := checkout.DiffTrees(from, to)
	if err != nil {
		return nil, err
	}
	entries, err := checkout.OutputFields("status", "--porcelain", "-z", "--no-renames", "--untracked-files=no", "--ignore-submodules=dirty")
	if err != nil {
		return nil, err
	}
	modified := map[string]bool{}
	for _, entry := range entries {
		modified[entry[len("XY "):]] = true
	}
	paths := git.ListOverwrittenFiles(checkout.Dir, changes)
	for _, change := range changes {
		if modified[change.Path] {
			paths = append(paths, change.Path)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths), nil
}

// CheckNoLaneOn returns an error if a lane is working on branch. That lane would attribute a move of the branch to its agent,
// or could no longer fast-forward the branch.
func CheckNoLaneOn(s store.Store, branch string) error {
	ids, err := s.ListLaneIDs()
	for _, id := range ids {
		// A damaged ledger still yields the state up to the damage.
		reader, _ := ledger.Load(s.LaneDir(id).LedgerPath())
		if lane := &reader.State; (lane.Branch == branch || lane.DeliveryBranch() == branch) && lane.State.MayHaveProcesses() {
			return fmt.Errorf("%s is working on %s; stop or kill that lane first", id, branch)
		}
	}
	return err
}
