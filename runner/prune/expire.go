package prune

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/lane"
	"github.com/nightlane/nightlane/runner/status"
	"github.com/nightlane/nightlane/runner/text"
	"github.com/nightlane/nightlane/runner/worktree"
)

// refDeletion lists the refs of an expired lane that can be deleted.
type refDeletion struct {
	refs []string
	// branchTip is the expected commit of the lane's branch, if the branch is deleted too.
	branchTip string
}

// decideArchives decides on the archives, the shelves and the branch of an archived lane.
func (p pruner) decideArchives(archived *status.Lane) (result Result, deletion refDeletion) {
	var refs []string
	for _, ref := range slices.Concat(p.listRefsUnder(worktree.ArchiveRefPrefix(archived.ID)), p.listRefsUnder(worktree.ShelfRefPrefix(archived.ID))) {
		refs = append(refs, ref.Name)
	}
	tip := p.findBranchTip(archived)
	if len(refs) == 0 && tip == "" {
		return result, deletion
	}
	result = Result{
		Lane:     archived.ID,
		Path:     cmp.Or(archived.ArchiveRef, git.HeadsPrefix+archived.Branch),
		Decision: DecisionKeep,
		Size:     p.measureRefs(archived, refs),
	}
	if p.rules.RetentionDays == 0 {
		result.Reason = "archives never expire"
		return result, deletion
	}
	if expiresAt := archived.ArchivedAt.AddDate(0, 0, p.rules.RetentionDays); time.Now().Before(expiresAt) {
		result.Reason = "archived until " + expiresAt.Local().Format(time.DateOnly)
		return result, deletion
	}

	for _, ref := range refs {
		if slices.Contains(p.Discard, archived.ID) || !p.hasOnlyCopy(archived, ref, tip) {
			deletion.refs = append(deletion.refs, ref)
		}
	}
	if tip != "" && !p.hasUnlandedCommits(archived, tip) && p.repo.FindCheckout(archived.Branch) == "" {
		deletion.branchTip = tip
	}
	retainedCount := len(refs) - len(deletion.refs)
	switch {
	case retainedCount > 0:
		result.Decision = DecisionConfirm
		result.Reason = fmt.Sprintf("the archive has expired, but work in %s exists nowhere else; delete that with: nightlane prune --discard %d",
			text.Pluralize(retainedCount, "ref"), archived.Number())
	case deletion.branchTip != "" || tip == "":
		result.Decision, result.Reason = DecisionExpire, "the archive has expired, and nothing is left to land"
	case len(deletion.refs) > 0:
		result.Decision, result.Reason = DecisionExpire, "the archive has expired; the branch has commits that have not landed, and is kept"
	default:
		result.Reason = "the branch has commits that have not landed"
	}
	return result, deletion
}

// hasOnlyCopy reports whether ref contains work that is neither on the lane's branch, at tip, nor on a target branch.
func (p pruner) hasOnlyCopy(archived *status.Lane, ref, tip string) bool {
	isShelf := !strings.HasPrefix(ref, worktree.ArchiveRefPrefix(archived.ID))
	if isShelf || worktree.HasUncommittedChanges(p.repo.Git, ref) {
		return true
	}
	archivedHead := ref + "^1"
	isOnBranch := tip != "" && p.repo.IsAncestor(archivedHead, tip)
	return !isOnBranch && p.hasUnlandedCommits(archived, archivedHead)
}

// listRefsUnder returns the refs whose names start with prefix.
func (p pruner) listRefsUnder(prefix string) []git.Ref {
	refs := p.listRefs()
	start, _ := slices.BinarySearchFunc(refs, prefix, func(ref git.Ref, name string) int { return strings.Compare(ref.Name, name) })
	end := start
	for end < len(refs) && strings.HasPrefix(refs[end].Name, prefix) {
		end++
	}
	return refs[start:end]
}

// findBranchTip returns the commit of the lane's own branch, or "" if it has none.
func (p pruner) findBranchTip(archived *status.Lane) string {
	name := git.HeadsPrefix + archived.Branch
	if refs := p.listRefsUnder(name); len(refs) > 0 && refs[0].Name == name && !archived.RunsInCheckout() {
		return refs[0].Object
	}
	return ""
}

// measureRefs returns the disk usage of the objects that only refs reference. The branches of other lanes are
// not excluded: they rarely share such objects, and reading all of them for each lane would be slow.
func (p pruner) measureRefs(archived *status.Lane, refs []string) int64 {
	if len(refs) == 0 {
		return 0
	}
	excluded := []string{"--not", archived.BaseCommit, git.HeadsPrefix + archived.Branch, git.HeadsPrefix + cmp.Or(archived.BaseBranch, archived.Branch), "--"}
	output, _ := p.repo.Output(slices.Concat([]string{"rev-list", "--ignore-missing", "--objects", "--disk-usage"}, refs, excluded)...)
	size, _ := strconv.ParseInt(output, 10, 64)
	return size
}

// deleteRefs applies deletion under the lane's lock, unless the lane has changed since the decision.
func (p pruner) deleteRefs(archived *status.Lane, deletion refDeletion) error {
	return p.runner.LocalHost().WithOffline("expire", archived.ID, func(offline lane.Offline) error {
		if offline.Seq != archived.Seq {
			return errors.New("the lane changed during the prune; run prune again")
		}
		var commands strings.Builder
		for _, ref := range deletion.refs {
			fmt.Fprintf(&commands, "delete %s\n", ref)
		}
		if deletion.branchTip != "" {
			fmt.Fprintf(&commands, "delete %s %s\n", git.HeadsPrefix+archived.Branch, deletion.branchTip)
		}
		// Several lanes expire concurrently, and each deletion locks the packed-refs file.
		updater := p.repo.WithoutHooks().WithConfig("core.packedRefsTimeout", "60000")
		if err := updater.WithInput(commands.String()).Run("update-ref", "--stdin"); err != nil || deletion.branchTip == "" {
			return err
		}
		return offline.Expire()
	})
}
