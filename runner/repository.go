package runner

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/host"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/status"
	"github.com/nightlane/nightlane/runner/store"
)

// Repository is the user's checkout, with its config, its branches and its store.
type Repository struct {
	git   git.Repo
	store store.Store
	local *host.Local
}

// Root returns the top-level directory of the checkout.
func (r *Repository) Root() string { return r.git.Dir }

// Name returns the repository's name for display.
func (r *Repository) Name() string { return filepath.Base(r.git.Dir) }

// Git returns the git client of the checkout.
func (r *Repository) Git() git.Repo { return r.git }

// Store returns the directory of the repository's records.
func (r *Repository) Store() store.Store { return r.store }

// LocalHost returns the host of the repository's lanes on this machine.
func (r *Repository) LocalHost() *host.Local { return r.local }

// LoadConfig reads and merges the user's and the repository's config files.
func (r *Repository) LoadConfig() (config.Config, error) {
	cfg, err := config.Load(r.git.Dir)
	return cfg, NewUsageError(err)
}

// CurrentBranch returns the branch of the checkout, or "" if HEAD is detached.
func (r *Repository) CurrentBranch() string { return r.git.ResolveBranch("HEAD") }

// DescribeHead returns the branch and commit of the checkout, as in "main@4f2a9c1".
func (r *Repository) DescribeHead() string {
	return fmt.Sprintf("%s@%s", r.CurrentBranch(), git.ShortID(r.git.ResolveCommit("HEAD")))
}

// ListBranches returns the names of the local branches.
func (r *Repository) ListBranches() []string {
	names, _ := r.git.Output("for-each-ref", "--format=%(refname:lstrip=2)", git.HeadsPrefix)
	return strings.Fields(names)
}

// ResolveTarget returns the branch on which the work of lanes lands: onto if it is set,
// else the lanes' common base branch, else the branch of the checkout.
func (r *Repository) ResolveTarget(lanes []status.Lane, onto string) (string, error) {
	target := onto
	for i := range lanes {
		base := lanes[i].BaseBranch
		if onto == "" && target != "" && base != "" && base != target {
			return "", UsageErrorf("the lanes started from %s and from %s; name the target with --onto", target, base)
		}
		target = cmp.Or(target, base)
	}
	if branch := r.git.ResolveBranch(git.HeadsPrefix + target); branch != "" {
		return branch, nil
	}
	target = cmp.Or(target, "HEAD")
	if branch := r.git.ResolveBranch(target); branch != "" {
		return branch, nil
	}
	return "", UsageErrorf("%s is not a local branch; name one with --onto", target)
}

// Diff returns the first maxLines lines of the diff of commits. Its duration depends on maxLines, not on the size of the diff.
func (r *Repository) Diff(ctx context.Context, commits status.CommitRange, maxLines int) (git.Patch, error) {
	return r.git.WithoutHooks().ReadPatch(ctx, commits.From, commits.To, maxLines)
}

// MeasureChanges returns the total size of the commits of lane.
func (r *Repository) MeasureChanges(lane status.Lane) (ledger.Size, error) {
	changes, err := r.git.DiffTrees(lane.BaseCommit, lane.Head)
	return git.SumChanges(changes), err
}
