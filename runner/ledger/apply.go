package ledger

import (
	"cmp"
	"fmt"
	"time"
)

// apply updates l with event e, which starts at byte offset in the ledger.
//
// apply and the functions that it calls may append to a slice of l or replace it, but must never modify
// an element in place. That is why an earlier copy of l stays unchanged.
func (l *LaneState) apply(e Event, offset int64) error {
	if err := l.validateEvent(e); err != nil {
		return err
	}
	l.applyCommonFields(e)

	switch e.Type {
	case EventCreated:
		l.Spec = *e.Spec
		l.CreatedAt = e.At
		l.State = StateQueued
		l.Head = e.Spec.BaseCommit
	case EventStarted:
		l.applyStarted(e)
	case EventConfigured:
		l.Settings = *e.Settings
		l.markConfiguredDenialsAllowed()
	case EventStepStarted:
		l.setStep(cmp.Or(e.Step, Step{Kind: StepUnknown}), e.Text)
	case EventStateChanged:
		l.setState(e)
	case EventStopRequested:
		l.Stopping = true
		l.StopReason = e.Reason
	case EventNotice:
		l.Notices = append(l.Notices, Notice{Text: e.Text, At: e.At})
	case EventEnded:
		l.applyEnded(e)

	case EventIterationStarted:
		l.applyIterationStarted(e.Iteration)
	case EventAgentExited:
		l.applyAgentExited(e.Iteration)
	case EventConfirmationRequested:
		l.applyConfirmationRequested(e)
	case EventCommitStarted:
		l.applyAgentExited(e.Iteration)
		l.CommitStarted = true
		l.setStep(Step{Kind: StepCommit}, "committing")
	case EventIterationFinished:
		l.applyIterationFinished(*e.Iteration, offset)
	case EventAuxiliaryCallStarted:
		l.CurrentAuxiliaryCall = e.AuxiliaryCall
		l.setStep(Step{Kind: StepAuxiliaryCall}, string(e.AuxiliaryCall.Role)+" by "+e.AuxiliaryCall.Agent)
	case EventAuxiliaryCallFinished:
		l.applyAuxiliaryCallFinished(e.AuxiliaryCall)
	case EventEvidenceRecorded:
		l.Evidence = *e.Evidence
		l.Checks = e.Checks

	case EventSteered:
		l.Instructions = append(l.Instructions, Instruction{Text: e.Text, At: e.At})
	case EventAnswered:
		l.applyAnswered(e.Reply, e.At)
	case EventQuestionRedrafted:
		l.applyQuestionRedrafted(e)

	case EventSandboxOpened:
		l.Sandbox = *e.Sandbox
	case EventDenied:
		l.applyDenied(e)
	case EventDenialsAllowed:
		l.applyDenialsAllowed(e.Denials)
	case EventDenialsDismissed:
		l.setDenialStatus(e.Denials, DenialDismissed)

	case EventPrepared:
		l.Prepared = true
		l.Artifacts = e.Paths
	case EventBaselined:
		l.applyBaselined(e)
	case EventInitialTreeSet:
		l.InitialTree = e.Commit
	case EventWorktreeRemoved:
		l.Prepared = false
		l.Artifacts = nil
	case EventArchived:
		l.applyArchived(e)
	case EventRestored:
		l.applyRestored(e)

	case EventBaseChanged:
		l.BaseCommit = e.Commit
		l.Head = e.Commit
	case EventBranchMoved:
		l.applyBranchMoved(e)
	case EventRewound:
		return l.applyRewound(e)
	case EventFastForwarded:
		l.FastForwardedCommit = e.Commit
	case EventMigrated:
		l.applyMigrated(e)
	case EventPushed:
		l.PushedCommit = e.Commit
	case EventPullRequestOpened:
		l.PullRequest = e.Text
		l.MergedCommit = ""
	case EventPullRequestMerged:
		l.MergedCommit = e.Commit
	case EventExpired:
		l.Expired = true

	case EventCommandRejected, EventGateOverridden:
		// Readers take these from the event stream.
	}
	return nil
}

