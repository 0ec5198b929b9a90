package ledger

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/nightlane/nightlane/runner/store"
)

// MaxRepairs is the number of iterations that may try to repair the same changes.
const MaxRepairs = 2

// LaneState is the result of applying a ledger's events in order. Applying further events
// never modifies an earlier copy, so a copy can be passed to another goroutine.
type LaneState struct {
	Spec
	// Seq and UpdatedAt are the sequence number and the time of the last event.
	Seq       int
	CreatedAt time.Time
	UpdatedAt time.Time
	// EndedAt is zero while the lane has a process.
	EndedAt time.Time

	State  State
	Reason Reason
	// Detail explains Reason to the user, including the remedy if there is one.
	Detail  string
	WakeAt  time.Time
	Process Process
	// CurrentStep is what the lane is doing. It is zero while the agent runs.
	CurrentStep Step
	// StepText is the display text for CurrentStep.
	StepText string
	// Stopping is set if the lane ends after the current iteration, with StopReason or else [ReasonUser].
	Stopping   bool
	StopReason Reason
	CrashCount int
	// AwaitingAnswer is set if unfinished changes are kept in the worktree until a question is answered.
	AwaitingAnswer bool
	// ActiveDuration is the running time up to UpdatedAt.
	ActiveDuration time.Duration
	// WaitDuration is the time spent waiting for the agent's provider.
	WaitDuration time.Duration
	// StartCount is the number of processes that have run the lane.
	StartCount int
	// ResumedAtIteration is the number of iterations that had finished when the latest process started.
	ResumedAtIteration int
	// LastAck is the ID of the last acknowledged command. It prevents a command from being applied twice after a crash.
	LastAck string

	// Prepared is set if the worktree exists and its setup commands have run.
	Prepared  bool
	Artifacts Artifacts
	// InitialTree is a git tree of unverified changes that the next iteration starts from.
	InitialTree string
	// InitialTreeIteration is the number of iterations that had finished at the last rewind or fork.
	InitialTreeIteration int
	// ArchiveRef is the ref that stores the state of the worktree, which was removed at ArchivedAt.
	ArchiveRef string
	ArchivedAt time.Time

	// Baselined is set once BaseChecks, BaseMetric and ReproducedOnBase have been determined on the base commit.
	Baselined  bool
	BaseChecks []Check
	BaseMetric *float64
	// ReproducedOnBase is set if the contract's check failed on the base commit.
	ReproducedOnBase bool
	// BaselineFailures are the verify commands that failed on the base commit and have not passed since.
	BaselineFailures []string

	// Head is the last accepted commit, and Checks are the latest results of the verify commands on it.
	Head   string
	Checks []Check
	// RepairChecks are the checks of the latest iteration with [OutcomeRepairing].
	RepairChecks []Check
	// Evidence is for the latest claim that the goal is met, which may predate Head; see [LaneState.HeadEvidence].
	Evidence Evidence
	// HasManualCommits is set if the user has moved the branch, which bypasses the gates.
	HasManualCommits bool
	// LandingConflict is the conflict that the lane is repairing. The next commit clears it.
	LandingConflict *LandingConflict
	// RebaseCount is the number of landing conflicts so far.
	RebaseCount  int
	PushedCommit string
	// FastForwardedCommit is the latest head commit that reached the base branch of a lane with Settings.CurrentBranch.
	FastForwardedCommit string
	// MigratedAtIteration is the number of the last iteration that started in the user's checkout; see [Spec.RunsInCheckout].
	MigratedAtIteration int
	// PullRequest is the URL of the lane's pull request, and MergedCommit is the commit at which that was merged.
	PullRequest  string
	MergedCommit string
	// Expired is set if the branch was deleted because all of its commits had landed.
	Expired bool

	// Current is the iteration in progress, or nil. AgentExited and CommitStarted record its progress.
	Current       *Iteration
	AgentExited   bool
	CommitStarted bool
	// Iterations are the finished iterations, and LastDetail is the detail of the last one.
	Iterations []IterationSummary
	LastDetail IterationDetail
	// Conclusion is the latest result that has a conclusion, or the zero value.
	Conclusion Result
	// CurrentAuxiliaryCall is the auxiliary call in progress, or nil.
	CurrentAuxiliaryCall *AuxiliaryCall
	AuxiliaryCalls       []AuxiliaryCall
	// ReviewRounds is the number of requests for changes since the last approval, or since the lane last ended for the user's review.
	ReviewRounds int
	Usage        Usage

	Instructions []Instruction
	Questions    []QuestionRecord
	// DeferredQuestions each wait for the answer to another question of the same iteration.
	DeferredQuestions []QuestionRecord
	Notices           []Notice
	Denials           []DenialRecord
	// Sandbox describes the sandbox of the latest process that had one.
	Sandbox SandboxInfo

	// file is the ledger from which iteration details are read.
	file ledgerFile
}

