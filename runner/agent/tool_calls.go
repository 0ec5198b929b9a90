package agent

import (
	"cmp"

	"github.com/tidwall/gjson"
)

// toolCallTracker remembers the running tool calls of a CLI whose tool results do not repeat the call.
type toolCallTracker struct{ running recentMap[Event] }

// startCall records a tool call and returns its event.
func (t *toolCallTracker) startCall(id, tool string, input gjson.Result) Event {
	call := newToolCallEvent(id, tool, input, "command", "pattern", "path")
	t.running.put(call.ID, Event{Tool: call.Tool, Text: call.Text})
	return call
}

// finishCall removes the call with the given id, and returns a result event with that call's Tool and Text.
func (t *toolCallTracker) finishCall(id string) Event {
	id = sanitizeLine(id, maxNameBytes)
	result := t.running.remove(id)
	result.Kind = KindToolResult
	result.ID = id
	return result
}

func (t *toolCallTracker) isBusy() bool { return len(t.running) > 0 }

// newToolCallEvent returns the event for a tool call. Its Text is the first non-empty
// field of input among textFields and a few generic fields, or else all of input.
func newToolCallEvent(id, tool string, input gjson.Result, textFields ...string) Event {
	call := Event{
		Kind: KindToolCall,
		ID:   sanitizeLine(id, maxNameBytes),
		Tool: cmp.Or(sanitizeLine(normalizeToolName(tool), maxNameBytes), "Tool"),
	}
	for _, field := range append(textFields, "pattern", "url", "query", "description", "@ugly") {
		call.Text = sanitizeLine(input.Get(field).String(), maxLineBytes)
		if call.Text != "" {
			break
		}
	}
	return call
}

// normalizeToolName maps the equivalent tools of different CLIs to one display name.
func normalizeToolName(tool string) string {
	switch tool {
	case "bash", "run_shell_command":
		return "Bash"
	case "read", "view", "read_file":
		return "Read"
	case "edit", "apply_patch", "replace":
		return "Edit"
	case "write", "create", "write_file":
		return "Write"
	case "grep", "grep_search":
		return "Grep"
	case "glob":
		return "Glob"
	case "task", "invoke_agent":
		return "Agent"
	}
	return tool
}
