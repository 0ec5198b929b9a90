package panes

import (
	"slices"

	"github.com/nightlane/nightlane/themes"
)

// Header is the top line: the repository, the lanes' states, their cost, and the number of pending inbox items.
type Header struct {
	Repository, Head string
	// Banner is shown at every width.
	Banner  string
	Summary Summary
}

// Draw returns the line. As width decreases, it drops the head, the program name,
// the states, the repository and the cost, in that order.
func (h Header) Draw(t *themes.Theme, width int) string {
	var banner, pending string
	if h.Banner != "" {
		banner = t.Selected.Inherit(t.Warning).Padding(0, 1).Render(sanitizeLine(h.Banner))
	}
	if h.Summary.PendingCount > 0 {
		pending = t.Caution.Render(h.Summary.formatPending())
	}
	name := t.Badge.Render("nightlane")
	repository := t.Strong.Render(sanitizeLine(h.Repository))
	head := t.Muted.Render(sanitizeLine(h.Head))
	cost := h.Summary.drawCost(t)
	full := joinNonEmpty("   ", h.Summary.drawStateCounts(t), cost, pending)
	compact := joinNonEmpty("  ", cost, pending)
	var left, right string
	for _, layout := range []struct{ left, right string }{
		{left: joinNonEmpty(" ", name, banner, repository, head), right: full},
		{left: joinNonEmpty(" ", name, banner, repository), right: full},
		{left: joinNonEmpty(" ", banner, repository), right: full},
		{left: joinNonEmpty(" ", banner, repository), right: compact},
		{left: banner, right: compact},
		{left: banner, right: pending},
	} {
		left, right = " "+layout.left, layout.right+" "
		if stringWidth(left+right)+2 <= width {
			break
		}
	}
	if stringWidth(banner+right)+4 > width {
		right = ""
	}
	return justify(left, right, width)
}

// Title returns the terminal's window title. The pending count comes first, because terminals truncate the end.
func (h Header) Title() string {
	phrases := slices.Concat([]string{h.Summary.formatPending()}, h.Summary.FormatStateCounts(), []string{h.Summary.formatCost()})
	return joinNonEmpty(": ", "nightlane "+sanitizeLine(h.Repository), JoinPhrases(phrases...))
}
