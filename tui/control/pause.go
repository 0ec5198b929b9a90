package control

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/nightlane/nightlane/keymap"
	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/policy"
	"github.com/nightlane/nightlane/runner/status"
	"github.com/nightlane/nightlane/tui/forms"
	"github.com/nightlane/nightlane/tui/lanelist"
)

// isPausable reports whether the pause key pauses lane. Otherwise the key resumes it.
func isPausable(lane *status.Lane) bool {
	refusal := lane.CheckResume()
	return refusal != nil && refusal.Kind == policy.RefusalAlreadyActive
}

func (l *Lifecycle) pauseLabel() string {
	if isPausable(&l.Lanes.Selected().Lane) {
		return "pause"
	}
	return "resume"
}

func (l *Lifecycle) checkPause() string {
	lane := l.Lanes.Selected()
	refusal := lane.CheckResume()
	if refusal == nil {
		return checkNoRequest(lane)
	}
	switch refusal.Kind {
	case policy.RefusalAlreadyActive, policy.RefusalLimitReached:
		// The key pauses the lane, or offers to raise its limit.
		return checkNoRequest(lane)
	case policy.RefusalUnreadableLedger:
		return checkLedger(lane)
	case policy.RefusalAwaitingAnswer:
		return fmt.Sprintf("%s is waiting for your answer; answer with %s", lane.ID, cmp.Or(l.Keys.Key(keymap.Answer), "nightlane answer"))
	case policy.RefusalDone:
		return checkActive(lane, keymap.Pause)
	default:
		return refusal.Message()
	}
}

func (l *Lifecycle) togglePause() tea.Cmd {
	lane := l.Lanes.Selected().Lane
	if isPausable(&lane) {
		hint := cmp.Or(l.Keys.Hint(keymap.Pause, "resumes it"), "the same command resumes it")
		return l.Requester.SendOperation(lane, "pausing", "is paused; "+hint, l.Runner.Pause)
	}
	if cmd, opened := l.OfferHigherLimit(); opened {
		return cmd
	}
	return l.Requester.SendOperation(lane, "resuming", "resumed", l.newResumeOperation())
}

// OfferHigherLimit opens a form that raises a limit of the selected lane and resumes the lane.
// It returns false unless a limit is what prevents the lane from resuming.
func (l *Lifecycle) OfferHigherLimit() (cmd tea.Cmd, opened bool) {
	lane := l.Lanes.Selected().Lane
	refusal := lane.CheckResume()
	if refusal == nil || refusal.Kind != policy.RefusalLimitReached || l.checkPause() != "" {
		return nil, false
	}
	var input string
	return l.Host.OpenForm(forms.NewRaiseLimit(lane, refusal.Limit, refusal.SuggestedValue, &input), func() tea.Cmd {
		value := cmp.Or(strings.TrimSpace(input), refusal.SuggestedValue)
		outcome := fmt.Sprintf("resumed with --%s %s", refusal.Limit.Flag(), value)
		override := config.Override{Key: refusal.Limit.Name, Values: []string{value}}
		return l.Requester.SendOperation(lane, "resuming", outcome, l.newResumeOperation(override))
	}), true
}

func (l *Lifecycle) newResumeOperation(overrides ...config.Override) lanelist.Operation {
	return func(ctx context.Context, id string) error { return l.Runner.Resume(ctx, id, overrides) }
}

// listActiveLanes divides the lanes that have a process into those that can be paused and those that are paused.
func (l *Lifecycle) listActiveLanes() (pausable, paused []status.Lane) {
	rows := l.Lanes.Rows()
	for i := range rows {
		switch lane := &rows[i].Lane; {
		case lane.State == ledger.StatePaused:
			paused = append(paused, *lane)
		case lane.State.IsActive():
			pausable = append(pausable, *lane)
		}
	}
	return pausable, paused
}

func (l *Lifecycle) checkPauseAll() string {
	if pausable, paused := l.listActiveLanes(); len(pausable)+len(paused) == 0 {
		return "No lane is running or paused"
	}
	return ""
}

// togglePauseAll pauses every lane that can be paused. If there is none, it resumes the paused lanes.
func (l *Lifecycle) togglePauseAll() tea.Cmd {
	pausable, paused := l.listActiveLanes()
	if len(pausable) > 0 {
		return tea.Batch(l.Requester.SendToEach(pausable, "pausing", "Paused", l.Runner.Pause)...)
	}
	return tea.Batch(l.Requester.SendToEach(paused, "resuming", "Resumed", l.newResumeOperation())...)
}
