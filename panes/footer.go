package panes

import (
	"charm.land/lipgloss/v2"

	"github.com/nightlane/nightlane/themes"
)

// Hint is a key and the label of its action.
type Hint struct {
	Key, Label string
	// Disabled dims the hint. It stays in the footer, so that the other hints do not move.
	Disabled bool
}

func (h Hint) width() int { return stringWidth(h.Key + " " + h.Label) }

func (h Hint) draw(t *themes.Theme) string {
	if h.Disabled {
		return renderInline(h.Key+" "+h.Label, &t.Faint, &t.Text)
	}
	return renderInline(h.Key, &t.Key, &t.Text) + " " + renderInline(h.Label, &t.Muted, &t.Text)
}

const hintGap = 2

func drawHints(t *themes.Theme, hints []Hint) string {
	parts := make([]string, len(hints))
	for i, hint := range hints {
		parts[i] = hint.draw(t)
	}
	return joinNonEmpty(spaces(hintGap), parts...)
}

// NoticeLevel is the severity of a [Notice].
type NoticeLevel int

// The notice levels.
const (
	NoticeSuccess NoticeLevel = iota
	NoticeWarning
	NoticeError
)

func (l NoticeLevel) style(t *themes.Theme) lipgloss.Style {
	switch l {
	case NoticeWarning:
		return t.Warning
	case NoticeError:
		return t.Error
	default:
		return t.Success
	}
}

// Notice is a message that reports the result of a user action.
type Notice struct {
	Text  string
	Level NoticeLevel
}

// Footer is the bottom of the screen.
type Footer struct {
	// Hints are shown while they fit. Pinned hints are always shown, at the right edge.
	Hints, Pinned []Hint
	// Notice replaces Hints if it fits on their line, and is shown above them otherwise.
	Notice Notice
}

const maxNoticeLines = 4

// visibleHints returns the hints that fit beside the pinned ones, and the width that is available for them.
func (f Footer) visibleHints(t *themes.Theme, width int) (hints []Hint, available int) {
	available = width - stringWidth(drawHints(t, f.Pinned)) - 4
	remaining := available
	for i, hint := range f.Hints {
		if hint.width() > remaining {
			return f.Hints[:i], available
		}
		remaining -= hint.width() + hintGap
	}
	return f.Hints, available
}

// HintAt returns the hint at column x of the last line, or the zero Hint.
func (f Footer) HintAt(t *themes.Theme, width, x int) Hint {
	hints, available := f.visibleHints(t, width)
	noticeWidth := stringWidth(sanitizeLine(f.Notice.Text))
	if x > available {
		hints = f.Pinned
		x -= available + hintGap
	} else if noticeWidth > 0 && noticeWidth <= available {
		return Hint{}
	}
	for _, hint := range hints {
		if x >= 1 && x <= hint.width() {
			return hint
		}
		x -= hint.width() + hintGap
	}
	return Hint{}
}

// Draw returns one line, or several if the notice is long.
func (f Footer) Draw(t *themes.Theme, width int) []string {
	hints, available := f.visibleHints(t, width)
	left := drawHints(t, hints)
	notice := sanitizeLine(f.Notice.Text)
	style := f.Notice.Level.style(t)
	var lines []string
	switch {
	case notice == "":
	case stringWidth(notice) <= available:
		left = style.Render(notice)
	default:
		for _, line := range truncateLines(wrapText(notice, width-2), maxNoticeLines) {
			lines = append(lines, fitWidth(" "+style.Render(line), width))
		}
	}
	return append(lines, justify(" "+left, drawHints(t, f.Pinned)+" ", width))
}
