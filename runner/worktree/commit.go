package worktree

import (
	"strings"

	"github.com/nightlane/nightlane/runner/git"
)

// Commit identifies a commit and its tree.
type Commit struct{ ID, Tree string }

// FindChildCommit returns the commit on branch whose only parent is acceptedCommit, or the zero value if there is none.
func FindChildCommit(g git.Git, branch, acceptedCommit string) Commit {
	revisionRange := acceptedCommit + ".." + git.HeadsPrefix + branch
	output, _ := g.Output("rev-list", "--first-parent", "--no-commit-header", "--format=%H %T %P", revisionRange, "--")
	oldest := strings.Fields(output[strings.LastIndexByte(output, '\n')+1:])
	if len(oldest) == 3 && oldest[2] == acceptedCommit {
		return Commit{ID: oldest[0], Tree: oldest[1]}
	}
	return Commit{}
}

// Commit commits the index with acceptedCommit as the parent. It fails if the branch is not at acceptedCommit.
// Unlike git commit, it does not scan the worktree or run hooks.
func (w *Worktree) Commit(acceptedCommit, message string) (commit Commit, err error) {
	commit.Tree = w.getCachedTree()
	if commit.Tree == "" {
		if commit.Tree, err = w.Output("write-tree"); err != nil {
			return Commit{}, err
		}
	}
	if commit.ID, err = createCommit(w.Git, commit.Tree, message, acceptedCommit); err != nil {
		return Commit{}, err
	}
	subject, _, _ := strings.Cut(message, "\n")
	return commit, w.Run("update-ref", "-m", "commit: "+subject, git.HeadsPrefix+w.Branch, commit.ID, acceptedCommit)
}

// createCommit creates an unsigned commit object and returns its ID. It updates no ref.
func createCommit(g git.Git, tree, message string, parents ...string) (string, error) {
	args := []string{"commit-tree", "--no-gpg-sign"}
	for _, parent := range parents {
		args = append(args, "-p", parent)
	}
	return g.WithInput(message).Output(append(args, tree)...)
}
