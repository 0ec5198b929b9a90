package agent

import (
	"strings"

	"github.com/tidwall/gjson"
)

// EventKind is the category of an [Event].
type EventKind string

// The event kinds. Their values appear in JSON output.
const (
	KindMessage    EventKind = "said"
	KindReasoning  EventKind = "thought"
	KindToolCall   EventKind = "tool_call"
	KindToolResult EventKind = "tool_result"
	// KindNotice is a message from the CLI that requires no action, such as a retry or a warning.
	KindNotice EventKind = "notice"
	// KindError is an error from the CLI or its provider. The call may still recover.
	KindError EventKind = "error"
	// KindResult is the agent's final answer.
	KindResult EventKind = "result"
)

// Event is one action of an agent. All its strings are sanitized and bounded in length.
type Event struct {
	Kind EventKind
	// ID pairs a tool result with its tool call. Either event may occur without the other.
	ID string
	// Tool is a short name, such as "Bash", "Read" or "Edit".
	Tool string
	// Text is one line: the message, or the tool's command or path.
	// A tool result repeats the Tool and Text of its call if they are known.
	Text string
	// Detail is the content that does not fit in Text: a full message, a diff or a command's output.
	Detail string
	// Added and Removed are the line counts of an edit, if the CLI reports them.
	// In a tool call they are estimates, which the tool result corrects.
	Added, Removed int
	// Exited is true if the tool ran a command that exited with ExitCode.
	Exited   bool
	ExitCode int
	// Failed is true for errors, for failed or denied tool calls, and for answers that report failure.
	Failed bool
}

// WithRelativePaths returns e with the paths in Text made relative to dir, the agent's worktree.
func (e Event) WithRelativePaths(dir string) Event {
	if dir = strings.TrimRight(dir, "/"); dir != "" {
		e.Text = strings.ReplaceAll(e.Text, dir+"/", "")
	}
	return e
}

// newTextEvents returns one event that contains content, or nil if content is blank.
func newTextEvents(kind EventKind, content string) []Event {
	event := Event{Kind: kind, Text: sanitizeLine(content, maxLineBytes), Failed: kind == KindError}
	if event.Text == "" {
		return nil
	}
	event.setDetailIfLonger(content)
	return []Event{event}
}

// newAnswerEvents returns the event for a structured answer, with the answer's summary as its Text.
func newAnswerEvents(kind EventKind, answer gjson.Result) []Event {
	summary := sanitizeLine(answer.Get("summary").Str, maxLineBytes)
	if summary == "" {
		return newTextEvents(kind, answer.Raw)
	}
	return []Event{{
		Kind:   kind,
		Text:   summary,
		Detail: sanitizeDetail(answer.Get("@pretty").Raw),
		Failed: answer.Get("success").Type == gjson.False,
	}}
}

// newAssistantEvents returns a [KindResult] event if message is a JSON object, and a [KindMessage] event otherwise.
func newAssistantEvents(message string) []Event {
	message = strings.TrimSpace(message)
	if isJSONObject(message) {
		return newAnswerEvents(KindResult, gjson.Parse(message))
	}
	return newTextEvents(KindMessage, message)
}

// setDetailIfLonger sets Detail to content, unless Text already contains all of content.
func (e *Event) setDetailIfLonger(content string) {
	if detail := sanitizeDetail(content); detail != e.Text {
		e.Detail = detail
	}
}

// setDiff sets Detail to diff, and counts the added and removed lines.
func (e *Event) setDiff(diff string) {
	e.Detail = sanitizeDetail(diff)
	e.Added = strings.Count("\n"+diff, "\n+")
	e.Removed = strings.Count("\n"+diff, "\n-")
}

// setOutput sets Detail to a tool's output. A successful edit keeps its diff instead, so set Failed first.
func (e *Event) setOutput(output string) {
	if e.Failed || e.Detail == "" {
		e.Detail = sanitizeDetail(output)
		e.Added, e.Removed = 0, 0
	}
}

// setExitCode sets Exited and ExitCode from code, which is absent if the tool ran no command.
func (e *Event) setExitCode(code gjson.Result) {
	e.Exited = code.Type == gjson.Number
	e.ExitCode = int(code.Int())
}

// formatDiff returns diff lines that remove all of oldText and add all of newText.
func formatDiff(oldText, newText string) string {
	return prefixLines("-", oldText) + prefixLines("+", newText)
}

func prefixLines(prefix, content string) string {
	var prefixed strings.Builder
	for line := range strings.Lines(content) {
		prefixed.WriteString(prefix + strings.TrimSuffix(line, "\n") + "\n")
	}
	return prefixed.String()
}
