package agent

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/nightlane/nightlane/runner/ledger"
)

// cursorParser parses the output of cursor-agent --output-format stream-json.
type cursorParser struct {
	started      bool
	session      string
	runningTools recentMap[struct{}]
	usage        ledger.Usage
	// finalMessage is the latest message, unless a tool call has followed it.
	finalMessage string
	resultEvent  gjson.Result
}

func (p *cursorParser) Track(line []byte) bool {
	event, eventType := decodeEvent(line)
	p.trackEvent(event, eventType)
	return eventType != ""
}

func (p *cursorParser) trackEvent(event gjson.Result, eventType string) {
	if p.session == "" {
		p.session = sanitizeSessionID(event.Get("session_id").Str)
	}
	switch eventType {
	case "assistant":
		p.started = true
		p.finalMessage = ""
		for _, part := range event.Get("message.content.#.text").Array() {
			p.finalMessage += part.Str
		}
	case "tool_call":
		id := event.Get("call_id").Str
		if event.Get("subtype").Str == "started" {
			p.started = true
			p.finalMessage = ""
			p.runningTools.put(id, struct{}{})
		} else {
			p.runningTools.remove(id)
		}
	case "result":
		p.resultEvent = event
		p.runningTools = nil
		p.usage = parseCursorUsage(event.Get("usage"))
	}
}

// parseCursorUsage accepts field names in both camel case and snake case.
func parseCursorUsage(usage gjson.Result) ledger.Usage {
	getCount := func(camelCase, snakeCase string) int64 {
		return max(getTokenCount(usage, camelCase), getTokenCount(usage, snakeCase))
	}
	return ledger.Usage{
		Input:      getCount("inputTokens", "input_tokens"),
		Output:     getCount("outputTokens", "output_tokens"),
		CacheRead:  getCount("cacheReadTokens", "cache_read_tokens"),
		CacheWrite: getCount("cacheWriteTokens", "cache_write_tokens"),
	}
}

func (p *cursorParser) hasFailed() bool {
	return p.resultEvent.Get("is_error").Bool() || p.resultEvent.Get("subtype").Str == "error"
}

func (p *cursorParser) Parse(line []byte) (events []Event, ok bool) {
	event, eventType := decodeEvent(line)
	p.trackEvent(event, eventType)
	switch {
	case eventType == "system" && event.Get("subtype").Str == "init":
		events = newTextEvents(KindNotice, "Started "+event.Get("model").Str)
	case eventType == "assistant":
		events = newAssistantEvents(p.finalMessage)
	case eventType == "tool_call":
		events = []Event{parseCursorToolEvent(event)}
	case eventType == "result" && p.hasFailed():
		events = newTextEvents(KindError, event.Get("result").Str)
	}
	return events, eventType != ""
}

// parseCursorToolEvent converts a tool_call event. Its tool_call object has one key, such as "shellToolCall".
func parseCursorToolEvent(event gjson.Result) Event {
	tool := strings.TrimSuffix(event.Get("tool_call.@keys.0").Str, "ToolCall")
	call := event.Get("tool_call.@values.0")
	displayNames := map[string]string{"shell": "Bash", "read": "Read", "write": "Write", "edit": "Edit"}
	input := cmp.Or(call.Get("args.command").Str, call.Get("args.path").Str, call.Get("args").Raw)
	toolEvent := Event{
		Kind: KindToolCall,
		ID:   sanitizeLine(event.Get("call_id").Str, maxNameBytes),
		Tool: sanitizeLine(cmp.Or(displayNames[tool], call.Get("name").Str, tool), maxNameBytes),
		Text: sanitizeLine(input, maxLineBytes),
	}
	if event.Get("subtype").Str != "started" {
		result := call.Get("result")
		toolEvent.Kind = KindToolResult
		toolEvent.Detail = sanitizeDetail(result.Get("@pretty").Raw)
		toolEvent.Failed = result.Exists() && !result.Get("success").Exists()
	}
	return toolEvent
}

func (p *cursorParser) Progress() Progress {
	return Progress{Usage: p.usage, Busy: len(p.runningTools) > 0, Closed: p.resultEvent.Exists()}
}

func (p *cursorParser) Outcome(exit Exit) Outcome {
	outcome := Outcome{Usage: p.usage, Session: p.session}
	resultText := p.resultEvent.Get("result").Str
	switch {
	case p.hasFailed():
		outcome.Detail = cmp.Or(sanitizeLine(resultText, maxLineBytes), "Cursor reported an error without a message")
		outcome.Failure = ledger.FailureAgent
		// Do not classify a result that only repeats the model's message.
		if resultText != p.finalMessage {
			outcome.Failure = cmp.Or(classifyMessage(outcome.Detail), ledger.FailureAgent)
		}
	case p.resultEvent.Exists():
		outcome.Answer = extractAnswer(cmp.Or(p.finalMessage, resultText))
	default:
		outcome.Failure, outcome.Detail = classifyIncompleteCall(exit, p.started, exit.Stderr)
	}
	return outcome.withResetTime(exit)
}
