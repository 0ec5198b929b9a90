package ledger

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// Question is a decision that the agent requests from the user. Text is empty if there is none.
type Question struct {
	Text    string   `json:"text"`
	Options []string `json:"options,omitempty"`
	// Recommended is the letter of an option, or empty.
	Recommended string `json:"recommended,omitempty"`
	// Blocking is set if the lane must wait for the reply. Otherwise it assumes the recommended option.
	Blocking bool `json:"blocking,omitempty"`
}

// QuestionRecord is a question in the inbox, with its reply.
type QuestionRecord struct {
	Question
	// N is the iteration that asked the question.
	N  int
	At time.Time
	// Reply is zero while the question is open.
	Reply Reply
	// LastAffectedIteration is the last iteration that started before the reply.
	LastAffectedIteration int
	// Tree is set if the runner requests confirmation of a high-risk change, or of a false match of the secret gate.
	// The confirmation of a high-risk change applies only to this tree.
	Tree string
	// SecretFingerprints are the matches for which Tree was shelved, and BaseCommit is the commit that it changes.
	SecretFingerprints []string
	BaseCommit         string
	// IsRestored is set once the shelved work has become a new iteration.
	IsRestored bool
}

// Reply is the user's answer to a question.
type Reply struct {
	// N is the iteration that asked the question.
	N int `json:"n"`
	// Letter is the selected option. If it is empty, Text is a free-form answer.
	Letter string `json:"letter,omitempty"`
	Text   string `json:"text,omitempty"`
	// Redraft requests different options, which Text may describe.
	Redraft bool `json:"again,omitempty"`
}

// OptionLetter returns the letter of the option at index: "A" for 0.
func OptionLetter(index int) string { return string(rune('A' + index)) }

// Option returns the text of the option with letter, ignoring case, or "" if there is none.
func (q Question) Option(letter string) string {
	for i, option := range q.Options {
		if strings.EqualFold(letter, OptionLetter(i)) {
			return option
		}
	}
	return ""
}

// ParseQueuedItem returns ITEM if option ends in "(queues: ITEM)", which requests a backlog item, and otherwise "".
func ParseQueuedItem(option string) string {
	_, suffix, _ := strings.Cut(option, "(queues: ")
	item, found := strings.CutSuffix(suffix, ")")
	if !found {
		return ""
	}
	return item
}

// IsOpen reports whether the question has no reply.
func (q QuestionRecord) IsOpen() bool { return q.Reply == Reply{} }

func (q QuestionRecord) isConfirmation() bool { return q.Tree != "" }

// IsAssumptionConfirmed reports whether the user selected the option that the lane assumed.
func (q QuestionRecord) IsAssumptionConfirmed() bool {
	return !q.Blocking && q.Reply.Letter != "" && q.Reply.Letter == q.Recommended
}

// AffectsIteration reports whether iteration n ran under an assumption about q that the user has not confirmed.
func (q QuestionRecord) AffectsIteration(n int) bool {
	return !q.Blocking && !q.IsAboutSecrets() && !q.IsAssumptionConfirmed() && n >= q.N && (q.IsOpen() || n <= q.LastAffectedIteration)
}

// formatAnswer returns the reply as text, without the question.
func (q QuestionRecord) formatAnswer() string {
	switch {
	case q.Reply.Redraft:
		return strings.TrimSpace("Other options, please. " + q.Reply.Text)
	case q.Reply.Letter != "":
		return q.Option(q.Reply.Letter)
	}
	return q.Reply.Text
}

// formatInstruction returns the question and its reply as an instruction for the agent.
func (q QuestionRecord) formatInstruction() string {
	instruction := fmt.Sprintf("Iteration %d asked: %s\n", q.N, q.Text)
	if q.Reply.Redraft {
		instruction += fmt.Sprintf("I reject all of its options (%s). Ask again with other options, unless a later iteration already has. %s",
			strings.Join(q.Options, "; "), q.Reply.Text)
		return strings.TrimSpace(instruction)
	}
	instruction += "My answer: " + q.formatAnswer()
	if assumed := q.Option(q.Recommended); assumed != "" && !q.Blocking && !q.IsAssumptionConfirmed() {
		instruction += fmt.Sprintf("\nWork up to iteration %d assumed \"%s\": change everything that depends on that assumption.", q.LastAffectedIteration, assumed)
	}
	return instruction
}

// OpenQuestions returns the unanswered questions, oldest first.
func (l *LaneState) OpenQuestions() []QuestionRecord {
	return slices.DeleteFunc(slices.Clone(l.Questions), func(q QuestionRecord) bool { return !q.IsOpen() || l.isQuestionRewound(q) })
}

// QuestionID returns the inbox ID of q, such as "7.3" for iteration 3 of lane 7.
func (l *LaneState) QuestionID(q QuestionRecord) string { return fmt.Sprintf("%d.%d", l.Number(), q.N) }

// FindQuestion returns the latest question of iteration n.
func (l *LaneState) FindQuestion(n int) (QuestionRecord, bool) {
	for _, q := range slices.Backward(l.Questions) {
		if q.N == n {
			return q, true
		}
	}
	return QuestionRecord{}, false
}

// IsTreeConfirmed reports whether the user has confirmed that iteration n may commit tree.
func (l *LaneState) IsTreeConfirmed(n int, tree string) bool {
	q, _ := l.FindQuestion(n)
	return q.Tree == tree && q.Reply.Letter == OptionLetter(0)
}

// BlockingQuestion returns the oldest open question that prevents the lane from continuing.
func (l *LaneState) BlockingQuestion() (QuestionRecord, bool) {
	for _, q := range l.Questions {
		if q.IsOpen() && q.Blocking && !l.isQuestionRewound(q) {
			return q, true
		}
	}
	return QuestionRecord{}, false
}

// isQuestionRewound reports whether a rewind discarded the iteration that asked q.
func (l *LaneState) isQuestionRewound(q QuestionRecord) bool {
	it, found := l.Iteration(q.N)
	return found && it.Rewound
}

// DependentCommits returns the commits that were made under an unconfirmed assumption about q.
func (l *LaneState) DependentCommits(q QuestionRecord) (commits []string) {
	for i := range l.Iterations {
		if it := &l.Iterations[i]; it.IsOnBranch() && q.AffectsIteration(it.N) {
			commits = append(commits, it.Commit)
		}
	}
	return commits
}
