package agent

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// claudeAnswerTool is the tool through which the model submits its answer.
// Its calls are not displayed, because the result event contains the same answer.
const claudeAnswerTool = "StructuredOutput"

func (p *claudeParser) Parse(line []byte) (events []Event, ok bool) {
	event, eventType := decodeEvent(line)
	p.trackEvent(event, eventType)
	switch eventType {
	case "assistant":
		for _, block := range event.Get("message.content").Array() {
			events = append(events, parseClaudeBlock(block, p.apiError.Exists())...)
		}
	case "user":
		for _, block := range event.Get("message.content").Array() {
			if block.Get("type").Str == "tool_result" {
				call := p.runningTools.remove(block.Get("tool_use_id").Str)
				events = append(events, parseClaudeToolResult(call, block, event.Get("tool_use_result"))...)
			}
		}
	case "system":
		events = newTextEvents(KindNotice, formatClaudeNotice(event))
	case "rate_limit_event":
		if p.rateLimitInfo.Get("status").Str == "allowed_warning" {
			percent := 100 * p.rateLimitInfo.Get("utilization").Num
			events = newTextEvents(KindNotice, fmt.Sprintf("%.0f%% of the usage limit is used", percent))
		}
	case "result":
		switch answer := event.Get("structured_output"); {
		case isClaudeErrorResult(event) && p.apiError.Exists():
			// The preceding assistant event has already displayed the error.
		case isClaudeErrorResult(event):
			events = newTextEvents(KindError, p.getErrorMessage())
		case answer.IsObject():
			events = newAnswerEvents(KindResult, answer)
		default:
			events = newTextEvents(KindNotice, "The turn ended without a structured result")
		}
	}
	return events, eventType != ""
}

// parseClaudeBlock converts a content block of an assistant event. isError is true if that event reports a failed request.
func parseClaudeBlock(block gjson.Result, isError bool) []Event {
	switch block.Get("type").Str {
	case "thinking":
		return newTextEvents(KindReasoning, block.Get("thinking").Str)
	case "text":
		if isError {
			return newTextEvents(KindError, block.Get("text").Str)
		}
		return newTextEvents(KindMessage, block.Get("text").Str)
	case "tool_use":
		call := parseClaudeToolCall(block)
		input := block.Get("input")
		switch call.Tool {
		case claudeAnswerTool:
			return nil
		case "Write":
			call.setDiff(formatDiff("", input.Get("content").Str))
		case "Edit":
			call.setDiff(formatDiff(input.Get("old_string").Str, input.Get("new_string").Str))
		case "Bash":
			call.setDetailIfLonger(input.Get("command").Str)
		}
		return []Event{call}
	}
	return nil
}

func parseClaudeToolCall(block gjson.Result) Event {
	return newToolCallEvent(block.Get("id").Str, block.Get("name").Str, block.Get("input"),
		"command", "file_path", "notebook_path", "pattern", "url", "query", "description", "skill")
}

// parseClaudeToolResult converts a tool_result block and the event's tool_use_result metadata.
// call is the zero Event if the parser started after the tool call.
func parseClaudeToolResult(call Event, block, metadata gjson.Result) []Event {
	result := Event{
		Kind:   KindToolResult,
		ID:     sanitizeLine(block.Get("tool_use_id").Str, maxNameBytes),
		Tool:   call.Tool,
		Text:   call.Text,
		Failed: block.Get("is_error").Bool(),
	}
	if result.Tool == claudeAnswerTool && !result.Failed {
		return nil
	}
	var parts []string
	for _, part := range block.Get("content").Array() {
		parts = append(parts, cmp.Or(part.Str, part.Get("text").Str))
	}
	output := strings.Join(parts, "\n")
	result.Detail = sanitizeDetail(output)
	firstLine, otherLines, _ := strings.Cut(output, "\n")
	codeText, hasCodePrefix := strings.CutPrefix(firstLine, "Exit code ")
	exitCode, err := strconv.Atoi(codeText)
	defaultTool := "Tool"
	switch {
	case result.Failed && hasCodePrefix && err == nil:
		defaultTool = "Bash"
		result.Exited = true
		result.ExitCode = exitCode
		result.Detail = sanitizeDetail(otherLines)
	case !result.Failed && (result.Tool == "Bash" || metadata.Get("stdout").Exists()):
		defaultTool = "Bash"
		result.Exited = !metadata.Get("backgroundTaskId").Exists()
	case metadata.Get("structuredPatch").Exists():
		defaultTool = "Edit"
		result.Text = cmp.Or(result.Text, sanitizeLine(metadata.Get("filePath").Str, maxLineBytes))
		result.setDiff(formatClaudePatch(metadata))
	}
	result.Tool = cmp.Or(result.Tool, defaultTool)
	return []Event{result}
}

// formatClaudePatch returns the diff lines in the metadata of an Edit or Write result.
func formatClaudePatch(metadata gjson.Result) string {
	var diff strings.Builder
	if metadata.Get("type").Str == "create" {
		diff.WriteString(formatDiff("", metadata.Get("content").Str))
	}
	for _, line := range metadata.Get("structuredPatch").Get("#.lines|@flatten").Array() {
		diff.WriteString(line.Str + "\n")
	}
	return diff.String()
}

// formatClaudeNotice returns the display text of a system event, or "" if the event is not displayed.
func formatClaudeNotice(event gjson.Result) string {
	switch event.Get("subtype").Str {
	case "init":
		return "Started " + event.Get("model").Str
	case "api_retry":
		return fmt.Sprintf("Retry %d/%d in %.1fs: %s %s", event.Get("attempt").Int(), event.Get("max_retries").Int(),
			event.Get("retry_delay_ms").Num/1000, event.Get("error_status").String(), event.Get("error").Str)
	case "compact_boundary":
		return "Compacted the conversation"
	case "informational":
		return event.Get("content").Str
	}
	return ""
}
