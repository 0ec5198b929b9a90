package review

import (
	"context"

	tea "charm.land/bubbletea/v2"

	"github.com/nightlane/nightlane/keymap"
	"github.com/nightlane/nightlane/panes"
	"github.com/nightlane/nightlane/runner/status"
	"github.com/nightlane/nightlane/tui/diffview"
	"github.com/nightlane/nightlane/tui/ui"
)

// minSplitWidth is the pane width from which a diff is drawn side by side by default.
const minSplitWidth = 110

// diffContent shows the diff of the iteration at the cursor.
type diffContent struct {
	ctx       context.Context
	source    diffview.Source
	selection selection
	reader    diffview.Reader
	// splitInverted is true if the user chose the layout that is not the default for the width.
	splitInverted bool
}

func (d *diffContent) toggleSplit() { d.splitInverted = !d.splitInverted }

func (d *diffContent) Load(c ui.Context) tea.Cmd {
	isWide := c.Size.Width >= minSplitWidth
	d.reader.View.Split = isWide != d.splitInverted
	if row := d.selection.cursorRow(c.Lane); row != nil {
		return d.reader.Load(d.ctx, d.source, status.IterationRange(row))
	}
	return nil
}

func (d *diffContent) Move(c ui.Context, motion panes.Motion) { d.reader.Move(c.Theme, motion, c.Size) }

func (d *diffContent) ScrollLine(c ui.Context, motion panes.Motion) { d.Move(c, motion) }

func (d *diffContent) Draw(c ui.Context) (lines []string, borderStatus string) {
	if d.selection.cursorRow(c.Lane) == nil || !d.reader.IsReady() {
		return nil, ""
	}
	return d.reader.Draw(c.Theme, c.Size, c.Keys.Hint(keymap.NextFile, "next"))
}
