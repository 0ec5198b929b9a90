package ledger

import (
	"slices"
	"strings"
	"time"
)

func (l *LaneState) applyConfirmationRequested(e Event) {
	l.Current = e.Iteration
	l.Questions = append(l.Questions, QuestionRecord{
		Question: Question{Text: e.Text, Options: []string{"Yes", "No"}, Blocking: true},
		N:        e.Iteration.N,
		At:       e.At,
		Tree:     e.Iteration.Tree,
	})
}

// removeOpenConfirmation removes the unanswered confirmation of iteration n, which has finished.
// An open confirmation blocks the lane, so it is always the last question.
func (l *LaneState) removeOpenConfirmation(n int) {
	if question, _ := l.FindQuestion(n); question.isConfirmation() && question.IsOpen() {
		l.Questions = slices.Clone(l.Questions[:len(l.Questions)-1])
	}
}

// addQuestion records the question in it.Result, unless it duplicates one that is open or was open while the iteration ran.
func (l *LaneState) addQuestion(it *Iteration) {
	question := it.Result.Question
	isDuplicate := slices.ContainsFunc(l.Questions, func(earlier QuestionRecord) bool {
		wasOpen := earlier.IsOpen() || earlier.LastAffectedIteration >= it.N
		becameBlocking := question.Blocking && !earlier.Blocking && earlier.IsOpen()
		return wasOpen && !becameBlocking && !l.isQuestionRewound(earlier) && strings.EqualFold(earlier.Text, question.Text)
	})
	if question.Text != "" && !isDuplicate {
		l.Questions = append(l.Questions, QuestionRecord{Question: question, N: it.N, At: it.EndedAt})
	}
}

func (l *LaneState) applyAnswered(reply Reply, at time.Time) {
	target, _ := l.FindQuestion(reply.N)
	defer l.askDeferredQuestion(reply.N)
	l.Questions = slices.Clone(l.Questions)
	for i := range l.Questions {
		// A question that became blocking has two records, and the reply answers both.
		if question := &l.Questions[i]; question.IsOpen() && strings.EqualFold(question.Text, target.Text) {
			question.Reply = reply
			question.LastAffectedIteration = l.LatestIteration().N
		}
	}
	answered, _ := l.FindQuestion(reply.N)
	if answered.isConfirmation() && reply.Text == "" {
		return
	}
	l.Instructions = append(l.Instructions, Instruction{
		Text:               answered.formatInstruction(),
		At:                 at,
		ConfirmsAssumption: answered.IsAssumptionConfirmed(),
		Answer:             answered.formatAnswer(),
	})
	l.Iterations = slices.Clone(l.Iterations)
	for i := range l.Iterations {
		l.updateAssumedFlag(&l.Iterations[i])
	}
}

func (l *LaneState) applyQuestionRedrafted(e Event) {
	l.Questions = slices.DeleteFunc(slices.Clone(l.Questions), func(q QuestionRecord) bool { return q.N == e.N && !q.isConfirmation() })
	if e.Question.Text != "" {
		l.Questions = append(l.Questions, QuestionRecord{Question: e.Question, N: e.N, At: e.At})
	}
}

// updateAssumedFlag sets [FlagAssumed] on a commit that depends on an unconfirmed assumption, and clears it otherwise.
func (l *LaneState) updateAssumedFlag(it *IterationSummary) {
	it.Flags = slices.DeleteFunc(slices.Clone(it.Flags), func(flag Flag) bool { return flag == FlagAssumed })
	dependsOnAssumption := slices.ContainsFunc(l.Questions, func(q QuestionRecord) bool {
		return q.AffectsIteration(it.N) && !l.isQuestionRewound(q)
	})
	if it.Outcome == OutcomeCommitted && dependsOnAssumption {
		it.Flags = append(it.Flags, FlagAssumed)
	}
}
