package panes

import (
	"cmp"
	"slices"

	"github.com/nightlane/nightlane/runner/status"
	"github.com/nightlane/nightlane/themes"
)

// Inbox shows the items that wait for the user, then the instructions and notices of the selected lane.
type Inbox struct {
	Items    []status.Item
	Selected int
	// Focused highlights the selected item.
	Focused bool
	Lane    *LaneRow
	// Since is an optional heading from [FormatActivitySince].
	Since string
}

const inboxItemHeight = 2

// drawHeading returns nil if there is no heading, or if it would leave no space for an item.
func (p Inbox) drawHeading(t *themes.Theme, size Size) []string {
	lines := append(wrapWithPrefix("", p.Since, t.Strong, size.Width), "")
	if p.Since == "" || len(lines)+inboxItemHeight > size.Height {
		return nil
	}
	return lines
}

func (p Inbox) headingHeight(size Size) int { return len(p.drawHeading(&themes.Theme{}, size)) }

// VisibleItems returns the items that are on the screen.
func (p Inbox) VisibleItems(size Size) []status.Item {
	first, end := p.visibleRange(size)
	return p.Items[first:end]
}

// visibleRange returns the index range of the page that contains the selection.
func (p Inbox) visibleRange(size Size) (first, end int) {
	count := max((size.Height-p.headingHeight(size))/inboxItemHeight, 1)
	first = PageStart(p.Selected, len(p.Items), count)
	return first, min(first+count, len(p.Items))
}

// IndexAt returns the index of the item on line y, or len(p.Items) if that line has no item.
func (p Inbox) IndexAt(size Size, y int) int {
	y -= p.headingHeight(size)
	first, end := p.visibleRange(size)
	if index := first + y/inboxItemHeight; y >= 0 && index < end {
		return index
	}
	return len(p.Items)
}

// Height returns the number of lines that Draw would fill in size.
func (p Inbox) Height(size Size) int {
	itemsHeight := max(len(p.Items)*inboxItemHeight, 1)
	return min(p.headingHeight(size)+itemsHeight+len(p.drawLaneMessages(&themes.Theme{}, size)), size.Height)
}

// Draw returns the visible lines.
func (p Inbox) Draw(t *themes.Theme, size Size) []string {
	const emptyMessage = "Nothing needs you."
	first, end := p.visibleRange(size)
	var lines []string
	for i := first; i < end; i++ {
		lines = append(lines, drawInboxItem(t, p.Items[i], p.Focused && i == p.Selected, size.Width)...)
	}
	messages := p.drawLaneMessages(t, size)
	if len(lines) == 0 {
		if len(messages) == 0 && p.Since == "" {
			return Placeholder(t, emptyMessage, size)
		}
		lines = []string{t.Muted.Render("  " + emptyMessage)}
	}
	return firstLines(slices.Concat(p.drawHeading(t, size), lines, messages), size.Height)
}

func drawInboxItem(t *themes.Theme, item status.Item, selected bool, width int) []string {
	gutter, rowStyle := styleSelection(t, selected)
	itemStatus := formatItemStatus(item)
	laneID := truncate(sanitizeLine(item.Lane), max(width-8-len(itemStatus), 10))
	return []string{
		cell{gutter, itemIcon(t, item.Kind), newSpan(sanitizeLine(item.Text), t.Text)}.draw(width, rowStyle),
		cell{gutter, newSpan("  "+JoinPhrases(laneID, itemStatus), t.Muted)}.draw(width, rowStyle),
	}
}

func itemIcon(t *themes.Theme, kind status.ItemKind) span {
	switch kind {
	case status.ItemStuck:
		return newSpan("! ", t.Error.Bold(true))
	case status.ItemReady:
		return newSpan("+ ", t.Success.Bold(true))
	default:
		return newSpan("? ", t.Warning.Bold(true))
	}
}

// formatItemStatus describes the effect of item on its lane.
func formatItemStatus(item status.Item) string {
	switch {
	case item.Kind == status.ItemDenial && item.Blocking:
		return "waiting for your decision"
	case !item.NeedsAnswer():
		return sanitizeLine(string(item.Kind))
	case item.Blocking:
		return "waiting for your answer"
	case item.Recommended != "":
		return "assumes option " + sanitizeLine(item.Recommended)
	}
	return "not blocking"
}

// drawLaneMessages lists the lane's instructions with their delivery status, then its notices, each newest first.
func (p Inbox) drawLaneMessages(t *themes.Theme, size Size) []string {
	var lines []string
	laneID := sanitizeLine(p.Lane.ID)
	if len(p.Lane.Instructions) > 0 {
		lines = append(lines, "", t.Strong.Render("Instructions")+t.Muted.Render(" for "+laneID))
	}
	for _, instruction := range slices.Backward(p.Lane.Instructions) {
		if len(lines) >= size.Height {
			break
		}
		delivery := t.Success.Render(instruction.DeliveryStatus())
		if instruction.ConfirmsAssumption {
			delivery = t.Muted.Render("matches the assumption")
		} else if instruction.DeliveredIteration == 0 {
			delivery = t.Warning.Render(instruction.DeliveryStatus())
		}
		lines = append(lines, justify("  "+sanitizeLine(cmp.Or(instruction.Answer, instruction.Text)), delivery, size.Width))
	}
	if len(p.Lane.Notices) > 0 {
		lines = append(lines, "", t.Strong.Render("Warnings")+t.Muted.Render(" for "+laneID))
	}
	for _, notice := range slices.Backward(p.Lane.Notices) {
		if len(lines) >= size.Height {
			break
		}
		lines = append(lines, wrapWithPrefix(t.Warning.Render("· "), sanitizeLine(notice.Text), t.Muted, size.Width)...)
	}
	return lines
}
