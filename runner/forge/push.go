package forge

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/ledger"
)

// Pusher pushes a lane's branch. The caller determines how git and the pre-push hook run.
type Pusher struct {
	// Remote is the name of the git remote.
	Remote string
	// RunGit runs git with args in the repository. It returns an error if git fails.
	RunGit func(args ...string) error
	// RunPrePushHook, if not nil, runs the pre-push hook with stdin as its input, and git then runs no hook.
	// A sandboxed lane needs this, because the hook must run inside the sandbox and git outside it.
	RunPrePushHook func(stdin string) error
	// SkipIfPushed skips the push if the ledger records that the head commit has been pushed.
	SkipIfPushed bool
}

// Push pushes the lane's head commit to its delivery branch on p.Remote. It never forces the update,
// and never pushes tags. It returns the errors of p.RunGit and p.RunPrePushHook unchanged.
func (p Pusher) Push(lane *ledger.LaneState) error {
	if p.SkipIfPushed && lane.IsHead(lane.PushedCommit) {
		return nil
	}
	ref := git.HeadsPrefix + lane.DeliveryBranch()
	hookFlag := "--verify"
	if p.RunPrePushHook != nil {
		// The hook's input names a ref that does not exist on the remote by an object ID of zeros.
		remoteCommit := cmp.Or(lane.PushedCommit, strings.Repeat("0", len(lane.Head)))
		if err := p.RunPrePushHook(fmt.Sprintln(ref, lane.Head, ref, remoteCommit)); err != nil {
			return err
		}
		hookFlag = "--no-verify"
	}
	return p.RunGit("push", "--quiet", hookFlag, "--no-follow-tags", "--", p.Remote, lane.Head+":"+ref)
}
