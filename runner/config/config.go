// Package config reads settings from the user's file, the repository's file
// and flags. The table in [Keys] defines all three, and generates the reference.
package config

import "time"

// Config is the merged value of every setting.
type Config struct {
	Settings
	Worktrees Worktrees
	Crew      Crew
	Notify    Notify
	// Theme and Keys are validated by the workstation, which defines the theme and action names.
	Theme string
	Keys  map[string]*List
	// Glyphs, Alert and Mouse control how the workstation uses the terminal.
	Glyphs, Alert string
	Mouse         bool
}

// Settings is the part of [Config] that a lane copies into its ledger when it starts. The JSON tags are the ledger's format.
type Settings struct {
	AgentModel
	Agents   map[string]*Agent      `json:"agents,omitempty"`
	Roles    map[string]*AgentModel `json:"roles,omitempty"`
	Contract `json:"contract"`
	Fallback List `json:"fallback,omitempty"`
	// Conversation is [ConversationContinue] if iterations share one conversation with the agent.
	Conversation string            `json:"conversation,omitempty"`
	Prices       map[string]*Price `json:"prices,omitempty"`
	// Budget limits the total cost of all lanes and roles of the repository in one night.
	Budget        Dollars `json:"budget,omitempty"`
	AllowOverage  bool    `json:"allow_overage,omitempty"`
	Land          string  `json:"land,omitempty"`
	Review        string  `json:"review,omitempty"`
	Sandbox       Sandbox `json:"sandbox"`
	Limits        Limits  `json:"limits"`
	StopWhen      string  `json:"stop_when,omitempty"`
	Verify        List    `json:"verify,omitempty"`
	NoVerify      bool    `json:"no_verify,omitempty"`
	Setup         List    `json:"setup,omitempty"`
	Copy          List    `json:"copy,omitempty"`
	CommitMessage string  `json:"commit_message,omitempty"`
	Base          string  `json:"base,omitempty"`
	CurrentBranch bool    `json:"current_branch,omitempty"`
	Push          bool    `json:"push,omitempty"`
	PreventSleep  bool    `json:"prevent_sleep,omitempty"`
	WorktreeDir   string  `json:"worktree_dir,omitempty"`
}

// ConversationContinue is the value of [Settings.Conversation] with which each iteration resumes the previous conversation.
const ConversationContinue = "continue"

// Worktrees has the settings for pruning worktrees.
type Worktrees struct {
	ArchiveDirty bool
	MaxFileMB    Count
	// RetentionDays is 0 if archives never expire.
	RetentionDays int
}

// MaxFileBytes returns the size limit for an untracked file in an archived worktree, or 0 if there is no limit.
func (w Worktrees) MaxFileBytes() int64 { return int64(w.MaxFileMB) << 20 }

// Limits has a lane's limits and timeouts. The limits apply to the lane's total, across resumes. Zero means no limit.
type Limits struct {
	Iterations       Count    `json:"iterations,omitempty"`
	Time             Duration `json:"time,omitempty"`
	Tokens           Count    `json:"tokens,omitempty"`
	Cost             Dollars  `json:"cost,omitempty"`
	Failures         Count    `json:"failures,omitempty"`
	IdleTimeout      Duration `json:"idle_timeout,omitempty"`
	IterationTimeout Duration `json:"iteration_timeout,omitempty"`
	RateLimitWait    Duration `json:"rate_limit_wait,omitempty"`
}

// Defaults returns the configuration that applies if no key is set.
func Defaults() Config {
	return Config{
		Crew:      Crew{Parallel: 2, CanaryInterval: Duration(20 * time.Hour)},
		Worktrees: Worktrees{ArchiveDirty: true, MaxFileMB: 50, RetentionDays: 30},
		Theme:     "auto",
		Glyphs:    "auto",
		Alert:     "bell",
		Mouse:     true,
		Keys:      map[string]*List{},
		Settings: Settings{
			Agents:       map[string]*Agent{},
			Roles:        map[string]*AgentModel{},
			Contract:     Contract{Require: map[string]*Document{}},
			Sandbox:      Sandbox{Enabled: true},
			Prices:       map[string]*Price{},
			Conversation: "fresh",
			Land:         LandManual,
			PreventSleep: true,
			Limits: Limits{
				Iterations:       25,
				Time:             Duration(8 * time.Hour),
				Failures:         3,
				IdleTimeout:      Duration(10 * time.Minute),
				IterationTimeout: Duration(time.Hour),
				RateLimitWait:    Duration(12 * time.Hour),
			},
		},
	}
}

// Sandbox restricts the files, variables and hosts that a lane's programs can access.
type Sandbox struct {
	Enabled    bool `json:"enabled"`
	AllowWrite List `json:"allow_write,omitempty"`
	AllowRead  List `json:"allow_read,omitempty"`
	AllowEnv   List `json:"allow_env,omitempty"`
	AllowHosts List `json:"allow_hosts,omitempty"`
	AllowTools List `json:"allow_tools,omitempty"`
	// Network is [NetworkOpen], or [NetworkFiltered], which an empty value also means.
	Network string `json:"network,omitempty"`
}

// The values of [Sandbox.Network].
const (
	NetworkFiltered = "filtered"
	NetworkOpen     = "open"
)

// The values of [Settings.Review].
const (
	ReviewOff      = "off"
	ReviewAdvisory = "advisory"
	ReviewGate     = "gate"
)

// The values of [Settings.Land].
const (
	LandManual = "manual"
	LandMerge  = "merge"
	LandPR     = "pr"
)

// Crew has the settings of the scheduler.
type Crew struct {
	Parallel       Count
	Plan           bool
	Hours          Hours
	Canary         List
	CanaryInterval Duration
}

// Notify has the destinations of notifications. It is never stored, because a webhook's URL is a secret.
type Notify struct{ Webhook, Command string }
