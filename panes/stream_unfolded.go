package panes

import (
	"bytes"
	"encoding/json"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// drawUnfolded draws entry in full: a one-line summary, then the remaining text behind a vertical rule.
func (r streamRenderer) drawUnfolded(entry Entry) []string {
	t := r.theme
	body := entry.String()
	var lines []string
	if r.Filter == FilterRaw {
		lines = []string{sanitizeToWidth(body, r.width)}
		body = indentJSON(body)
	} else {
		compact := r
		compact.Compact = true
		lines = compact.drawEvent(entry)
	}
	// The body does not repeat text that the summary shows without truncation.
	if strings.Contains(ansi.Strip(lines[0]), entry.Row.Text) {
		if entry.isTool() {
			body = entry.toolDetails()
		} else if r.Filter != FilterRaw && body == entry.Row.Text {
			return lines
		}
	}
	prefix := spaces(r.timestampWidth()) + t.Faint.Render(t.Border.Left) + " "
	if body == "" {
		return append(lines, prefix+t.Muted.Render("no output"))
	}
	isDiff := entry.isTool() && !entry.Row.Exited && (hasLineChanges(entry.Row) || hasLineChanges(entry.Result))
	for _, line := range wrapText(body, r.width-r.timestampWidth()-gutterWidth) {
		switch {
		case isDiff && strings.HasPrefix(line, "+"):
			line = t.Success.Render(line)
		case isDiff && strings.HasPrefix(line, "-"):
			line = t.Error.Render(line)
		}
		lines = append(lines, prefix+line)
	}
	return lines
}

// indentJSON returns source unchanged if it is not valid JSON.
func indentJSON(source string) string {
	var indented bytes.Buffer
	if json.Indent(&indented, []byte(source), "", "  ") != nil {
		return source
	}
	return indented.String()
}
