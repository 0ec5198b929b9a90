package runner

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/nightlane/nightlane/runner/backlog"
	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/executor"
	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/landing"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/policy"
	"github.com/nightlane/nightlane/runner/status"
	"github.com/nightlane/nightlane/runner/text"
)

// recordOverridesTimeout bounds the wait for the lanes to record that a landing overrode their gates.
const recordOverridesTimeout = 10 * time.Second

// Landing is a landing that the user drives: resolve its conflicts, verify it, land it, and close it.
// No branch or checkout changes before [Landing.Land].
type Landing struct {
	*landing.Draft
	lander *Lander
	// lanes created the commits of the landing.
	lanes    []status.Lane
	settings config.Settings
	// isWholeLane means that the user asked for all of one lane, and not for single commits.
	isWholeLane bool
}

// VerifyError reports a command that failed on the result of a landing.
type VerifyError struct{ executor.Step }

func (e VerifyError) Error() string {
	message := e.DescribeFailure() + " on the result, so nothing was landed"
	if len(e.Denials) > 0 {
		message += "; the sandbox denied " + ledger.DescribeDenials(e.Denials) + " (see nightlane inbox)"
	}
	return message
}

// VerifyCommands returns the commands that [Landing.Verify] runs. If there are none, the landing is unverified.
func (l *Landing) VerifyCommands() []string { return l.settings.Verify }

// Verify checks that the landing would not overwrite the user's work, and then runs the setup and verify commands
// on its result in a scratch worktree. If a command fails, the error is a [VerifyError].
func (l *Landing) Verify(ctx context.Context, reportProgress func(string)) (steps []executor.Step, err error) {
	var verify landing.VerifyFunc
	if len(l.settings.Verify) > 0 {
		verify = func(commit string) (checks []ledger.Check, err error) {
			steps, err = l.lander.verifier.verifyCommit(ctx, l.lander.repo.applyCurrentSandbox(l.settings), commit, reportProgress)
			l.lander.controller.recordDenials(ctx, l.lanes, executor.ListDenials(steps))
			for _, step := range steps {
				checks = append(checks, step.Check)
			}
			return checks, err
		}
	}
	failedChecks, err := l.Draft.Verify(verify)
	if len(failedChecks) > 0 {
		return steps, VerifyError{Step: steps[slices.IndexFunc(steps, func(step executor.Step) bool { return !step.Passed })]}
	}
	return steps, err
}

// Land moves the target branch, and returns a message that describes the result. It must be called at most once.
func (l *Landing) Land() (message string, err error) {
	result, err := l.MoveBranch()
	if err != nil {
		return "", err
	}
	if result.Outcome == landing.OutcomeUnchanged {
		return result.Branch + " is unchanged: it already contains the changes, or every commit was skipped", nil
	}
	// The branch has moved, so a later failure is part of the message and not an error.
	message = describeLanded(result)
	if err := l.recordOverrides(result.Verified); err != nil {
		message += "; the override could not be recorded for the audit: " + err.Error()
	}
	if err := l.checkOffItems(); err != nil {
		message += "; the backlog item could not be checked off: " + err.Error()
	}
	return message, nil
}

func describeLanded(result landing.Result) string {
	subject := text.Pluralize(len(result.Applied), "commit")
	switch result.Method {
	case landing.MethodMerge:
		subject = result.Applied[0].Lane + " as a merge"
	case landing.MethodSquash:
		subject += " as one"
	default:
	}
	return fmt.Sprintf("landed %s on %s (%s to %s)", subject, result.Branch, git.ShortID(result.From), git.ShortID(result.Tip))
}

// checkOffItems marks the backlog item of each lane as done, if all of that lane has landed.
func (l *Landing) checkOffItems() error {
	var errs []error
	for i := range l.lanes {
		if l.lanes[i].Item == "" {
			continue
		}
		if lane, err := l.lander.finder.FindLane(l.lanes[i].ID); err == nil && lane.IsFullyLanded() {
			errs = append(errs, backlog.File(lane.Backlog).MarkDone(lane.Item))
		}
	}
	return errors.Join(errs...)
}

// Warnings returns one line for each lane with reasons not to land its applied commits.
func (l *Landing) Warnings() (lines []string) {
	for i := range l.lanes {
		if warnings, _ := l.listLaneWarnings(&l.lanes[i]); len(warnings) > 0 {
			lines = append(lines, l.lanes[i].ID+": "+policy.JoinWarnings(warnings, "; "))
		}
	}
	return lines
}

// listLaneWarnings returns the warnings for the applied commits of lane. applied is false if there is no such commit.
func (l *Landing) listLaneWarnings(lane *status.Lane) (warnings []policy.Warning, applied bool) {
	if l.isWholeLane && len(l.Applied) > 0 {
		return policy.LandingWarnings(&lane.LaneState), true
	}
	var iterations []int
	for _, pick := range l.Applied {
		if it, found := lane.Iteration(pick.N); found && lane.AuthorLane(&it) == pick.Lane {
			iterations = append(iterations, pick.N)
		}
	}
	if len(iterations) == 0 {
		return nil, false
	}
	return policy.LandingWarnings(&lane.LaneState, iterations...), true
}

// recordOverrides records in each lane's ledger the warnings that the user overrode by landing.
func (l *Landing) recordOverrides(verified bool) error {
	ctx, cancel := context.WithTimeout(context.Background(), recordOverridesTimeout)
	defer cancel()
	var errs []error
	for i := range l.lanes {
		lane := &l.lanes[i]
		warnings, applied := l.listLaneWarnings(lane)
		if applied && !verified && len(l.settings.Verify) > 0 {
			warnings = append(warnings, policy.Warning{Kind: policy.WarningUnverifiedResult})
		}
		if len(warnings) > 0 {
			summary := fmt.Sprintf("landed on %s although %s", l.Branch, policy.JoinWarnings(warnings, "; "))
			errs = append(errs, l.lander.controller.RecordEvent(ctx, lane.ID, ledger.Event{Type: ledger.EventGateOverridden, Text: summary}))
		}
	}
	return errors.Join(errs...)
}
