package landing

import (
	"fmt"
	"strings"

	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/worktree"
)

// UndoneRefPrefix is the prefix of the refs that preserve landings that [Undo] removed with a reset.
const UndoneRefPrefix = worktree.RefPrefix + "undone/"

// Undo undoes a landing. It resets the branch if the landing is its tip and has not been pushed.
// Otherwise it adds a revert commit, and returns the ID of that commit.
func Undo(repo git.Repo, landed Record) (revertCommit string, err error) {
	repo.Git = repo.WithoutHooks()
	if repo.ResolveCommit(git.HeadsPrefix+landed.Branch) == landed.To && !isPushed(repo, landed) {
		return "", resetLanding(repo, landed)
	}
	return revertLanding(repo, landed)
}

// isPushed reports whether the branch's upstream, or a remote branch of the same name, contains the landing.
func isPushed(repo git.Repo, landed Record) bool {
	remoteBranches, _ := repo.Output("for-each-ref", "--contains", landed.To, "refs/remotes/*/"+landed.Branch)
	upstream := repo.ResolveCommit(landed.Branch + "@{upstream}")
	return remoteBranches != "" || upstream != "" && repo.IsAncestor(landed.To, upstream)
}

func resetLanding(repo git.Repo, landed Record) error {
	// The landing may contain manual conflict resolutions that exist nowhere else.
	if err := repo.Run("update-ref", UndoneRefPrefix+git.ShortID(landed.To), landed.To); err != nil {
		return err
	}
	return moveBranch(repo, Record{Branch: landed.Branch, From: landed.To, To: landed.From, Undoes: landed.To}, "undo")
}

func revertLanding(repo git.Repo, landed Record) (string, error) {
	inverse, err := repo.CreateTemporaryCommit(landed.From+"^{tree}", landed.To)
	if err != nil {
		return "", err
	}
	message, err := buildRevertMessage(repo, landed)
	if err != nil {
		return "", err
	}
	// An empty draft provides the branch's current tree and the signing configuration.
	draft, err := NewDraft(repo, landed.Branch, MethodSquash, "", nil)
	if err != nil {
		return "", err
	}
	defer draft.Close()
	merge, err := applyCommit(repo.Git, draft.tree, inverse)
	if err != nil {
		return "", err
	}
	if !merge.clean {
		return "", fmt.Errorf("reverting the landing conflicts with later commits on %s in %s; nothing was changed, so revert it manually",
			landed.Branch, strings.Join(merge.conflictFiles(), ", "))
	}
	draft.tree = merge.tree
	revertCommit, err := draft.commitTree(repo.Git, message, draft.From)
	if err != nil {
		return "", err
	}
	return revertCommit, moveBranch(repo, Record{Branch: landed.Branch, From: draft.From, To: revertCommit, Undoes: landed.To}, "undo")
}

// buildRevertMessage names every commit of the landing in the format of git revert, which revertPattern matches.
func buildRevertMessage(repo git.Repo, landed Record) (string, error) {
	commits, err := repo.Output("rev-list", landed.From+".."+landed.To, "--")
	if err != nil {
		return "", err
	}
	var message strings.Builder
	fmt.Fprintf(&message, "Revert the landing of %s\n", git.ShortID(landed.To))
	for commit := range strings.FieldsSeq(commits) {
		fmt.Fprintf(&message, "\nThis reverts commit %s.", commit)
	}
	return message.String(), nil
}
