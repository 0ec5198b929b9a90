package lane

import (
	"errors"
	"fmt"
	"time"

	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/landing"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/notify"
	"github.com/nightlane/nightlane/runner/policy"
	"github.com/nightlane/nightlane/runner/store"
)

// landingLockPollInterval is how often a lane tries to acquire the repository's landing lock.
const landingLockPollInterval = 100 * time.Millisecond

// landingOutcome is how an automatic landing ended.
type landingOutcome int

const (
	// landingNotRequested means that the lane has nothing to land, or that the user lands it.
	landingNotRequested landingOutcome = iota
	landingMerged                      // sets branch, and sets commit unless the branch already contained the work
	landingPullRequest                 // sets url
	landingBlocked                     // sets warnings
	landingFailed                      // sets cause
	// landingRebased means that the lane continues, to repair its work on the new base.
	landingRebased
)

// landingResult describes an automatic landing. outcome determines which other fields are set.
type landingResult struct {
	outcome  landingOutcome
	branch   string
	commit   string
	url      string
	warnings []policy.Warning
	cause    error
}

// String returns the result as a clause, or "" if there is nothing to report.
func (r landingResult) String() string {
	switch r.outcome {
	case landingMerged:
		if r.commit == "" {
			return "landed on " + r.branch
		}
		return "landed on " + r.branch + " as " + git.ShortID(r.commit)
	case landingPullRequest:
		return "pull request: " + r.url
	case landingBlocked:
		return "not landed automatically, because " + policy.JoinWarnings(r.warnings, ", and ")
	case landingFailed:
		return "not landed automatically: " + r.cause.Error()
	default:
		return ""
	}
}

// extendStop returns stop with the result appended to its detail.
func (r landingResult) extendStop(stop *policy.Stop) *stopError {
	extended := &stopError{Stop: *stop, landed: r.outcome == landingMerged}
	if r.outcome != landingNotRequested {
		extended.Detail += "; " + r.String()
	}
	return extended
}

// lander lands the work of a lane that has met its goal, without user interaction.
type lander struct {
	state      *ledger.LaneState
	store      store.Store
	notifier   *notifier
	recorder   *recorder
	worktrees  *worktreeManager
	controller *controller
	verifier   *verifier
	preparer   *preparer
	pusher     *pusher
}

// landIfConfigured merges the lane or opens its pull request, if stop means that the goal is met and the settings ask for it.
func (l *lander) landIfConfigured(stop *policy.Stop) (landingResult, error) {
	if !policy.HasWorkToLand(l.state, stop) {
		return landingResult{outcome: landingNotRequested}, nil
	}
	switch l.state.Settings.Land {
	case config.LandPR:
		if err := l.pusher.openPullRequest(); err != nil {
			return landingResult{}, err
		}
		return landingResult{outcome: landingPullRequest, url: l.state.PullRequest}, nil
	case config.LandMerge:
		return l.mergeIfSafe()
	default:
		return landingResult{outcome: landingNotRequested}, nil
	}
}

// mergeIfSafe merges the lane into its base branch unless there is a warning. A merge that fails does not fail the
// lane, because its goal is still met.
func (l *lander) mergeIfSafe() (landingResult, error) {
	baseIsOnTarget := l.worktrees.repo.IsAncestor(l.state.BaseCommit, git.HeadsPrefix+l.state.BaseBranch)
	if warnings := policy.AutoLandingWarnings(l.state, baseIsOnTarget); len(warnings) > 0 {
		return landingResult{outcome: landingBlocked, warnings: warnings}, nil
	}
	lock, err := l.acquireLandingLock()
	if err != nil {
		return landingResult{}, err
	}
	defer lock.Release()
	result, err := l.mergeIntoBase()
	if isUnexpected(err) && !store.IsDiskFullMessage(err.Error()) {
		return landingResult{outcome: landingFailed, cause: err}, nil
	}
	return result, err
}

// acquireLandingLock serializes the landings of a repository, so that each is verified on top of the previous one.
// It polls, so that the lane keeps handling commands.
func (l *lander) acquireLandingLock() (store.Lock, error) {
	if err := l.recorder.recordStep(ledger.Step{Kind: ledger.StepLand}, "landing on "+l.state.BaseBranch); err != nil {
		return store.Lock{}, err
	}
	for {
		lock, err := l.store.LockDir("landing").TryLock()
		if !errors.Is(err, store.ErrLocked) {
			return lock, err
		}
		if err := l.controller.Wait(landingLockPollInterval, nil, nil); err != nil {
			return store.Lock{}, err
		}
	}
}

func (l *lander) mergeIntoBase() (landingResult, error) {
	branch := l.state.BaseBranch
	merge, err := landing.Run(l.worktrees.repository(), landing.NewMergeRequest(l.state, l.state.Head, branch), l.verifyMerge)
	if err != nil {
		return landingResult{}, err
	}
	switch merge.Outcome {
	case landing.OutcomeConflict:
		problem := fmt.Sprintf("the lane conflicts with %s in %s", branch, formatPaths(merge.ConflictFiles))
		return l.rebaseForRepair(merge, ledger.LandingConflict{Files: merge.ConflictFiles, Problem: problem})
	case landing.OutcomeVerifyFailed:
		problem := fmt.Sprintf("%s after merging with %s", merge.FailedChecks[0].DescribeFailure(), branch)
		return l.rebaseForRepair(merge, ledger.LandingConflict{Checks: merge.FailedChecks, Problem: problem})
	case landing.OutcomeUnchanged:
		return landingResult{outcome: landingMerged, branch: branch}, nil
	default:
		result := landingResult{outcome: landingMerged, branch: branch, commit: merge.Tip}
		l.notifier.notifyUser(notify.KindLanding, merge.Tip, result.String())
		return result, nil
	}
}

// verifyMerge is the [landing.VerifyFunc] of a lane. A lane without verify commands has a warning, and does not get here.
func (l *lander) verifyMerge(commit string) ([]ledger.Check, error) {
	checks, err := l.verifier.runInScratch(commit, ledger.StepMergedSetup, ledger.StepMergedVerify, l.state.Settings.Verify)
	if err == nil && len(checks) == 0 {
		return nil, errors.New("setup failed on the merged result")
	}
	return checks, err
}

// rebaseForRepair moves the lane to the tip of its base branch, and leaves the merged tree in the worktree as
// uncommitted work. The next iteration repairs conflict, and all the work then passes every gate again as one change.
func (l *lander) rebaseForRepair(merge landing.Result, conflict ledger.LandingConflict) (landingResult, error) {
	if stop := policy.RebaseStopCondition(l.state, conflict); stop != nil {
		return landingResult{}, newStopError(stop)
	}
	event := ledger.Event{Type: ledger.EventRewound, Commit: merge.From, Text: merge.Tree, LandingConflict: &conflict}
	archiveRef, err := l.worktrees.resetToIteration(event)
	if err != nil {
		return landingResult{}, err
	}
	err = l.recorder.recordNotice("%s, so the work is redone on the new base; the earlier commits are saved at %s", conflict.Problem, archiveRef)
	if err != nil {
		return landingResult{}, err
	}
	return landingResult{outcome: landingRebased}, l.preparer.prepareIfRecreated()
}
