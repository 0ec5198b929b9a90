// Package forge pushes a lane's branch and opens its pull request on a code hosting service.
// Package github implements [Forge].
package forge

import (
	"context"

	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/secrets"
)

// Forge is a code hosting service, for one repository.
type Forge interface {
	// OpenPullRequest opens a pull request for a branch that has been pushed, and returns its URL.
	// If the branch already has an open pull request, it returns the URL of that one.
	OpenPullRequest(ctx context.Context, request PullRequest) (url string, err error)
	// PullRequestStatus returns the status of the pull request at url.
	PullRequestStatus(ctx context.Context, url string) (Status, error)
}

// PullRequest describes a pull request to open.
type PullRequest struct {
	// Remote is the name of the git remote that HeadBranch was pushed to.
	Remote     string
	HeadBranch string
	BaseBranch string
	Title      string
	// Description is Markdown.
	Description string
}

// Status is the status of a pull request.
type Status struct {
	Merged bool
	// HeadCommit is the last commit of the pull request's branch. It is empty if the forge does not report it.
	HeadCommit string
}

// PushAndOpen pushes the lane's head commit with pusher, opens its pull request into baseBranch, and returns the URL.
func PushAndOpen(ctx context.Context, forge Forge, pusher Pusher, lane *ledger.LaneState, baseBranch string) (url string, err error) {
	if err := pusher.Push(lane); err != nil {
		return "", err
	}
	return forge.OpenPullRequest(ctx, PullRequest{
		Remote:      pusher.Remote,
		HeadBranch:  lane.Branch,
		BaseBranch:  baseBranch,
		Title:       secrets.Redact(lane.Title),
		Description: renderDescription(lane),
	})
}
