package lane

import (
	"context"
	"errors"
	"fmt"

	"github.com/nightlane/nightlane/runner/forge"
	"github.com/nightlane/nightlane/runner/forge/github"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/policy"
	"github.com/nightlane/nightlane/runner/store"
)

const (
	pushLogName = "push.log"
	// pushExcerptBytes is how much of the output of a failed push is quoted in the notice.
	pushExcerptBytes = 400
)

// pusher pushes the lane's branch and opens its pull request.
type pusher struct {
	state    *ledger.LaneState
	dir      store.LaneDir
	recorder *recorder
	git      *gitRunner
}

func (p *pusher) logPath() string { return p.dir.Path(pushLogName) }

// pushIfNeeded pushes the head commit if the settings require it. A failed push is retried after the next iteration.
func (p *pusher) pushIfNeeded() error {
	// The remote must not receive commits that the local branch of the same name lacks.
	if !policy.NeedsPush(p.state) || p.state.NeedsFastForward() {
		return nil
	}
	if err := p.recorder.recordStep(ledger.Step{Kind: ledger.StepPush}, "pushing to "+p.state.Remote); err != nil {
		return err
	}
	err := p.git.newForgePusher(pushLogName).Push(p.state)
	if errors.Is(err, errPushRejected) {
		return p.recorder.recordNotice("the push to %s failed: %s", p.state.Remote, store.ReadExcerpt(p.logPath(), pushExcerptBytes))
	}
	if err != nil {
		return err
	}
	return p.recorder.recordEvent(ledger.Event{Type: ledger.EventPushed, Commit: p.state.Head})
}

// openPullRequest opens the lane's pull request and records its URL, unless the lane already has one.
func (p *pusher) openPullRequest() error {
	if p.state.PullRequest != "" {
		return nil
	}
	url, err := forge.PushAndOpen(context.Background(), github.New(p.state.Worktree), p.git.newForgePusher(pushLogName), p.state, p.state.BaseBranch)
	if isUnexpected(err) {
		detail := fmt.Sprintf("the goal is met, but no pull request could be opened: %v; fix the cause and resume the lane", err)
		return newFailureError(ledger.FailurePush, detail)
	}
	if err != nil {
		return err
	}
	return p.recorder.recordEvent(ledger.Event{Type: ledger.EventPullRequestOpened, Text: url})
}
