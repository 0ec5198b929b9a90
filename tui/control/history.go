package control

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/nightlane/nightlane/keymap"
	"github.com/nightlane/nightlane/panes"
	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/landing"
	"github.com/nightlane/nightlane/runner/status"
	"github.com/nightlane/nightlane/tui/async"
	"github.com/nightlane/nightlane/tui/forms"
	"github.com/nightlane/nightlane/tui/lanelist"
	"github.com/nightlane/nightlane/tui/ui"
)

// HistoryRunner is the part of the runner that [History] uses.
type HistoryRunner interface {
	Archive(ctx context.Context, id string) error
	Restore(id, path string) error
	KillAndRewind(ctx context.Context, id string, iteration int) (message string, err error)
	Fork(id string, iteration int, instruction string, overrides []config.Override) (status.Lane, error)
	FindLastLanding() (record landing.Record, found bool, err error)
	LandedSubjects(record landing.Record) []string
	UndoIfLast(record landing.Record) (message string, err error)
}

// History implements the actions that archive, restore, rewind and fork lanes, and that undo a landing.
type History struct {
	Config
	Runner HistoryRunner
	// SelectedIteration returns the iteration at the review's cursor, or 0.
	SelectedIteration func() int
}

// Handlers returns the handlers of those actions.
func (h *History) Handlers() ui.Handlers {
	return ui.Handlers{
		keymap.Archive: {Run: h.archiveLanes, DisabledReason: h.checkArchive},
		keymap.Restore: {Run: h.restoreLane, DisabledReason: h.checkRestore},
		keymap.Rewind:  {Run: h.rewindLane, DisabledReason: h.checkIteration},
		keymap.Fork:    {Run: h.forkLane, DisabledReason: h.checkIteration},
		keymap.Undo:    {Run: h.undoLanding},
	}
}

func (h *History) listArchivableLanes() (lanes []status.Lane) {
	rows := h.Lanes.Rows()
	for i := range rows {
		if rows[i].IsArchivable() && rows[i].Pending == "" {
			lanes = append(lanes, rows[i].Lane)
		}
	}
	return lanes
}

func (h *History) checkArchive() string {
	if len(h.listArchivableLanes()) == 0 {
		return "No finished lane is left to archive"
	}
	return ""
}

func (h *History) archiveLanes() tea.Cmd {
	lanes := h.listArchivableLanes()
	restoreKey := cmp.Or(h.Keys.Key(keymap.Restore), "nightlane restore")
	return h.Host.Confirm(forms.NewArchive(lanes, restoreKey), func() tea.Cmd {
		return tea.Sequence(h.Requester.SendToEach(lanes, "archiving", "Archived", h.Runner.Archive)...)
	})
}

func (h *History) checkRestore() string {
	lane := h.Lanes.Selected()
	if !lane.IsArchived() {
		return lane.ID + " is not archived"
	}
	return checkNoRequest(lane)
}

func (h *History) restoreLane() tea.Cmd {
	restore := func(_ context.Context, id string) error { return h.Runner.Restore(id, "") }
	return h.Requester.SendOperation(h.Lanes.Selected().Lane, "restoring", "is restored", restore)
}

func (h *History) checkIteration() string {
	if h.SelectedIteration() == 0 {
		return "This lane has no iteration to rewind to or fork from"
	}
	return checkAvailable(h.Lanes.Selected())
}

func (h *History) rewindLane() tea.Cmd {
	lane := h.Lanes.Selected().Lane
	iteration := h.SelectedIteration()
	rewind := func(ctx context.Context) (string, error) { return h.Runner.KillAndRewind(ctx, lane.ID, iteration) }
	return h.Host.Confirm(forms.NewRewind(lane, iteration), func() tea.Cmd {
		return h.Requester.Send(lanelist.Request{Lane: lane, Activity: "rewinding", Run: rewind})
	})
}

func (h *History) forkLane() tea.Cmd {
	var instruction string
	lane := h.Lanes.Selected().Lane
	iteration := h.SelectedIteration()
	fork := func(context.Context) (string, error) {
		forked, err := h.Runner.Fork(lane.ID, iteration, strings.TrimSpace(instruction), nil)
		return fmt.Sprintf("%s forked from iteration %d of %s", forked.ID, iteration, lane.ID), err
	}
	return h.Host.OpenForm(forms.NewFork(lane, iteration, &instruction), func() tea.Cmd {
		return h.Requester.Send(lanelist.Request{Lane: lane, Activity: "forking", Run: fork})
	})
}

// undoLanding reads the last landing, and asks for confirmation before it undoes that landing.
func (h *History) undoLanding() tea.Cmd {
	lane := h.Lanes.Selected().Lane
	return func() tea.Msg {
		record, found, err := h.Runner.FindLastLanding()
		if err != nil {
			return async.Msg(func() tea.Cmd { return h.Host.ShowNotice(panes.NoticeError, err.Error()) })
		}
		if !found {
			return async.Msg(func() tea.Cmd { return h.Host.ShowNotice(panes.NoticeWarning, "There is no landing to undo") })
		}
		subjects := h.Runner.LandedSubjects(record)
		undo := func(context.Context) (string, error) { return h.Runner.UndoIfLast(record) }
		return async.Msg(func() tea.Cmd {
			if h.Host.TopModal() != nil {
				// The user opened a modal during the read.
				return nil
			}
			return h.Host.Confirm(forms.NewUndo(record, subjects), func() tea.Cmd {
				request := lanelist.Request{Lane: lane, Activity: "undoing", Run: undo}
				return tea.Sequence(h.Requester.Send(request), h.Host.ReloadHead())
			})
		})
	}
}
