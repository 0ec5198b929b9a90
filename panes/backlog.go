package panes

import (
	"fmt"

	"github.com/nightlane/nightlane/runner/crew"
	"github.com/nightlane/nightlane/runner/status"
	"github.com/nightlane/nightlane/themes"
)

// Backlog shows the crew's status, the open proposals, then the backlog items.
type Backlog struct {
	crew.Status
	Proposals []status.Proposal
	// Problem is the error from reading the backlog, if any.
	Problem string
	// Selected indexes Proposals followed by Items.
	Selected int
}

// RowCount returns the number of selectable rows.
func (b Backlog) RowCount() int { return len(b.Proposals) + len(b.Items) }

// Draw returns the page of rows that contains the selection, then the reason for the selected item's status.
func (b Backlog) Draw(t *themes.Theme, size Size) []string {
	lines := b.drawHeading(t, size.Width)
	reason := b.drawReason(t, size)
	pageHeight := max(size.Height-len(lines)-len(reason), 1)
	first := PageStart(b.Selected, b.RowCount(), pageHeight)
	for i := first; i < min(first+pageHeight, b.RowCount()); i++ {
		gutter, rowStyle := styleSelection(t, i == b.Selected)
		lines = append(lines, append(cell{gutter}, b.rowCell(t, i)...).draw(size.Width, rowStyle))
	}
	return firstLines(append(lines, reason...), size.Height)
}

func (b Backlog) drawHeading(t *themes.Theme, width int) []string {
	heading := t.Muted.Render("The crew is not running.")
	if b.PID != 0 {
		heading = t.Info.Render("The crew is running") + t.Muted.Render(": "+sanitizeLine(b.Activity))
	}
	lines := []string{fitWidth(heading, width), ""}
	if b.Problem != "" {
		return append(lines, wrapWithPrefix("", b.Problem, t.Error, width)...)
	}
	if b.RowCount() == 0 {
		const message = "The backlog is empty. Add checkbox items to .nightlane/crew.md, or ask an agent to propose some."
		return append(lines, wrapWithPrefix("", message, t.Text, width)...)
	}
	return lines
}

// drawReason returns exactly three lines, or none if no item is selected or the pane is too short.
func (b Backlog) drawReason(t *themes.Theme, size Size) []string {
	index := b.Selected - len(b.Proposals)
	if index < 0 || index >= len(b.Items) || size.Height <= 8 {
		return nil
	}
	lines := make([]string, 3)
	copy(lines[1:], wrapWithPrefix("  ", sanitizeLine(b.Items[index].Reason), t.Muted, size.Width))
	return lines
}

func (b Backlog) rowCell(t *themes.Theme, row int) cell {
	if row < len(b.Proposals) {
		return cell{newSpan(" ?  proposal  ", t.Warning), newSpan(sanitizeLine(b.Proposals[row].Summary()), t.Text)}
	}
	item := b.Items[row-len(b.Proposals)]
	checkbox := "[ ] "
	if item.Checked {
		checkbox = "[x] "
	}
	style := t.Muted
	switch item.Status {
	case crew.StatusWorking:
		style = t.Info
	case crew.StatusDone, crew.StatusLanded:
		style = t.Success
	case crew.StatusAsking, crew.StatusBlocked:
		style = t.Warning
	case crew.StatusStuck:
		style = t.Error
	case crew.StatusReady, crew.StatusWaiting:
	}
	c := cell{
		newSpan(checkbox, t.Muted),
		newSpan(fmt.Sprintf("%-10s", item.Status), style),
		newSpan(sanitizeLine(item.Title), t.Text),
	}
	if item.Lane != nil {
		c = append(c, newSpan("  "+sanitizeLine(item.Lane.ID), t.Muted))
	}
	return c
}
