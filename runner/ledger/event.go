// Package ledger reads and writes a lane's ledger, an append-only JSONL file of numbered events.
// A [LaneState] is the result of applying those events in order. Only the holder of the lane's lock writes the ledger.
package ledger

import (
	"time"

	"github.com/nightlane/nightlane/runner/config"
)

// FormatVersion is the format version that this build writes, and the highest that it reads.
const FormatVersion = 1

// EventType identifies what an [Event] records. The comment on each value names the fields that it sets.
type EventType string

// Events about the lane and its process.
const (
	EventCreated         EventType = "created"    // Version and Spec
	EventStarted         EventType = "started"    // Process, which has acquired the lane's lock
	EventConfigured      EventType = "configured" // Settings, which replace the lane's settings
	EventStepStarted     EventType = "stepped"    // Step, and Text to display for it
	EventStateChanged    EventType = "held"       // State (an active one), Reason, Text and WakeAt
	EventStopRequested   EventType = "stopping"   // Reason; the lane ends after the current iteration
	EventNotice          EventType = "noticed"    // Text, a message for the user
	EventCommandRejected EventType = "ignored"    // Text, the reason why the command Ack had no effect
	EventEnded           EventType = "ended"      // State, Reason and Text
)

// Events about agent calls. An iteration consists of EventIterationStarted, EventAgentExited,
// optionally EventConfirmationRequested and EventCommitStarted, and EventIterationFinished.
const (
	EventIterationStarted      EventType = "began"      // Iteration, before the agent starts
	EventAgentExited           EventType = "called"     // Iteration; repeated with the Tree that is about to be verified
	EventConfirmationRequested EventType = "confirming" // Iteration, which passed the gates, and Text, the question
	EventCommitStarted         EventType = "committing" // Iteration, with the values that apply if the commit succeeds
	EventIterationFinished     EventType = "finished"   // Iteration; a later event for the same N replaces it
	EventAuxiliaryCallStarted  EventType = "consulting" // AuxiliaryCall, before the agent starts
	EventAuxiliaryCallFinished EventType = "consulted"  // AuxiliaryCall
	EventEvidenceRecorded      EventType = "examined"   // Evidence, and the verify commands' Checks
)

// Events about input from the user.
const (
	EventSteered           EventType = "steered"    // Text, a persistent instruction
	EventAnswered          EventType = "answered"   // Reply
	EventQuestionRedrafted EventType = "redrafted"  // Question, which replaces that of iteration N; an empty one removes it
	EventGateOverridden    EventType = "overridden" // Text, which names the gates that the user overrode
)

// Events about the sandbox.
const (
	EventSandboxOpened    EventType = "sandboxed" // Sandbox; once for each process, and again after its settings change
	EventDenied           EventType = "denied"    // Denials that the lane has not recorded before
	EventDenialsAllowed   EventType = "allowed"   // Denials, whose targets extend the lane's sandbox settings
	EventDenialsDismissed EventType = "dismissed" // Denials
)

// Events about the worktree.
const (
	EventPrepared        EventType = "prepared"  // Paths, the untracked files that setup created
	EventBaselined       EventType = "baselined" // the results on the base: Checks, Evidence (the contract's check) and Metric
	EventInitialTreeSet  EventType = "seeded"    // Commit, the ID of the tree that the next iteration starts from
	EventWorktreeRemoved EventType = "removed"   // no fields
	EventArchived        EventType = "archived"  // Text, the ref that stores the state of the removed worktree
	EventRestored        EventType = "restored"  // Text, the path of the recreated worktree
)

// Events about the branch.
const (
	EventBaseChanged       EventType = "based"          // Commit, the base that includes the work of the lane Spec.After
	EventBranchMoved       EventType = "moved"          // Commit, to which the user moved the branch
	EventRewound           EventType = "rewound"        // N, the last iteration kept; Commit, the new head; Paths, the commits kept; Text, the initial tree
	EventPushed            EventType = "pushed"         // Commit, which is on the remote
	EventPullRequestOpened EventType = "proposed"       // Text, the URL
	EventPullRequestMerged EventType = "merged"         // Commit, the lane's commit at which it was merged
	EventFastForwarded     EventType = "fast_forwarded" // Commit, the head commit, whose work is on the base branch
	EventMigrated          EventType = "migrated"       // Spec, with the lane's own branch and worktree; Commit, the tip of the user's branch
	EventExpired           EventType = "expired"        // no fields; the branch was deleted
)

