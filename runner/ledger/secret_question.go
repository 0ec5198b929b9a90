package ledger

import (
	"fmt"
	"slices"
)

// IsAboutSecrets reports whether q asks if the secrets in a shelved iteration are false matches.
func (q QuestionRecord) IsAboutSecrets() bool { return len(q.SecretFingerprints) > 0 }

// ConfirmsFalseMatch reports whether the user has answered that the matches in q are not secrets.
func (q QuestionRecord) ConfirmsFalseMatch() bool {
	return q.IsAboutSecrets() && q.Reply.Letter == OptionLetter(0)
}

// addSecretQuestion asks the user about the secrets for which it was shelved, if any. The question does not
// block the lane. It replaces an open question about the same secrets, whose work the agent has done again.
func (l *LaneState) addSecretQuestion(it *Iteration) {
	if it.Outcome != OutcomeShelved || it.Failure != FailureUnsafeContent || len(it.SecretFingerprints) == 0 || it.SourceLane != "" {
		return
	}
	question := QuestionRecord{
		Question: Question{
			Text:    fmt.Sprintf("Iteration %d was shelved, because %s. Is this a false match? If so, its work is committed.", it.N, it.Detail),
			Options: []string{"Yes", "No"},
			// Accepting the default answer must not commit a secret.
			Recommended: OptionLetter(1),
		},
		N:                  it.N,
		At:                 it.EndedAt,
		Tree:               it.Tree,
		BaseCommit:         it.StartCommit,
		SecretFingerprints: it.SecretFingerprints,
	}
	if l.isAnsweredAsSecret(it.SecretFingerprints) {
		return
	}
	l.Questions = slices.DeleteFunc(slices.Clone(l.Questions), func(earlier QuestionRecord) bool {
		return earlier.IsOpen() && slices.Equal(earlier.SecretFingerprints, it.SecretFingerprints)
	})
	// An iteration's number identifies its question, so only one can be open at a time.
	if other, found := l.FindQuestion(it.N); found && other.IsOpen() {
		l.DeferredQuestions = append(l.DeferredQuestions, question)
		return
	}
	l.Questions = append(l.Questions, question)
}

// isAnsweredAsSecret reports whether the user has already answered that fingerprints are not a false match.
func (l *LaneState) isAnsweredAsSecret(fingerprints []string) bool {
	return slices.ContainsFunc(l.Questions, func(q QuestionRecord) bool {
		return q.Reply.Letter == OptionLetter(1) && slices.Equal(q.SecretFingerprints, fingerprints)
	})
}

// askDeferredQuestion opens the deferred question of iteration n, if there is one.
func (l *LaneState) askDeferredQuestion(n int) {
	if i := slices.IndexFunc(l.DeferredQuestions, func(q QuestionRecord) bool { return q.N == n }); i >= 0 {
		l.Questions = append(l.Questions, l.DeferredQuestions[i])
		l.DeferredQuestions = slices.Delete(slices.Clone(l.DeferredQuestions), i, i+1)
	}
}

// FindAnsweredQuestion returns the latest question of iteration n that has a reply, or the zero value.
// Unlike [LaneState.FindQuestion], it skips a deferred question that the reply has opened.
func (l *LaneState) FindAnsweredQuestion(n int) QuestionRecord {
	for _, q := range slices.Backward(l.Questions) {
		if q.N == n && !q.IsOpen() {
			return q
		}
	}
	return QuestionRecord{}
}

// markRestored records that an iteration has started from the shelved work of iteration n.
func (l *LaneState) markRestored(n int) {
	if i := slices.IndexFunc(l.Questions, func(q QuestionRecord) bool { return q.N == n && q.IsAboutSecrets() }); i >= 0 {
		l.Questions = slices.Clone(l.Questions)
		l.Questions[i].IsRestored = true
	}
}

// ListFalseMatches returns the fingerprints that the user has confirmed are not secrets.
func (l *LaneState) ListFalseMatches() (fingerprints []string) {
	for _, q := range l.Questions {
		if q.ConfirmsFalseMatch() {
			fingerprints = append(fingerprints, q.SecretFingerprints...)
		}
	}
	return fingerprints
}

// FindConfirmedShelf returns the oldest iteration that was shelved for a confirmed false match and is not yet restored, or 0.
func (l *LaneState) FindConfirmedShelf() int {
	for _, q := range l.Questions {
		if q.ConfirmsFalseMatch() && !q.IsRestored && !l.isQuestionRewound(q) {
			return q.N
		}
	}
	return 0
}
