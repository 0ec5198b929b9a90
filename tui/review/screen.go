// Package review implements the screen on which a lane's commits are read and picked, and the dialog that lands them.
package review

import (
	"context"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/nightlane/nightlane/keymap"
	"github.com/nightlane/nightlane/panes"
	"github.com/nightlane/nightlane/tui/diffview"
	"github.com/nightlane/nightlane/tui/lanelist"
	"github.com/nightlane/nightlane/tui/ui"
)

// Host is the part of the root model that a [Screen] uses.
type Host interface {
	ui.Notifier
	// CheckoutHead describes the HEAD of the user's checkout. Predictions restart when it changes.
	CheckoutHead() string
}

// Runner is the part of the runner that a [Screen] uses.
type Runner interface {
	diffview.Source
	Predictor
}

// Config contains the dependencies of a [Screen].
type Config struct {
	Ctx    context.Context
	Host   Host
	Runner Runner
	Keys   keymap.Map
	Lanes  *lanelist.List
	Focus  *ui.Focus
	// ShowTranscript shows the selected lane's stream at an iteration.
	ShowTranscript func(iteration int)
}

// Screen replaces the panes of the main screen while one of its tabs has the focus.
type Screen struct {
	Config
	selection selection
	list      *listContent
	diff      *diffContent
	race      *raceContent

	listTab, detailTab, diffTab, raceTab *ui.Tab
	// comparing is true if the lanes of a race replace the detail and diff tabs.
	comparing bool
	// returnTab is the tab from which the user opened a transcript, or nil. returnZoomed is its zoom state.
	returnTab    *ui.Tab
	returnZoomed bool
}

// NewScreen returns a closed review screen.
func NewScreen(cfg Config) *Screen {
	s := &Screen{Config: cfg, selection: newSelection(), comparing: true}
	s.list = &listContent{lanes: cfg.Lanes, selection: s.selection}
	s.diff = &diffContent{ctx: cfg.Ctx, source: cfg.Runner, selection: s.selection}
	s.race = &raceContent{ctx: cfg.Ctx, source: cfg.Runner, lanes: cfg.Lanes}
	newTab := func(content ui.Content) *ui.Tab {
		return &ui.Tab{Content: content, Scope: keymap.ScopeReview, ShowAction: keymap.ShowReview, Slot: ui.SlotReview}
	}
	s.listTab = newTab(s.list)
	s.detailTab = newTab(&detailContent{list: s.list})
	s.diffTab = newTab(s.diff)
	s.raceTab = newTab(s.race)
	return s
}

// IsOpen reports whether one of the review's tabs has the focus.
func (s *Screen) IsOpen() bool { return s.Focus.Current().Slot == ui.SlotReview }

// Open shows the review of the selected lane.
func (s *Screen) Open() {
	s.returnTab = nil
	s.focusList()
}

func (s *Screen) focusList() {
	s.Focus.Zoomed = false
	s.Focus.Set(s.listTab)
}

func (s *Screen) close() {
	s.returnTab = nil
	s.Focus.Zoomed = false
	s.Focus.SetScope(keymap.ScopeLanes)
}

// SelectedIteration returns the number of the iteration at the cursor, or 0 if the selected lane has nothing to review.
func (s *Screen) SelectedIteration() int {
	if row := s.selection.cursorRow(s.Lanes.Selected()); row != nil {
		return row.N
	}
	return 0
}

// PickNames returns the unlanded picks of all lanes as LANE:N, in landing order.
func (s *Screen) PickNames() []string { return s.selection.listPickNames(s.Lanes.Rows()) }

// ClearPicks unpicks every commit.
func (s *Screen) ClearPicks() { clear(s.selection.picks) }

func (s *Screen) isRace() bool { return len(s.race.listCompetitors(s.Lanes.Selected())) > 1 }

func (s *Screen) showsRace() bool { return s.comparing && s.isRace() }

// Tabs returns the tabs in cycling order. The list is first, and the diff or the race is last.
func (s *Screen) Tabs() []*ui.Tab {
	if s.showsRace() {
		return []*ui.Tab{s.listTab, s.raceTab}
	}
	return []*ui.Tab{s.listTab, s.detailTab, s.diffTab}
}

// changesTab returns the tab that shows diffs.
func (s *Screen) changesTab() *ui.Tab {
	if s.showsRace() {
		return s.raceTab
	}
	return s.diffTab
}

// Sync loads the data that the tabs share, or stops the prediction if the review is closed.
// It must be called after every message.
func (s *Screen) Sync() tea.Cmd {
	lane := s.Lanes.Selected()
	if lane == nil || !s.IsOpen() {
		s.list.prediction.stop()
		return nil
	}
	if !slices.Contains(s.Tabs(), s.Focus.Current()) {
		s.Focus.Set(s.changesTab())
	}
	return tea.Batch(s.list.history.load(lane), s.loadPrediction(lane))
}

// loadPrediction restarts the prediction if the lane, the picks or the target has changed.
func (s *Screen) loadPrediction(lane *panes.LaneRow) tea.Cmd {
	key := predictionKey{
		laneID:         lane.ID,
		head:           lane.Head,
		refsVersion:    lane.RefsVersion,
		checkoutHead:   s.Host.CheckoutHead(),
		pickNames:      strings.Join(s.PickNames(), " "),
		iterationCount: len(lane.Iterations),
		landedCount:    len(lane.LandedIterations),
	}
	if key == s.list.prediction.key {
		return nil
	}
	return s.list.prediction.start(s.Ctx, s.Runner, key, predictionRequest{
		lane:         lane.Lane,
		picks:        s.selection.unlandedPicks(lane),
		otherCommits: s.selection.listOtherPickedCommits(s.Lanes.Rows(), lane.ID),
	})
}
