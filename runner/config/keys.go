package config

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

// Reach says where a key may be set.
type Reach int

const (
	// InFiles keys are set in either config file.
	InFiles Reach = iota
	// OnRun keys are flags of run too.
	OnRun
	// OnResume keys are flags of run and of resume.
	OnResume
	// Personal keys widen trust or are a matter of taste, so only the user's own file holds them.
	Personal
	// Flag keys are flags of run and of resume, and are in no file.
	Flag
)

// Key is one setting. Dots in its name nest it, and a * stands for a name that the user picks.
type Key struct {
	Name  string
	Reach Reach
	Help  string
	value func(c *Config, name string) Value
}

// Flag is the key's name on the command line.
func (k Key) Flag() string { return strings.ReplaceAll(k.Name, "_", "-") }

// In returns the key's value in c.
func (k Key) In(c *Config) Value { return k.value(c, "*") }

// Keys lists every setting.
func Keys() []Key {
	return []Key{
		{"agent", OnRun, "the agent CLI, or acp:NAME or acp:COMMAND; by default the first one installed; give the flag twice to race two",
			func(c *Config, _ string) Value { return phrase{&c.Agent, "NAME", agentName} }},
		{"model", OnResume, "the model, as the agent names it",
			func(c *Config, _ string) Value { return phrase{&c.Model, "MODEL", nil} }},
		{"fallback", OnResume, "an agent that takes over while the first is at its usage limit",
			func(c *Config, _ string) Value { return checked{&c.Fallback, agentName} }},
		{"conversation", OnRun, "whether each iteration starts afresh, or resumes the agent's own conversation",
			func(c *Config, _ string) Value { return oneOf(&c.Conversation, "fresh", Continue) }},
		{"stop_when", OnRun, "the condition that makes the goal met",
			func(c *Config, _ string) Value { return phrase{&c.StopWhen, "TEXT", nil} }},
		{"accept", OnRun, "an acceptance item, which the reviewer judges",
			func(c *Config, _ string) Value { return &c.Accept }},
		{"must_not", OnRun, "something that the agent must not do, which the reviewer judges",
			func(c *Config, _ string) Value { return &c.MustNot }},
		{"intent", OnRun, "decides what evidence the goal needs; by default feature, or bug with --check",
			func(c *Config, _ string) Value { return oneOf(&c.Intent, Intents()...) }},
		{"scope", OnRun, "a glob of paths that may change; by default all",
			func(c *Config, _ string) Value { return checked{&c.Scope, glob} }},
		{"protect", OnRun, "a glob of paths that may not change, besides .nightlane/**",
			func(c *Config, _ string) Value { return checked{&c.Protect, glob} }},
		{"max_new_files", OnRun, "how many files the whole lane may add",
			func(c *Config, _ string) Value { return optional{&c.MaxNewFiles} }},
		{"check", OnRun, "a command that shows the bug: red on the base, and green when it is fixed",
			func(c *Config, _ string) Value { return phrase{&c.Check, "CMD", nil} }},
		{"metric", OnRun, "a command that prints a number last; only iterations that improve it are kept",
			func(c *Config, _ string) Value { return phrase{&c.Metric, "CMD", nil} }},
		{"minimize", OnRun, "a lower metric is better",
			func(c *Config, _ string) Value { return toggle{to: &c.Minimize, bare: true} }},
		{"maximize", OnRun, "a higher metric is better",
			func(c *Config, _ string) Value { return toggle{to: &c.Maximize, bare: true} }},
		{"review", OnResume, "what a reviewer's verdict does; by default advisory, or gate if landing is not manual",
			func(c *Config, _ string) Value { return oneOf(&c.Review, ReviewOff, ReviewAdvisory, ReviewGate) }},
		{"land", OnRun, "what becomes of a lane that has met its goal",
			func(c *Config, _ string) Value { return oneOf(&c.Land, LandManual, LandMerge, LandPR) }},
		{"sandbox", Flag, "confine what the agent and the project's commands may write",
			func(c *Config, _ string) Value { return toggle{to: &c.Sandbox.Enabled} }},
		{"verify", OnRun, "a command that must pass before each commit; detected when absent",
			func(c *Config, _ string) Value { return &c.Verify }},
		{"no_verify", OnRun, "commit without verifying",
			func(c *Config, _ string) Value { return toggle{to: &c.NoVerify, bare: true} }},
		{"max_iterations", OnResume, "stop after this many iterations",
			func(c *Config, _ string) Value { return &c.Limits.Iterations }},
		{"max_time", OnResume, "stop after this much work; pauses and waits do not count",
			func(c *Config, _ string) Value { return &c.Limits.Time }},
		{"max_tokens", OnResume, "stop at this many tokens: input, cache and output alike",
			func(c *Config, _ string) Value { return &c.Limits.Tokens }},
		{"max_cost", OnResume, "stop at this cost",
			func(c *Config, _ string) Value { return &c.Limits.Cost }},
		{"max_failures", OnResume, "stop after this many failures in a row",
			func(c *Config, _ string) Value { return &c.Limits.Failures }},
		{"idle_timeout", OnResume, "end an agent that is silent this long with no tool running",
			func(c *Config, _ string) Value { return &c.Limits.IdleTimeout }},
		{"iteration_timeout", OnResume, "end an agent call, or any one command, after this long",
			func(c *Config, _ string) Value { return &c.Limits.IterationTimeout }},
		{"max_rate_limit_wait", OnResume, "stop rather than wait longer than this, in all, for the provider",
			func(c *Config, _ string) Value { return &c.Limits.RateLimitWait }},
		{"base", OnRun, "the branch or commit to start from; by default HEAD",
			func(c *Config, _ string) Value { return phrase{&c.Base, "REF", nil} }},
		{"worktree", OnRun, "work in a worktree of the lane's own",
			func(c *Config, _ string) Value { return toggle{to: &c.CurrentBranch, bare: true, inverted: true} }},
		{"current_branch", OnRun, "work in the checkout, on its branch; needs a clean tree",
			func(c *Config, _ string) Value { return toggle{to: &c.CurrentBranch, bare: true} }},
		{"push", OnRun, "push the branch after each commit, never forced",
			func(c *Config, _ string) Value { return toggle{to: &c.Push, bare: true} }},
		{"prevent_sleep", OnRun, "keep the machine awake while the lane lives",
			func(c *Config, _ string) Value { return toggle{to: &c.PreventSleep} }},
		{"setup", InFiles, "commands that prepare a new worktree; detected from lock files when absent",
			func(c *Config, _ string) Value { return &c.Setup }},
		{"copy", InFiles, "globs of ignored files that a new worktree gets from the checkout, before setup",
			func(c *Config, _ string) Value { return checked{&c.Copy, glob} }},
		{"worktrees.archive_dirty", InFiles, "let prune archive a worktree with uncommitted work",
			func(c *Config, _ string) Value { return toggle{to: &c.Worktrees.ArchiveDirty} }},
		{"worktrees.archive_max_file_mb", InFiles, "a worktree with a larger untracked file is not archived",
			func(c *Config, _ string) Value { return &c.Worktrees.MaxFileMB }},
		{"worktrees.archive_retention_days", InFiles, "how long an archive is kept; 0 is for ever",
			func(c *Config, _ string) Value { return whole{&c.Worktrees.RetentionDays} }},
		{"commit_message", InFiles, "conventional, or a template with {summary}, {n}, {lane} and {type}",
			func(c *Config, _ string) Value { return phrase{&c.CommitMessage, "TEXT", commitTemplate} }},
		{"risk.high", InFiles, "globs of paths whose change waits for your confirmation",
			func(c *Config, _ string) Value { return checked{&c.HighRisk, glob} }},
		{"require.*.when", InFiles, "the intents, or risk, for which a changelog, design or adr must be written; by default all",
			func(c *Config, name string) Value {
				return checked{&entry(c.Require, name).When, oneOf(nil, append(Intents(), HighRiskCase)...).accept}
			}},
		{"require.*.path", InFiles, "a glob of where it goes; by default CHANGELOG.md, docs/design/*.md or docs/adr/*.md",
			func(c *Config, name string) Value { return phrase{&entry(c.Require, name).Path, "GLOB", glob} }},
		{"roles.*.agent", InFiles, "the agent for one role: " + strings.Join(Roles(), ", "),
			func(c *Config, name string) Value { return phrase{&c.cast(name).Agent, "NAME", agentName} }},
		{"roles.*.model", InFiles, "the model for one role",
			func(c *Config, name string) Value { return phrase{&c.cast(name).Model, "MODEL", nil} }},
		{"crew.parallel", InFiles, "how many of the crew's lanes run at once",
			func(c *Config, _ string) Value { return &c.Crew.Parallel }},
		{"crew.plan", InFiles, "have each item turned into a contract by a read-only call first",
			func(c *Config, _ string) Value { return toggle{to: &c.Crew.Plan} }},
		{"crew.windows", InFiles, "the hours in which the crew works, such as 23:00-07:00; by default all",
			func(c *Config, _ string) Value { return checked{&c.Crew.Hours.Windows, window} }},
		{"crew.days", InFiles, "the days on which its windows open; by default all",
			func(c *Config, _ string) Value { return checked{&c.Crew.Hours.Days, weekday} }},
		{"crew.canary.run", InFiles, "commands that the crew runs in the checkout; a failure becomes a defect",
			func(c *Config, _ string) Value { return &c.Crew.Canary }},
		{"crew.canary.every", InFiles, "the least time between two runs of those",
			func(c *Config, _ string) Value { return &c.Crew.CanaryEvery }},
		{"notify.webhook", Personal, "a URL that is sent a stop, a question, a proposal, a landing or a red canary",
			func(c *Config, _ string) Value { return secretURL{phrase{&c.Notify.Webhook, "URL", webhook}} }},
		{"notify.command", Personal, "a command that gets the same on its standard input",
			func(c *Config, _ string) Value { return phrase{&c.Notify.Command, "CMD", nil} }},
		{"budget.cost", InFiles, "stop all lanes of the repository at this cost in one night, noon to noon",
			func(c *Config, _ string) Value { return &c.Budget }},
		{"prices.*.input", InFiles, "what a million input tokens of a model, or of an agent, cost where the CLI does not say",
			func(c *Config, name string) Value { return rate{&entry(c.Prices, name).Input} }},
		{"prices.*.output", InFiles, "the same for output",
			func(c *Config, name string) Value { return rate{&entry(c.Prices, name).Output} }},
		{"prices.*.cache_read", InFiles, "the same for tokens read from the cache; by default as input",
			func(c *Config, name string) Value { return rate{&entry(c.Prices, name).CacheRead} }},
		{"prices.*.cache_write", InFiles, "the same for tokens written to the cache; by default as input",
			func(c *Config, name string) Value { return rate{&entry(c.Prices, name).CacheWrite} }},
		{"allow_overage", Personal, "go on when a subscription starts to bill extra",
			func(c *Config, _ string) Value { return toggle{to: &c.AllowOverage} }},
		{"sandbox.enabled", Personal, "as --sandbox",
			func(c *Config, _ string) Value { return toggle{to: &c.Sandbox.Enabled} }},
		{"sandbox.allow_write", Personal, "more folders that may be written",
			func(c *Config, _ string) Value { return checked{&c.Sandbox.AllowWrite, absolute} }},
		{"worktrees.dir", Personal, "where worktrees are made; by default under the XDG state folder",
			func(c *Config, _ string) Value { return phrase{&c.WorktreeDir, "PATH", absolute} }},
		{"agents.*.command", Personal, "the program to run for this agent",
			func(c *Config, name string) Value { return phrase{&entry(c.Agents, name).Command, "PATH", underHome} }},
		{"agents.*.args", Personal, "more arguments; permission flags here replace Nightlane's",
			func(c *Config, name string) Value { return &entry(c.Agents, name).Args }},
		{"agents.*.format", Personal, "what a command of your own prints: text (the default), acp, or the name of an agent whose output it has",
			func(c *Config, name string) Value { return phrase{&entry(c.Agents, name).Format, "FORMAT", lower} }},
		{"theme", Personal, "the workstation's colours",
			func(c *Config, _ string) Value { return phrase{&c.Theme, "NAME", lower} }},
		{"glyphs", Personal, "borders and marks; auto is ascii outside a UTF-8 locale",
			func(c *Config, _ string) Value { return oneOf(&c.Glyphs, "auto", "unicode", "ascii") }},
		{"alert", Personal, "how the workstation tells of something new that needs you",
			func(c *Config, _ string) Value { return oneOf(&c.Alert, "bell", "desktop", "off") }},
		{"mouse", Personal, "take clicks and the wheel in the workstation",
			func(c *Config, _ string) Value { return toggle{to: &c.Mouse} }},
		{"keys.*", Personal, "the keys of one action of the workstation",
			func(c *Config, name string) Value { return entry(c.Keys, name) }},
	}
}

func entry[T Agent | List | Cast | Document | Price](in map[string]*T, name string) *T {
	if in[name] == nil {
		in[name] = new(T)
	}
	return in[name]
}

// Nearest returns the one of names that is most like word.
func Nearest(word string, names []string) string {
	best, least := "", int(^uint(0)>>1)
	for _, name := range names {
		distance := levenshtein.ComputeDistance(word, name)
		if len(word) > 3 && strings.Contains(name, word) {
			distance = min(distance, 2)
		}
		if distance < least {
			best, least = name, distance
		}
	}
	return best
}
