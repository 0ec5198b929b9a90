package runner

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/nightlane/nightlane/runner/forge"
	"github.com/nightlane/nightlane/runner/forge/github"
	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/status"
)

// PullRequests opens the pull requests of lanes, and records when they are merged.
type PullRequests struct {
	repo       *Repository
	controller *Controller
	forge      forge.Forge
}

// OpenPullRequest pushes the branch of lane, and returns the URL of its pull request into the branch onto,
// which defaults to the lane's base branch.
func (p *PullRequests) OpenPullRequest(ctx context.Context, lane status.Lane, onto string) (url string, err error) {
	onto, err = p.repo.ResolveTarget([]status.Lane{lane}, onto)
	if err != nil {
		return "", err
	}
	if err := github.CheckInstalled(); err != nil {
		return "", NewUsageError(err)
	}
	remote, err := findPushRemote(p.repo.git, onto)
	if err != nil {
		return "", NewUsageError(err)
	}
	if lane.Settings.CurrentBranch {
		return "", fmt.Errorf("%s commits to %s, so it has no branch of its own to propose; fork the lane, or push %[2]s yourself", lane.ID, lane.BaseBranch)
	}
	if lane.Head == lane.BaseCommit {
		return "", fmt.Errorf("%s has no commits on a branch of its own", lane.ID)
	}
	url, err = forge.PushAndOpen(ctx, p.forge, forge.Pusher{Remote: remote, RunGit: p.repo.git.Run}, &lane.LaneState, onto)
	if err != nil {
		return "", err
	}
	return url, p.controller.RecordEvent(ctx, lane.ID, ledger.Event{Type: ledger.EventPullRequestOpened, Text: url})
}

// SyncPullRequests queries the open pull request of each of lanes, records those that were merged, and returns their lanes.
// A failure for one lane does not stop the others. The first error is returned.
func (p *PullRequests) SyncPullRequests(ctx context.Context, lanes []status.Lane) (merged []status.Lane, firstErr error) {
	for _, lane := range lanes {
		if lane.PullRequest == "" || lane.MergedCommit != "" || lane.AllCommitsLanded() || lane.IsArchived() || lane.State.IsActive() {
			continue
		}
		pullRequest, err := p.forge.PullRequestStatus(ctx, lane.PullRequest)
		if err == nil && pullRequest.Merged {
			commit := pullRequest.HeadCommit
			// A commit that the lane does not know was added on top of the lane's head.
			if !slices.Contains(lane.Commits(), commit) {
				commit = lane.Head
			}
			err = p.controller.RecordEvent(ctx, lane.ID, ledger.Event{Type: ledger.EventPullRequestMerged, Commit: commit})
			merged = append(merged, lane)
		}
		if firstErr == nil {
			firstErr = err
		}
	}
	return merged, firstErr
}

// findPushRemote returns the remote to which git would push branch.
func findPushRemote(repo git.Repo, branch string) (string, error) {
	output, err := repo.Output("remote")
	if err != nil {
		return "", err
	}
	remotes := strings.Fields(output)
	for _, key := range []string{"branch." + branch + ".pushRemote", "remote.pushDefault", "branch." + branch + ".remote"} {
		if name, _ := repo.Output("config", "--get", key); slices.Contains(remotes, name) {
			return name, nil
		}
	}
	switch {
	case slices.Contains(remotes, "origin"):
		return "origin", nil
	case len(remotes) == 1:
		return remotes[0], nil
	}
	return "", errors.New("there is no remote to push to; add one with: git remote add origin URL")
}