// Artifacts are the untracked paths that setup created. They are never committed or cleaned. A directory's path ends in a slash.
type Artifacts []string

// Contains reports whether path is an artifact or is inside one.
func (a Artifacts) Contains(path string) bool {
	return slices.ContainsFunc(a, func(artifact string) bool {
		return path == artifact || strings.HasSuffix(artifact, "/") && strings.HasPrefix(path, artifact)
	})
}

// Notice is a message for the user about a lane.
type Notice struct {
	Text string    `json:"text"`
	At   time.Time `json:"at"`
}

// Number returns the numeric prefix of the lane's ID.
func (l *LaneState) Number() int { return store.ParseLaneNumber(l.ID) }

// IsGoalMet reports whether the lane has ended with its goal met.
func (l *LaneState) IsGoalMet() bool { return l.State == StateDone && l.Reason == ReasonGoalMet }

// IsArchived reports whether the lane is archived.
func (l *LaneState) IsArchived() bool { return !l.ArchivedAt.IsZero() }

// ActiveDurationAt returns the running time at now. It advances only in [StateRunning].
func (l *LaneState) ActiveDurationAt(now time.Time) time.Duration {
	if l.State != StateRunning {
		return l.ActiveDuration
	}
	return l.ActiveDuration + max(now.Sub(l.UpdatedAt), 0)
}

// HasUnfinishedWork reports whether the worktree may contain changes that no iteration has committed or shelved.
func (l *LaneState) HasUnfinishedWork() bool {
	return l.Current != nil || l.LastFinished().Outcome.RetainsChanges()
}

// LastFinished returns the last finished iteration, or the zero value if there is none.
func (l *LaneState) LastFinished() Iteration {
	if len(l.Iterations) == 0 {
		return Iteration{}
	}
	return Iteration{IterationSummary: l.Iterations[len(l.Iterations)-1], IterationDetail: l.LastDetail}
}

// LatestIteration returns the iteration in progress if there is one, and otherwise [LaneState.LastFinished].
func (l *LaneState) LatestIteration() Iteration {
	if l.Current != nil {
		return *l.Current
	}
	return l.LastFinished()
}

// Iteration returns finished or current iteration n. If there is none, it returns the latest iteration and false.
func (l *LaneState) Iteration(n int) (IterationSummary, bool) {
	if n >= 1 && n <= len(l.Iterations) {
		return l.Iterations[n-1], true
	}
	return l.LatestIteration().IterationSummary, l.Current != nil && l.Current.N == n
}

// CountedIterations returns the number of finished iterations that count against the iteration limit.
func (l *LaneState) CountedIterations() int {
	count := 0
	for i := range l.Iterations {
		if !l.Iterations[i].Uncounted {
			count++
		}
	}
	return count
}

// Commits returns the commits on the lane's branch, oldest first. The result is never nil.
func (l *LaneState) Commits() []string {
	commits := []string{}
	for i := range l.Iterations {
		if it := &l.Iterations[i]; it.IsOnBranch() {
			commits = append(commits, it.Commit)
		}
	}
	return commits
}

// AuthorLane returns the ID of the lane that ran an iteration, which is the ID in its commit's trailer.
func (l *LaneState) AuthorLane(it *IterationSummary) string { return cmp.Or(it.SourceLane, l.ID) }

// PendingRepairs returns the iterations that failed a gate and whose changes are still in the worktree, oldest first.
func (l *LaneState) PendingRepairs() []IterationSummary {
	start := len(l.Iterations)
	for start > 0 && l.Iterations[start-1].Outcome.RetainsChanges() {
		start--
	}
	return slices.DeleteFunc(slices.Clone(l.Iterations[start:]), func(it IterationSummary) bool { return it.Outcome != OutcomeRepairing })
}
