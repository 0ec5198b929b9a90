package landing

import (
	"fmt"

	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/text"
)

// MergeTrees merges the changes from the commit base to ourTree and to theirTree, and returns the resulting tree.
// A conflict is an error.
func MergeTrees(g git.Git, base, ourTree, theirTree string) (string, error) {
	commits, err := g.CreateTemporaryCommits([][2]string{{ourTree, base}, {theirTree, base}})
	if err != nil {
		return "", err
	}
	result, err := mergeCommits(g, commits[0], commits[1])
	if err == nil && !result.clean {
		err = fmt.Errorf("merge conflict in %s", text.JoinTruncated(result.conflictFiles(), ", "))
	}
	return result.tree, err
}