// validateEvent returns an error if e cannot follow the events that have been applied to l.
func (l *LaneState) validateEvent(e Event) error {
	switch {
	case e.Version > FormatVersion:
		return newFormatError(e.Version)
	case e.Seq != l.Seq+1:
		return fmt.Errorf("event %d follows event %d", e.Seq, l.Seq)
	case (e.Type == EventCreated) != (l.Seq == 0), !l.hasValidPayload(e):
		return fmt.Errorf("event %d of type %q is incomplete or out of order", e.Seq, e.Type)
	}
	return nil
}

// hasValidPayload reports whether e has the fields that apply dereferences or uses as an index.
func (l *LaneState) hasValidPayload(e Event) bool {
	switch e.Type {
	case EventCreated, EventMigrated:
		return e.Spec != nil
	case EventConfigured:
		return e.Settings != nil
	case EventSandboxOpened:
		return e.Sandbox != nil
	case EventAuxiliaryCallStarted, EventAuxiliaryCallFinished:
		return e.AuxiliaryCall != nil
	case EventEvidenceRecorded:
		return e.Evidence != nil
	case EventIterationStarted, EventAgentExited, EventConfirmationRequested, EventCommitStarted, EventIterationFinished:
		return e.Iteration != nil && e.Iteration.N >= 1 && e.Iteration.N <= len(l.Iterations)+1
	default:
		return true
	}
}

func (l *LaneState) applyCommonFields(e Event) {
	// A crash is recorded at an arbitrary time after it happened, so the wait before it has no known length.
	waitedForProvider := l.State == StateWaiting && l.Reason != ReasonWindow
	if waitedForProvider && e.State != StateCrashed {
		l.WaitDuration += max(e.At.Sub(l.UpdatedAt), 0)
	}
	l.Seq = e.Seq
	l.UpdatedAt = e.At
	l.ActiveDuration = max(l.ActiveDuration, e.ActiveDuration)
	l.LastAck = cmp.Or(e.Ack, l.LastAck)
}

func (l *LaneState) setState(e Event) {
	l.State = e.State
	l.Reason = e.Reason
	l.Detail = e.Text
	l.WakeAt = e.WakeAt
}

func (l *LaneState) setStep(step Step, text string) {
	l.CurrentStep = step
	l.StepText = text
}

func (l *LaneState) applyStarted(e Event) {
	l.setState(Event{State: StateRunning})
	l.setStep(Step{Kind: StepStart}, "starting")
	l.Process = e.Process
	l.StartCount++
	l.ResumedAtIteration = len(l.Iterations)
	l.EndedAt = time.Time{}
	l.Stopping = false
}

func (l *LaneState) applyEnded(e Event) {
	// A lane that continues without the user's review keeps its count of review rounds.
	continuesUnreviewed := e.State == StateAsking || e.Reason == Reason(FailureInterrupted) || e.Reason == Reason(FailureBudget)
	if e.State == StateCrashed {
		l.CrashCount++
	} else if !continuesUnreviewed {
		l.ReviewRounds = 0
	}
	l.setState(e)
	l.setStep(Step{}, "")
	l.Process = Process{}
	l.EndedAt = e.At
	l.Stopping = false
	l.AwaitingAnswer = e.State == StateAsking
}

func (l *LaneState) applyBaselined(e Event) {
	l.Baselined = true
	l.BaseChecks = e.Checks
	l.Checks = e.Checks
	l.BaseMetric = e.Metric
	l.ReproducedOnBase = e.Evidence != nil && len(FailedChecks(e.Evidence.Checks)) > 0
	l.BaselineFailures = nil
	for _, check := range FailedChecks(e.Checks) {
		l.BaselineFailures = append(l.BaselineFailures, check.Command)
	}
}

func (l *LaneState) applyArchived(e Event) {
	l.ArchiveRef = e.Text
	l.ArchivedAt = e.At
	l.Artifacts = nil
	l.Prepared = false
}

func (l *LaneState) applyRestored(e Event) {
	l.ArchiveRef = ""
	l.ArchivedAt = time.Time{}
	l.Expired = false
	l.Worktree = e.Text
}

func (l *LaneState) applyBranchMoved(e Event) {
	l.HasManualCommits = true
	l.Head = e.Commit
	l.Checks = nil
	l.InitialTree = ""
}
