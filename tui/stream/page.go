package stream

import (
	tea "charm.land/bubbletea/v2"

	"github.com/nightlane/nightlane/keymap"
	"github.com/nightlane/nightlane/panes"
	"github.com/nightlane/nightlane/runner/status"
	"github.com/nightlane/nightlane/tui/async"
	"github.com/nightlane/nightlane/tui/ui"
)

// PageTab shows a file of the iteration at the cursor of a [LiveTab].
type PageTab struct {
	live          *LiveTab
	readPage      func(lane *status.Lane, iteration int) panes.Page
	emptyMessage  string
	initialScroll panes.Scroll

	loader async.Loader[pageKey]
	// loaded identifies page.
	loaded iterationRef
	page   panes.Page
	scroll panes.Scroll
}

type iterationRef struct {
	lane status.LaneRef
	n    int
}

type pageKey struct {
	iteration   iterationRef
	seq         int
	gateLogSize int64
	// hasOutput triggers one more load, because the brief is written between the start event and the agent's first line.
	hasOutput bool
}

// NewBriefTab returns a tab that shows the brief of the iteration at the cursor of live.
func NewBriefTab(live *LiveTab) *PageTab {
	return &PageTab{
		live:          live,
		emptyMessage:  "No brief yet. Each iteration starts with one.",
		initialScroll: panes.Scroll{Pinned: true},
		readPage: func(lane *status.Lane, iteration int) (page panes.Page) {
			page.Add(lane.ReadBrief(iteration))
			return page
		},
	}
}

// NewGatesTab returns a tab that shows the gate output of the iteration at the cursor of live.
func NewGatesTab(live *LiveTab) *PageTab {
	return &PageTab{
		live:         live,
		emptyMessage: "No gate has run in this iteration.",
		readPage: func(lane *status.Lane, iteration int) (page panes.Page) {
			for _, run := range lane.ListGateRuns(iteration) {
				page.AddRun(run, lane.ReadLog(run))
			}
			return page
		},
	}
}

// Load implements [ui.Content].
func (p *PageTab) Load(c ui.Context) tea.Cmd {
	key := pageKey{
		iteration:   iterationRef{lane: c.Lane.Ref, n: p.live.currentIteration(c.Lane)},
		seq:         c.Lane.Seq,
		gateLogSize: c.Lane.GateLogSize,
		hasOutput:   c.Lane.TranscriptVersion > 0,
	}
	lane := c.Lane.Lane
	return p.loader.Start(key, func() func() {
		page := p.readPage(&lane, key.iteration.n)
		return func() {
			if p.loaded != key.iteration {
				p.loaded = key.iteration
				p.scroll = p.initialScroll
			}
			p.page = page
		}
	})
}

// Move implements [ui.Content].
func (p *PageTab) Move(c ui.Context, motion panes.Motion) {
	p.scroll = p.scroll.Move(motion, p.page.Blocks(c.Theme, c.Size.Width), c.Size.Height)
}

// ScrollLine implements [ui.LineScrollable].
func (p *PageTab) ScrollLine(c ui.Context, motion panes.Motion) { p.Move(c, motion) }

// Draw implements [ui.Content].
func (p *PageTab) Draw(c ui.Context) (lines []string, borderStatus string) {
	if p.loaded.lane != c.Lane.Ref {
		return nil, ""
	}
	borderStatus = "before the first iteration"
	if p.loaded.n > 0 {
		borderStatus = panes.JoinPhrases(
			formatIterationPosition(c.Lane, p.loaded.n),
			c.Keys.Hint(keymap.PreviousIteration, "earlier"),
			c.Keys.Hint(keymap.NextIteration, "later"),
		)
	}
	if p.page.IsEmpty() {
		return panes.Placeholder(c.Theme, p.emptyMessage, c.Size), borderStatus
	}
	return p.scroll.Window(p.page.Blocks(c.Theme, c.Size.Width), c.Size.Height), borderStatus
}

// TextReader implements [ui.Copyable].
func (p *PageTab) TextReader(*panes.LaneRow) func() string { return p.page.String }
