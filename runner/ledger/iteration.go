package ledger

import (
	"fmt"
	"strings"
	"time"

	"github.com/nightlane/nightlane/runner/text"
)

// Role is the purpose of an agent call.
type Role string

// The roles of an iteration.
const (
	RoleWork   Role = "work"
	RoleRepair Role = "repair"
)

// The roles of an [AuxiliaryCall].
const (
	RoleReview   Role = "review"
	RoleProgress Role = "progress"
	RolePlan     Role = "plan"
	RolePropose  Role = "propose"
	RoleGarden   Role = "garden"
	RoleResolve  Role = "resolve"
)

// Outcome is what happened to an iteration's changes.
type Outcome string

// The values of [Outcome].
const (
	OutcomeCommitted Outcome = "committed"
	OutcomeRepairing Outcome = "repairing" // a gate failed; the changes remain in the worktree for a repair
	OutcomeShelved   Outcome = "shelved"   // the changes were saved to a ref and rolled back
	OutcomeUnchanged Outcome = "unchanged"
	OutcomeRetrying  Outcome = "retrying" // an external cause ended the call; the changes remain, and the iteration is not counted
)

// RetainsChanges reports whether the changes remain in the worktree for the next iteration.
func (o Outcome) RetainsChanges() bool { return o == OutcomeRepairing || o == OutcomeRetrying }

// Iteration is one agent call that works on the goal, and its outcome.
type Iteration struct {
	IterationSummary
	IterationDetail
}

// IterationSummary is the part of an iteration that lists, totals and charts use.
// A viewer keeps one in memory for every iteration, so it must not contain unbounded text.
type IterationSummary struct {
	// N is the iteration's 1-based number.
	N         int       `json:"n"`
	Role      Role      `json:"role"`
	Agent     string    `json:"agent"`
	StartedAt time.Time `json:"began"`
	EndedAt   time.Time `json:"ended,omitzero"`
	Usage     Usage     `json:"usage,omitzero"`

	Outcome Outcome  `json:"outcome,omitempty"`
	Failure Failure  `json:"failure,omitempty"`
	Flags   []Flag   `json:"flags,omitempty"`
	Size    Size     `json:"size,omitzero"`
	Metric  *float64 `json:"metric,omitempty"`
	Commit  string   `json:"commit,omitempty"`
	Shelf   string   `json:"shelf,omitempty"`
	// SourceLane is the ID of the lane that ran the iteration, if this lane inherited it through a fork.
	SourceLane string `json:"from,omitempty"`
	// Uncounted is set if the iteration does not count against the iteration and failure limits.
	Uncounted bool `json:"uncounted,omitempty"`
	// Rewound is set if a rewind discarded the iteration.
	Rewound bool `json:"rewound,omitempty"`

	// The remaining fields are derived when the [EventIterationFinished] is applied.
	HasQuestion, HasConclusion bool `json:"-"`
	// Offset is the byte offset of that event in the ledger.
	Offset int64 `json:"-"`
}

// IterationDetail is the part of an iteration that is read from the ledger on demand; see [LaneState.ReadIterations].
type IterationDetail struct {
	Model string `json:"model,omitempty"`
	// ResumedSession is the agent session that the iteration continued, if any.
	ResumedSession string `json:"resumed,omitempty"`
	// StartCommit is the lane's head commit at the start of the iteration.
	StartCommit string `json:"start,omitempty"`
	Session     string `json:"session,omitempty"`
	Result      Result `json:"result,omitzero"`
	// SkippedLines is the number of output lines that could not be parsed as events.
	SkippedLines int `json:"skipped,omitempty"`
	// ResetAt is when the provider's usage limit resets, if the provider reported that.
	ResetAt time.Time `json:"reset_at,omitzero"`
	Detail  string    `json:"detail,omitempty"`
	Checks  []Check   `json:"checks,omitempty"`
	// Tree is the git tree on which the gates ran.
	Tree string `json:"tree,omitempty"`
	// SecretFingerprints identify the secrets that the gates found in Tree.
	SecretFingerprints []string `json:"secret_fingerprints,omitempty"`
	// RestoredFrom is set if no agent ran, and the changes are the shelved work of the iteration with this number.
	RestoredFrom int `json:"restored_from,omitempty"`
}

// IsOnBranch reports whether the iteration made a commit that is on the lane's branch.
func (it *IterationSummary) IsOnBranch() bool { return it.Outcome == OutcomeCommitted && !it.Rewound }

// shortCommitLength is the length of an abbreviated commit ID. Package git imports this package, so git.ShortID is unavailable.
const shortCommitLength = 7

// Summary returns the outcome of a finished iteration on one line.
func (it Iteration) Summary() string {
	var b strings.Builder
	b.WriteString(string(it.Outcome))
	if it.Commit != "" {
		b.WriteString(" " + it.Commit[:min(len(it.Commit), shortCommitLength)])
	}
	if it.Result.Summary != "" {
		b.WriteString(": " + it.Result.Summary)
	}
	if it.Outcome == OutcomeCommitted {
		fmt.Fprintf(&b, " (%s)", it.Size)
		if it.Metric != nil {
			fmt.Fprintf(&b, " [metric %g]", *it.Metric)
		}
	}
	if it.Rewound {
		b.WriteString(" [rewound]")
	}
	for _, flag := range it.Flags {
		fmt.Fprintf(&b, " [%s]", flag.Label())
	}
	if it.Failure != "" {
		fmt.Fprintf(&b, " [%s]", it.Failure)
	}
	if it.Detail != "" && it.Detail != it.Result.Summary {
		b.WriteString(" " + it.Detail)
	}
	if it.Shelf != "" {
		b.WriteString("; kept at " + it.Shelf)
	}
	return b.String()
}

// Size is the number of changed files, added lines and removed lines.
type Size struct {
	Files   int `json:"files"`
	Added   int `json:"added"`
	Removed int `json:"removed"`
}

func (s Size) String() string {
	return fmt.Sprintf("%s +%d -%d", text.Pluralize(s.Files, "file"), s.Added, s.Removed)
}
