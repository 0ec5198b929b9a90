package lane

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/gate"
	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/status"
	"github.com/nightlane/nightlane/runner/worktree"
)

// WorktreesDir returns the directory that contains the lane worktrees of the repository at commonDir under settings.
func WorktreesDir(commonDir string, settings config.Settings) string {
	name := strings.TrimSuffix(filepath.Base(strings.TrimSuffix(commonDir, "/.git")), ".git")
	hash := sha256.Sum256([]byte(commonDir))
	parent := cmp.Or(settings.WorktreeDir, config.StateDir("worktrees"))
	return filepath.Join(parent, fmt.Sprintf("%s-%x", status.Slugify(name), hash[:4]))
}

// migrateFromCheckout gives a lane for which [ledger.Spec.RunsInCheckout] is true its own branch and worktree.
// It only reads the user's checkout and branch. The lane's unfinished work there is copied, and is not rolled back,
// because it cannot be distinguished from the changes that the user has made since.
func (r *recovery) migrateFromCheckout() error {
	if !r.state.RunsInCheckout() {
		return nil
	}
	tip := cmp.Or(r.repo.ResolveCommit(git.HeadsPrefix+r.state.Branch), r.state.Head)
	spec, err := r.buildMigratedSpec(tip)
	if err != nil {
		return err
	}
	if err := r.createLaneBranch(spec.Branch, tip); err != nil {
		return err
	}
	// Commits since the lane's process ended are the user's. If one is the lane's own, recovery must find it first.
	hasPendingCommit := r.shelver.findPendingCommit() != ""
	unfinishedTree := ""
	if !hasPendingCommit {
		if err := r.worktrees.adoptBranchTip(); err != nil {
			return err
		}
		if unfinishedTree, err = r.saveCheckoutChanges(tip); err != nil {
			return err
		}
	}
	if err := r.recorder.recordEvent(ledger.Event{Type: ledger.EventMigrated, Spec: &spec, Commit: tip}); err != nil {
		return err
	}
	err = r.recorder.recordNotice("the lane no longer runs in your checkout: it works in %s, and fast-forwards %s after each commit", spec.Worktree, spec.BaseBranch)
	if err != nil || unfinishedTree == "" {
		return err
	}
	if err := r.worktrees.createWorktree(spec.Worktree); err != nil {
		return err
	}
	return r.worktrees.tree.CheckoutTree(unfinishedTree)
}

// buildMigratedSpec returns the lane's spec with its own branch and worktree, and with the setup commands that commit needs.
func (r *recovery) buildMigratedSpec(commit string) (ledger.Spec, error) {
	spec := r.state.Spec
	spec.Branch = git.LaneBranchPrefix + spec.ID
	spec.Worktree = filepath.Join(WorktreesDir(r.repo.Dir, spec.Settings), spec.ID)
	if spec.Settings.Setup != nil {
		return spec, nil
	}
	detected, err := gate.Detect(r.repo, commit)
	spec.Settings.Setup = detected.Setup
	return spec, err
}

// createLaneBranch points branch at commit. The branch may exist already, if an earlier migration was interrupted.
func (r *recovery) createLaneBranch(branch, commit string) error {
	ref := git.HeadsPrefix + branch
	existing := r.repo.ResolveCommit(ref)
	if existing != "" && !r.repo.IsAncestor(existing, commit) {
		return fmt.Errorf("the lane needs the branch name %s, which is in use; rename that branch: git branch -m %[1]s NEW", branch)
	}
	return r.repo.WithoutHooks().Run("update-ref", ref, commit, existing)
}

// saveCheckoutChanges saves the uncommitted changes of the user's checkout, whose branch is at tip, to a ref, and returns their tree.
// It returns "" if there are none, if the lane has no unfinished work, or if the checkout is on another branch.
func (r *recovery) saveCheckoutChanges(tip string) (tree string, err error) {
	indexPath := r.dir.Path("migration.index")
	checkout := git.New(r.state.Worktree).WithoutHooks().WithIndex(indexPath)
	if !r.state.HasUnfinishedWork() || checkout.ResolveBranch("HEAD") != r.state.Branch {
		return "", nil
	}
	_ = os.Remove(indexPath + ".lock")
	defer os.Remove(indexPath)
	if err := checkout.Run("read-tree", tip); err != nil {
		return "", err
	}
	// A file that git cannot add remains in the checkout, like all the others.
	_ = checkout.Run("add", "--all", "--ignore-errors")
	if len(r.state.Artifacts) > 0 {
		unstageArgs := append([]string{"reset", "--quiet", tip, "--"}, r.state.Artifacts...)
		if err := checkout.WithEnv("GIT_LITERAL_PATHSPECS=1").Run(unstageArgs...); err != nil {
			return "", err
		}
	}
	if changes, err := checkout.DiffIndex(tip); err != nil || len(changes) == 0 {
		return "", err
	}
	if tree, err = checkout.Output("write-tree"); err != nil {
		return "", err
	}
	commit, err := r.repo.CreateTemporaryCommit(tree, tip)
	if err != nil {
		return "", err
	}
	iteration := r.state.LatestIteration().N
	ref := worktree.ShelfRef(r.state.ID, iteration) + "-checkout"
	if err := r.repo.WithoutHooks().Run("update-ref", ref, commit); err != nil {
		return "", err
	}
	return tree, r.recorder.recordNotice("your checkout still has the uncommitted changes of iteration %d, which were copied to %s; "+
		"they can block the fast-forward of %s, so unless they include your own, remove them with: git stash --include-untracked", iteration, ref, r.state.Branch)
}
