package ledger

import (
	"cmp"
	"slices"
)

func (l *LaneState) applyIterationStarted(it *Iteration) {
	l.Current = it
	l.AgentExited = false
	l.CommitStarted = false
	l.AwaitingAnswer = false
	l.InitialTree = ""
	l.setStep(Step{}, "")
	if it.RestoredFrom > 0 {
		l.markRestored(it.RestoredFrom)
		return
	}
	l.markInstructionsDelivered(it.N)
}

// markInstructionsDelivered records that the brief of iteration n contains all queued instructions.
func (l *LaneState) markInstructionsDelivered(n int) {
	firstQueued := slices.IndexFunc(l.Instructions, func(i Instruction) bool { return i.DeliveredIteration == 0 })
	if firstQueued < 0 {
		return
	}
	l.Instructions = slices.Clone(l.Instructions)
	for i := firstQueued; i < len(l.Instructions); i++ {
		l.Instructions[i].DeliveredIteration = n
	}
}

func (l *LaneState) applyAgentExited(it *Iteration) {
	l.addUsageOnce(it)
	l.Current = it
	l.AgentExited = true
	l.CommitStarted = false
}

// addUsageOnce adds it.Usage to the lane's total, unless an earlier event of the current iteration already did.
func (l *LaneState) addUsageOnce(it *Iteration) {
	if l.Current != nil && l.Current.Usage == (Usage{}) {
		l.Usage = l.Usage.Add(it.Usage)
	}
}

func (l *LaneState) applyIterationFinished(it Iteration, offset int64) {
	it.HasQuestion = it.Result.Question.Text != ""
	it.HasConclusion = it.Result.Conclusion != ""
	it.Offset = offset
	if isLatest := it.N >= len(l.Iterations); isLatest {
		l.LastDetail = it.IterationDetail
		if it.HasConclusion && !it.Rewound {
			l.Conclusion = it.Result
		}
	}
	if isReplacement := it.N <= len(l.Iterations); isReplacement {
		l.Iterations = slices.Clone(l.Iterations)
		l.Iterations[it.N-1] = it.IterationSummary
		l.addSecretQuestion(&it)
		return
	}

	l.addUsageOnce(&it)
	l.Current = nil
	l.Iterations = append(l.Iterations, it.IterationSummary)
	l.removeOpenConfirmation(it.N)
	l.addQuestion(&it)
	l.addSecretQuestion(&it)
	l.updateAssumedFlag(&l.Iterations[it.N-1])
	switch {
	case it.Outcome == OutcomeCommitted:
		l.Head = it.Commit
		l.LandingConflict = nil
		l.setHeadChecks(it.Checks)
	case it.Outcome == OutcomeUnchanged && len(it.Checks) > 0:
		l.setHeadChecks(it.Checks)
	case it.Outcome == OutcomeRepairing:
		l.RepairChecks = it.Checks
	}
}

// setHeadChecks stores the checks of the head commit, and removes the commands that passed from BaselineFailures.
func (l *LaneState) setHeadChecks(checks []Check) {
	l.Checks = checks
	l.BaselineFailures = slices.DeleteFunc(slices.Clone(l.BaselineFailures), func(command string) bool {
		return slices.ContainsFunc(checks, func(check Check) bool { return check.Passed && check.Command == command })
	})
}

// applyRewound marks the discarded iterations, and restores the checks and the conclusion of the remaining ones.
// Those are part of an iteration's detail, so applyRewound reads the ledger.
func (l *LaneState) applyRewound(e Event) error {
	l.LandingConflict = e.LandingConflict
	if e.LandingConflict != nil {
		l.BaseCommit = e.Commit
		l.RebaseCount++
	}
	l.Head = e.Commit
	l.InitialTree = e.Text
	l.InitialTreeIteration = len(l.Iterations)
	l.AwaitingAnswer = false

	var headIteration, conclusionIteration int
	l.Iterations = slices.Clone(l.Iterations)
	for i := range l.Iterations {
		it := &l.Iterations[i]
		it.Rewound = it.N > e.N || it.Outcome == OutcomeCommitted && !slices.Contains(e.Paths, it.Commit)
		if it.Commit == e.Commit {
			headIteration = it.N
		}
		if it.HasConclusion && !it.Rewound {
			conclusionIteration = it.N
		}
	}
	head, headErr := l.ReadIteration(headIteration)
	l.Checks = head.Checks
	conclusion, conclusionErr := l.ReadIteration(conclusionIteration)
	l.Conclusion = conclusion.Result
	return cmp.Or(headErr, conclusionErr)
}

func (l *LaneState) applyAuxiliaryCallFinished(call *AuxiliaryCall) {
	l.AuxiliaryCalls = append(l.AuxiliaryCalls, *call)
	l.Usage = l.Usage.Add(call.Usage)
	if l.CurrentAuxiliaryCall != nil && l.CurrentAuxiliaryCall.FilePrefix == call.FilePrefix {
		l.CurrentAuxiliaryCall = nil
	}
	switch {
	case call.Role == RoleReview && call.Review.Verdict == VerdictRequestChanges:
		l.ReviewRounds++
	case call.Role == RoleReview && call.Review.Verdict.IsApproval():
		l.ReviewRounds = 0
	}
	l.flagUnrequested(call.Review.Unrequested)
}

// flagUnrequested adds [FlagUnrequested] to the commits of the iterations with the given numbers.
func (l *LaneState) flagUnrequested(numbers []int) {
	if len(numbers) == 0 {
		return
	}
	l.Iterations = slices.Clone(l.Iterations)
	for i := range l.Iterations {
		it := &l.Iterations[i]
		if it.IsOnBranch() && slices.Contains(numbers, it.N) && !slices.Contains(it.Flags, FlagUnrequested) {
			it.Flags = append(slices.Clip(it.Flags), FlagUnrequested)
		}
	}
}