// Event is one line of the ledger.
type Event struct {
	Version int       `json:"version,omitempty"`
	Seq     int       `json:"seq"`
	At      time.Time `json:"at"`
	Type    EventType `json:"type"`
	// ActiveDuration is the lane's total running time. It excludes time spent
	// queued, paused or waiting, and time during which the machine was asleep.
	ActiveDuration time.Duration `json:"worked,omitempty"`
	// Ack is the ID of the mailbox command that this event acknowledges.
	Ack string `json:"ack,omitempty"`

	Spec          *Spec            `json:"spec,omitempty"`
	Process       Process          `json:"process,omitzero"`
	Settings      *config.Settings `json:"settings,omitempty"`
	Iteration     *Iteration       `json:"iteration,omitempty"`
	Step          Step             `json:"step,omitzero"`
	Reply         Reply            `json:"reply,omitzero"`
	AuxiliaryCall *AuxiliaryCall   `json:"consult,omitempty"`
	Evidence      *Evidence        `json:"evidence,omitempty"`
	Metric        *float64         `json:"metric,omitempty"`
	Question      Question         `json:"question,omitzero"`
	// LandingConflict is set on an [EventRewound] that moves the lane to a new base, Commit, after a failed landing.
	LandingConflict *LandingConflict `json:"clash,omitempty"`
	N               int              `json:"n,omitempty"`
	Checks          []Check          `json:"checks,omitempty"`
	State           State            `json:"state,omitempty"`
	Reason          Reason           `json:"reason,omitempty"`
	WakeAt          time.Time        `json:"wake_at,omitzero"`
	Commit          string           `json:"commit,omitempty"`
	Paths           []string         `json:"paths,omitempty"`
	Text            string           `json:"text,omitempty"`
	Denials         []Denial         `json:"denials,omitempty"`
	Sandbox         *SandboxInfo     `json:"sandbox,omitempty"`
}

// Spec is the definition of a lane at its creation.
type Spec struct {
	ID    string `json:"id"`
	Title string `json:"title"`
	// BaseBranch is empty if the lane started from a commit that is not the tip of a local branch.
	BaseBranch string `json:"base_branch,omitempty"`
	BaseCommit string `json:"base_commit"`
	Branch     string `json:"branch"`
	Worktree   string `json:"worktree"`
	// Checkout is the directory in which the user started the lane. Ignored files are copied from it.
	Checkout string `json:"checkout,omitempty"`
	// Item is the key of the lane's backlog item, and Backlog is the path of the file that contains it.
	Item    string `json:"item,omitempty"`
	Backlog string `json:"backlog,omitempty"`
	// Rules are the repository's rules for agents.
	Rules string `json:"rules,omitempty"`
	// Hours are the working hours of the crew that started the lane.
	Hours config.Hours `json:"hours,omitzero"`
	// The lane stays queued until NotBefore, and until the lane with the ID After has met its goal.
	NotBefore time.Time `json:"not_before,omitzero"`
	After     string    `json:"after,omitempty"`
	// Race is the ID of the first of several lanes that were started with the same goal.
	Race     string          `json:"race,omitempty"`
	Remote   string          `json:"remote,omitempty"`
	Settings config.Settings `json:"settings"`
}

// Process identifies a process by its PID and its start time, because the system reuses PIDs.
type Process struct {
	PID   int   `json:"pid"`
	Start int64 `json:"start"`
}

// LandingConflict describes why a lane's work could not be merged into its base branch.
type LandingConflict struct {
	// Problem is a description for the user and the agent.
	Problem string `json:"problem"`
	// Files are the files with merge conflicts.
	Files []string `json:"files,omitempty"`
	// Checks are the checks that failed on the merged result.
	Checks []Check `json:"checks,omitempty"`
}
