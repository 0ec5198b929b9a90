package ledger

// StepKind identifies an activity of a lane other than the agent call of an iteration.
type StepKind string

// The kinds of step that run a configured command. Each value is also the kind in the command's log file name.
const (
	StepSetup        StepKind = "setup"
	StepVerify       StepKind = "verify"
	StepCheck        StepKind = "check"
	StepMetric       StepKind = "metric"
	StepBaseSetup    StepKind = "base-setup"    // setup of the base commit, in a scratch worktree
	StepBaseVerify   StepKind = "base-verify"   // a command on the base commit, in a scratch worktree
	StepMergedSetup  StepKind = "merged-setup"  // setup of the result of a landing
	StepMergedVerify StepKind = "merged-verify" // a verify command on the result of a landing
)

// The other kinds of step that an [EventStepStarted] records.
const (
	StepCreateWorktree StepKind = "create-worktree"
	StepCreateScratch  StepKind = "create-scratch"
	StepPush           StepKind = "push"
	StepLand           StepKind = "land"
)

// The kinds of step that [LaneState] derives from other events.
const (
	StepStart         StepKind = "start"
	StepCommit        StepKind = "commit"
	StepAuxiliaryCall StepKind = "auxiliary-call"
	// StepUnknown is the kind of an [EventStepStarted] that has only Text, as earlier releases wrote it.
	StepUnknown StepKind = "unknown"
)

// Step identifies what a lane is doing. It is comparable.
type Step struct {
	Kind StepKind `json:"kind"`
	// Index is the 1-based position of the command in its list, as in its log file name.
	// It is 0 for [StepMetric] and for steps that run no configured command.
	Index int `json:"index,omitempty"`
}

// IsZero reports whether no step is in progress: the agent is running, or the lane has no process.
func (s Step) IsZero() bool { return s == Step{} }
