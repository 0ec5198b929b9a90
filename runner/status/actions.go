package status

import (
	"slices"
	"strconv"
	"strings"

	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/policy"
	"github.com/nightlane/nightlane/runner/text"
	"github.com/nightlane/nightlane/runner/worktree"
)

// NextAction is a Nightlane command that the user can run for a lane.
type NextAction struct {
	// Command is the subcommand, such as "resume".
	Command string
	Args    []string
}

// String returns the command line.
func (a NextAction) String() string {
	words := []string{"nightlane", a.Command}
	for _, arg := range a.Args {
		if a.Command == "allow" {
			// A target is text from an agent, and the user pastes the command into a shell.
			arg = text.ShellQuote(arg)
		} else if strings.Contains(arg, " ") {
			arg = strconv.Quote(arg)
		}
		words = append(words, arg)
	}
	return strings.Join(words, " ")
}

// MarshalText encodes the action as its command line.
func (a NextAction) MarshalText() ([]byte, error) { return []byte(a.String()), nil }

// CheckResume returns why the lane cannot be resumed with overrides applied to its settings, or nil if it can.
// Invalid overrides are not a refusal: the resume itself reports them.
func (l Lane) CheckResume(overrides ...config.Override) *policy.ResumeRefusal {
	cfg := config.Config{Settings: l.Settings}
	_ = cfg.Apply(overrides)
	return policy.CanResume(&l.LaneState, policy.ResumeInput{Settings: &cfg.Settings, LedgerErr: l.LedgerErr})
}

// IsKillable reports whether a kill has a process to end or changes to shelve.
func (l Lane) IsKillable() bool { return !l.State.IsTerminal() }

// CountUncommitted returns the number of changed files in the lane's worktree, which a kill would shelve.
func (l Lane) CountUncommitted() int {
	repo, err := git.Discover(l.Checkout)
	if err != nil {
		return 0
	}
	return worktree.CountUncommitted(repo.CommonDir, l.Worktree, l.Artifacts)
}

// IsArchivable reports whether "archive --all" includes the lane: it has ended without a crash,
// has its own worktree, and has no open question that archiving would hide.
func (l Lane) IsArchivable() bool {
	return l.State.IsTerminal() && l.hasWorktreeToArchive() && len(l.OpenQuestions()) == 0
}

// ArchiveSkipReason returns why "archive --all" skips a lane that has no process. It is empty for any other lane.
func (l Lane) ArchiveSkipReason() string {
	switch {
	case l.State.IsActive() || !l.hasWorktreeToArchive() || l.IsArchivable():
		return ""
	case l.State == ledger.StateCrashed:
		return "the lane crashed"
	}
	return "the lane has an open question"
}

func (l Lane) hasWorktreeToArchive() bool {
	return l.LedgerErr == nil && !l.IsArchived() && !l.RunsInCheckout()
}

// ListNextActions returns the commands that currently apply to the lane, most urgent first.
// conflicts are the lane's predicted conflicts, and may be nil.
func (l Lane) ListNextActions(conflicts []PredictedConflict) (actions []NextAction) {
	items := l.listItems()
	for _, item := range items {
		if item.NeedsAnswer() {
			actions = append(actions, NextAction{Command: "answer", Args: []string{item.ID, "CHOICE"}})
		}
	}
	if !l.IsArchived() {
		actions = append(actions, l.ListDenialActions(l.ListDenials(ledger.DenialOpen))...)
	}
	if l.State == ledger.StatePaused {
		actions = append(actions, l.newAction("resume"))
	}
	if l.State.IsActive() || l.IsBlockedByDenial() || l.IsArchived() || l.LedgerErr != nil {
		return actions
	}

	stuck := slices.ContainsFunc(items, func(item Item) bool { return item.Kind == ItemStuck })
	if stuck && len(l.Iterations) > 0 {
		actions = append(actions, l.newAction("logs"))
	}
	if resume, applies := l.findResumeAction(); applies {
		actions = append(actions, resume)
	} else if stuck {
		actions = append(actions, l.newAction("steer", "what else to do"))
	}

	conflictsWithBase := slices.ContainsFunc(conflicts, func(conflict PredictedConflict) bool { return conflict.With == l.BaseBranch })
	hasWorkToLand := l.UnlandedCount() > 0 && !l.RunsInCheckout()
	switch {
	case hasWorkToLand && conflictsWithBase:
		actions = append(actions, l.newAction("land", "--resolve", "agent"))
	case hasWorkToLand:
		actions = append(actions, l.newAction("land"))
	case !slices.ContainsFunc(items, func(item Item) bool { return item.Kind != ItemDenial }) && l.IsArchivable():
		actions = append(actions, l.newAction("archive"))
	}
	return actions
}

// findResumeAction returns the resume command for an ended lane, with a higher limit if the lane has reached one.
func (l Lane) findResumeAction() (action NextAction, applies bool) {
	// The goal was met and the work has landed, so only a new instruction leaves something to do.
	if l.IsFullyLanded() && !l.HasUndeliveredInstructions() {
		return action, false
	}
	refusal := l.CheckResume()
	if refusal != nil && refusal.Kind != policy.RefusalLimitReached {
		return action, false
	}
	limit := l.LimitReached()
	if refusal != nil || limit != "" && limit == l.Reason {
		key := limit.LimitKey()
		return l.newAction("resume", "--"+key.Flag(), key.DoubledValue(l.Settings)), true
	}
	return l.newAction("resume"), true
}

func (l Lane) newAction(command string, args ...string) NextAction {
	return NextAction{Command: command, Args: append([]string{strconv.Itoa(l.Number())}, args...)}
}
