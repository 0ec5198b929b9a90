package policy

import (
	"fmt"
	"time"

	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/ledger"
)

// maxAutoResumeCrashes is the number of crashes at which the crew stops resuming a lane.
const maxAutoResumeCrashes = 3

// ResumeInput contains the inputs of [CanResume] that are not in the ledger. The zero value is valid.
type ResumeInput struct {
	// Settings are the settings to resume with. Nil means the lane's current settings.
	Settings *config.Settings
	// LedgerErr is the error from reading the ledger, if any.
	LedgerErr error
}

// RefusalKind identifies why a lane cannot be resumed.
type RefusalKind int

// The kinds of [ResumeRefusal].
const (
	RefusalUnreadableLedger RefusalKind = iota + 1
	// RefusalAlreadyActive means that the lane has a process and is not paused. That process still
	// accepts a resume command, which ends a wait early or changes the settings.
	RefusalAlreadyActive
	RefusalAwaitingAnswer
	// RefusalDone means that the lane is done and has no undelivered instruction.
	RefusalDone
	RefusalLimitReached
)

// ResumeRefusal describes why a lane cannot be resumed.
type ResumeRefusal struct {
	Kind       RefusalKind
	LaneNumber int
	State      ledger.State
	// QuestionID and Question are set for [RefusalAwaitingAnswer].
	QuestionID string
	Question   string
	// Limit, LimitValue and SuggestedValue are set for [RefusalLimitReached].
	Limit          config.Key
	LimitValue     string
	SuggestedValue string
	// Cause is set for [RefusalUnreadableLedger].
	Cause error
}

// Message returns the reason for the refusal, followed by the remedy.
func (r *ResumeRefusal) Message() string {
	switch r.Kind {
	case RefusalAlreadyActive:
		return fmt.Sprintf("the lane is already %s", r.State)
	case RefusalAwaitingAnswer:
		return fmt.Sprintf("the lane is waiting for an answer (%s); answer with: nightlane answer %s CHOICE", r.Question, r.QuestionID)
	case RefusalDone:
		return fmt.Sprintf(`the lane is done; to request more work, first run: nightlane steer %d "what else to do"`, r.LaneNumber)
	case RefusalLimitReached:
		return fmt.Sprintf("%s; raise the limit, for example: nightlane resume %d --%s %s",
			ledger.DescribeLimit(r.Limit, r.LimitValue), r.LaneNumber, r.Limit.Flag(), r.SuggestedValue)
	default:
		return r.Cause.Error()
	}
}

// CanResume returns nil if a resume command would start or unpause the lane, and otherwise the reason why not.
// Every command and view that offers or performs a resume uses this rule.
func CanResume(lane *ledger.LaneState, input ResumeInput) *ResumeRefusal {
	if input.Settings != nil {
		lane = new(*lane)
		lane.Settings = *input.Settings
	}
	refusal := &ResumeRefusal{LaneNumber: lane.Number(), State: lane.State}
	question, blocked := lane.BlockingQuestion()
	limit := lane.LimitReached()
	switch {
	case input.LedgerErr != nil:
		refusal.Kind = RefusalUnreadableLedger
		refusal.Cause = input.LedgerErr
	case lane.State == ledger.StatePaused:
		return nil
	case lane.State.IsActive():
		refusal.Kind = RefusalAlreadyActive
	case blocked && lane.State != ledger.StateCrashed:
		refusal.Kind = RefusalAwaitingAnswer
		refusal.QuestionID = lane.QuestionID(question)
		refusal.Question = question.Text
	case lane.State == ledger.StateDone && !lane.HasUndeliveredInstructions() && !CanRestoreShelf(lane):
		refusal.Kind = RefusalDone
	case limit != "" && !hasWorkWithoutIteration(lane):
		refusal.Kind = RefusalLimitReached
		refusal.Limit = limit.LimitKey()
		refusal.LimitValue = refusal.Limit.FormatValue(lane.Settings)
		refusal.SuggestedValue = refusal.Limit.DoubledValue(lane.Settings)
	default:
		return nil
	}
	return refusal
}

// hasWorkWithoutIteration reports whether a new process has work that needs no new iteration, and that a
// limit therefore does not forbid: crash recovery, finishing, shelving or restoring an iteration, or a pending push.
func hasWorkWithoutIteration(lane *ledger.LaneState) bool {
	return lane.State == ledger.StateCrashed ||
		lane.Current != nil ||
		lane.HasUnfinishedWork() && !lane.AwaitingAnswer ||
		CanRestoreShelf(lane) ||
		NeedsPush(lane)
}

// CanAutoResume reports whether a crew that started at crewStartedAt may resume the lane without the user.
// [CanResume] must accept the lane, and the lane must have ended for a reason that needs no review: a crash,
// the budget, an interruption, or an account error that the user may have fixed before starting the crew.
func CanAutoResume(lane *ledger.LaneState, crewStartedAt time.Time) bool {
	if lane.IsArchived() || lane.State.IsActive() || CanResume(lane, ResumeInput{}) != nil {
		return false
	}
	failure := ledger.Failure(lane.Reason)
	switch {
	case failure.IsAccountError():
		return lane.EndedAt.Before(crewStartedAt)
	case lane.State == ledger.StateCrashed:
		return lane.CrashCount < maxAutoResumeCrashes
	default:
		return lane.State == ledger.StateStopped && (failure == ledger.FailureBudget || failure == ledger.FailureInterrupted)
	}
}
