package tui

import (
	"context"
	"maps"

	"github.com/nightlane/nightlane/keymap"
	"github.com/nightlane/nightlane/runner"
	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/planner"
	"github.com/nightlane/nightlane/runner/status"
	"github.com/nightlane/nightlane/tui/backlog"
	"github.com/nightlane/nightlane/tui/control"
	"github.com/nightlane/nightlane/tui/inbox"
	"github.com/nightlane/nightlane/tui/lanelist"
	"github.com/nightlane/nightlane/tui/review"
	"github.com/nightlane/nightlane/tui/stream"
	"github.com/nightlane/nightlane/tui/ui"
	"github.com/nightlane/nightlane/tui/wizard"
)

// newModel creates the features, and connects each to the root model and the runner.
func newModel(ctx context.Context, r *runner.Runner, options Options, prefs preferences, budget config.Dollars) *model {
	keys := prefs.keys
	lanes := &lanelist.List{}
	focus := &ui.Focus{}
	m := &model{shell: newShell(prefs), banner: options.Banner}
	m.dispatcher = &dispatcher{keys: keys, notifier: m.shell, lanes: lanes, focus: focus, quitHelp: options.QuitHelp}

	requester := &lanelist.Requester{Ctx: ctx, Notifier: m, Finder: r, Lanes: lanes}
	controlConfig := control.Config{Ctx: ctx, Host: m, Keys: keys, Lanes: lanes, Requester: requester}
	lifecycle := &control.Lifecycle{Config: controlConfig, Runner: r}
	live := &stream.LiveTab{}
	m.stream = &stream.Controller{Ctx: ctx, Host: m, Keys: keys, Lanes: lanes, Focus: focus, Live: live}
	m.review = review.NewScreen(review.Config{
		Ctx: ctx, Host: m, Runner: r, Keys: keys, Lanes: lanes, Focus: focus,
		ShowTranscript: m.stream.ShowIteration,
	})
	m.lander = &review.Lander{Ctx: ctx, Host: m, Builder: review.RunnerDraftBuilder{Runner: r}, Keys: keys, Lanes: lanes, Picks: m.review}
	history := &control.History{Config: controlConfig, Runner: r, SelectedIteration: m.review.SelectedIteration}
	plans := planner.New(r)
	backlogController := &backlog.Controller{
		Ctx: ctx, Host: m, Crew: backlog.NewCrew(r), Planner: plans, Approver: r, Keys: keys, Lanes: lanes, Focus: focus,
		Proposals: func() []status.Proposal { return m.inbox.Proposals() },
	}
	m.inbox = inbox.New(inbox.Config{
		Ctx: ctx, Host: m, Runner: r, Keys: keys, Lanes: lanes, Focus: focus, Requester: requester,
		OpenReview:       m.review.Open,
		OpenProposal:     backlogController.OpenProposal,
		OfferHigherLimit: lifecycle.OfferHigherLimit,
	})
	m.wizard = &wizard.Wizard{
		Ctx: ctx, Host: m, Runner: r, Drafter: plans, Keys: keys, Lanes: lanes,
		Flags: options.Flags, Standalone: options.Wizard, At: options.At, After: options.After,
	}
	m.layout = layout{lanes: lanes, focus: focus, inbox: m.inbox, review: m.review}
	m.repository = &repository{
		ctx: ctx, runner: r, lanes: lanes, inbox: m.inbox,
		// The lanes are read while Bubble Tea sets up the terminal.
		watcher:       lanelist.NewWatcher(r.WatchLanes(ctx)),
		alerter:       newAlerter(prefs.alertMode),
		budget:        budget,
		initialLaneID: options.Select,
	}
	m.opensOnUnseenItems = options.Select == "" && !options.Wizard

	// The focus cycles through the tabs in this order.
	focus.SetTabs(
		&ui.Tab{Content: lanes, Scope: keymap.ScopeLanes, ShowAction: keymap.ShowLanes, Slot: ui.SlotTop},
		&ui.Tab{Content: live, Scope: keymap.ScopeLive, ShowAction: keymap.ShowLive, Slot: ui.SlotMain},
		&ui.Tab{Content: m.inbox, Scope: keymap.ScopeInbox, ShowAction: keymap.ShowInbox, Slot: ui.SlotInbox},
		&ui.Tab{Content: &stream.NotesTab{}, Scope: keymap.ScopeNotes, ShowAction: keymap.ShowNotes, Slot: ui.SlotSide},
		&ui.Tab{Content: stream.NewBriefTab(live), Scope: keymap.ScopeBrief, ShowAction: keymap.ShowBrief, Slot: ui.SlotMain},
		&ui.Tab{Content: stream.NewGatesTab(live), Scope: keymap.ScopeGates, ShowAction: keymap.ShowGates, Slot: ui.SlotMain},
		&ui.Tab{Content: &stream.AllOutputTab{Lanes: lanes}, Scope: keymap.ScopeAllOutput, ShowAction: keymap.ShowAllOutput, Slot: ui.SlotWide},
		&ui.Tab{Content: lanelist.TimelineTab{List: lanes}, Scope: keymap.ScopeTimeline, ShowAction: keymap.ShowTimeline, Slot: ui.SlotWide},
	)

	m.handlers = m.buildHandlers()
	for _, handlers := range []ui.Handlers{
		lifecycle.Handlers(), history.Handlers(), backlogController.Handlers(),
		m.stream.Handlers(), m.review.Handlers(), m.lander.Handlers(), m.inbox.Handlers(), m.wizard.Handlers(),
	} {
		maps.Copy(m.handlers, handlers)
	}
	return m
}
