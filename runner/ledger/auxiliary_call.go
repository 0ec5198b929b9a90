package ledger

import (
	"cmp"
	"fmt"
	"time"

	"github.com/nightlane/nightlane/runner/config"
)

// AuxiliaryCall is an agent call that is not an iteration, such as a review, a progress check or a conflict resolution.
type AuxiliaryCall struct {
	Role Role `json:"role"`
	config.AgentModel
	// ResumedSession is the agent session that the call continued, if any, and Session is the one in which it ended.
	ResumedSession string `json:"resumed,omitempty"`
	Session        string `json:"session,omitempty"`
	// FilePrefix is the prefix of the names of the call's files in the lane's directory.
	FilePrefix string    `json:"stem"`
	At         time.Time `json:"at"`
	Usage      Usage     `json:"usage,omitzero"`
	Failure    Failure   `json:"failure,omitempty"`
	Detail     string    `json:"detail,omitempty"`
	// Denials is set only for a call outside a lane. A lane records its denials as events.
	Denials []Denial `json:"denials,omitempty"`

	// Commit is the commit under review, and AfterIteration is the number of iterations that had finished.
	Commit         string       `json:"commit,omitempty"`
	AfterIteration int          `json:"after,omitempty"`
	Review         ReviewResult `json:"ruling,omitzero"`
}

// Summary returns the result of a finished call on one line.
func (c AuxiliaryCall) Summary() string {
	if c.Failure != "" {
		return fmt.Sprintf("no answer (%s): %s", c.Failure, c.Detail)
	}
	summary := cmp.Or(c.Review.Verdict.Label(), c.Detail, "answered")
	if c.Review.Notes != "" {
		summary += ": " + c.Review.Notes
	}
	return summary
}
