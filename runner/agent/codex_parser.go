package agent

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/text"
)

// codexParser parses the output of codex exec --json.
type codexParser struct {
	started, closed, failed bool
	session                 string
	usage                   ledger.Usage
	runningTools            recentMap[struct{}]
	// finalMessage is the latest message, unless a tool call has followed it.
	finalMessage gjson.Result
	// lastError is the latest error message, unless the turn has since recovered.
	lastError string
}

func (p *codexParser) Track(line []byte) bool {
	event, eventType := decodeEvent(line)
	p.trackEvent(event, eventType)
	return eventType != ""
}

func (p *codexParser) trackEvent(event gjson.Result, eventType string) {
	switch eventType {
	case "thread.started":
		p.session = sanitizeSessionID(event.Get("thread_id").Str)
	case "turn.started":
		p.started = true
	case "item.started", "item.completed":
		p.trackItem(event.Get("item"), eventType == "item.completed")
	case "error":
		p.lastError = sanitizeLine(event.Get("message").Str, maxLineBytes)
	case "turn.failed":
		p.closed, p.failed = true, true
		p.runningTools = nil
		message := sanitizeLine(event.Get("error.message").Str, maxLineBytes)
		p.lastError = cmp.Or(message, p.lastError, "Codex reported an error without a message")
	case "turn.completed":
		p.closed, p.failed = true, false
		p.runningTools = nil
		usage := event.Get("usage")
		p.usage = excludeCachedInput(ledger.Usage{
			Input:      getTokenCount(usage, "input_tokens"),
			CacheWrite: getTokenCount(usage, "cache_write_input_tokens"),
			CacheRead:  getTokenCount(usage, "cached_input_tokens"),
			Output:     getTokenCount(usage, "output_tokens"),
		})
	}
}

func (p *codexParser) trackItem(item gjson.Result, completed bool) {
	itemType := item.Get("type").Str
	if itemType == "error" || p.closed {
		return
	}
	p.started = true
	p.lastError = ""
	switch {
	case itemType == "agent_message" && item.Get("phase").Str != "commentary":
		p.finalMessage = item
	case getCodexToolName(itemType) == "":
		// Reasoning and commentary do not change the state.
	case completed:
		p.runningTools.remove(item.Get("id").Str)
	default:
		p.finalMessage = gjson.Result{}
		p.runningTools.put(item.Get("id").Str, struct{}{})
	}
}

func (p *codexParser) Progress() Progress {
	return Progress{Usage: p.usage, Busy: len(p.runningTools) > 0, Closed: p.closed}
}

func (p *codexParser) Outcome(exit Exit) Outcome {
	outcome := Outcome{Usage: p.usage, Session: p.session}
	switch {
	case p.failed:
		outcome.Failure = cmp.Or(classifyMessage(p.lastError), ledger.FailureAgent)
		outcome.Detail = p.lastError
	case p.closed:
		outcome.Answer = extractAnswer(p.finalMessage.Get("text").Str)
	case p.started:
		// Ignore stderr: Codex logs errors there during successful turns, and quotes the model's commands.
		outcome.Failure, outcome.Detail = classifyIncompleteCall(exit, true, p.lastError)
	default:
		outcome.Failure, outcome.Detail = classifyIncompleteCall(exit, false, cmp.Or(p.lastError, exit.Stderr))
	}
	return outcome.withResetTime(exit)
}

func (p *codexParser) Parse(line []byte) (events []Event, ok bool) {
	event, eventType := decodeEvent(line)
	previousError := p.lastError
	p.trackEvent(event, eventType)
	switch eventType {
	case "item.started", "item.completed":
		events = parseCodexItem(event.Get("item"), eventType == "item.completed")
	case "error":
		kind := KindError
		if strings.HasPrefix(p.lastError, "Reconnecting") {
			kind = KindNotice
		}
		events = newTextEvents(kind, p.lastError)
	case "turn.failed":
		if p.lastError != previousError {
			events = newTextEvents(KindError, p.lastError)
		}
	}
	return events, eventType != ""
}

// getCodexToolName returns the display name of the tool for itemType, or "" if the item is not a tool call.
func getCodexToolName(itemType string) string {
	switch itemType {
	case "command_execution":
		return "Bash"
	case "file_change":
		return "Edit"
	case "web_search":
		return "WebSearch"
	case "mcp_tool_call":
		return "MCP"
	case "collab_tool_call":
		return "Agent"
	}
	return ""
}

func parseCodexItem(item gjson.Result, completed bool) []Event {
	itemType := item.Get("type").Str
	switch tool := getCodexToolName(itemType); {
	case tool != "":
		return []Event{parseCodexToolItem(item, tool, completed)}
	case !completed:
		return nil
	case itemType == "reasoning":
		return newTextEvents(KindReasoning, item.Get("text").Str)
	case itemType == "error":
		return newTextEvents(KindNotice, item.Get("message").Str)
	}
	message := strings.TrimSpace(item.Get("text").Str)
	// The output schema applies to every message, so intermediate commentary is JSON too.
	if item.Get("phase").Str == "commentary" && isJSONObject(message) {
		return newAnswerEvents(KindMessage, gjson.Parse(message))
	}
	return newAssistantEvents(message)
}

// shellWrapperPattern matches the `sh -c` invocation in which Codex wraps each command.
var shellWrapperPattern = text.LazyRegexp(`(?s)^\S*sh -l?c (?:'([^']*)'|"([^"\\]*)"|(\S+))$`)

func parseCodexToolItem(item gjson.Result, tool string, completed bool) Event {
	input := cmp.Or(
		shellWrapperPattern().ReplaceAllString(item.Get("command").Str, "$1$2$3"),
		strings.Join(parseStringList(item.Get("changes.#.path")), ", "),
		item.Get("query").Str,
		item.Get("tool").Str,
	)
	event := Event{
		Kind: KindToolCall,
		ID:   sanitizeLine(item.Get("id").Str, maxNameBytes),
		Tool: tool,
		Text: sanitizeLine(input, maxLineBytes),
	}
	if !completed {
		event.setDetailIfLonger(input)
		return event
	}
	event.Kind = KindToolResult
	event.Detail = sanitizeDetail(cmp.Or(item.Get("aggregated_output").Str, item.Get("error.message").Str))
	event.setExitCode(item.Get("exit_code"))
	status := item.Get("status").Str
	event.Failed = event.ExitCode != 0 || status == "failed" || status == "declined"
	return event
}
