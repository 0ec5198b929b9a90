package agent

import (
	"cmp"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/nightlane/nightlane/runner/ledger"
)

// opencodeParser parses the output of opencode run --format json. That format has
// no final event: the call is complete when a step finishes without requesting a tool.
type opencodeParser struct {
	started, closed, inStep bool
	// failed is set by an error event and retrying by a retry event. The next step clears both.
	failed, retrying bool
	lastError        requestError
	session          string
	usage            ledger.Usage
	answer           []byte
	deniedTools      deniedTools
}

func (p *opencodeParser) Track(line []byte) bool {
	event, eventType := decodeEvent(line)
	p.trackEvent(event, eventType)
	return eventType != ""
}

func (p *opencodeParser) trackEvent(event gjson.Result, eventType string) {
	if p.session == "" {
		p.session = sanitizeSessionID(event.Get("sessionID").Str)
	}
	part := event.Get("part")
	switch eventType {
	case "step_start":
		*p = opencodeParser{started: true, inStep: true, session: p.session, usage: p.usage, deniedTools: p.deniedTools}
	case "tool_use":
		message := part.Get("state.error").Str
		if strings.HasPrefix(message, "The user rejected permission") || strings.HasPrefix(message, "The user has specified a rule") {
			p.deniedTools.add(part.Get("tool").Str, ledger.ClassCLIRule)
		}
	case "text":
		if answer := extractAnswer(part.Get("text").Str); answer != nil {
			p.answer = answer
		}
	case "step_finish":
		p.inStep = false
		if reason := part.Get("reason").Str; reason != "tool-calls" && reason != "unknown" {
			p.closed = true
		}
		p.usage = p.usage.Add(parseOpencodeUsage(part))
	case retryEventType:
		if !p.closed && !p.failed {
			p.lastError = parseRetryEvent(event)
			p.retrying, p.inStep = true, false
			p.closed = p.lastError.requiresLongWait()
		}
	case "error":
		p.trackError(event.Get("error.name").Str, event.Get("error.data"))
	}
}

func parseOpencodeUsage(step gjson.Result) ledger.Usage {
	tokens := step.Get("tokens")
	usage := ledger.Usage{
		Input:      getTokenCount(tokens, "input"),
		CacheWrite: getTokenCount(tokens, "cache.write"),
		CacheRead:  getTokenCount(tokens, "cache.read"),
		Output:     getTokenCount(tokens, "output") + getTokenCount(tokens, "reasoning"),
	}
	if usd := step.Get("cost").Num; usd > 0 {
		usage.Cost = clampCost(usd)
	}
	return usage
}

func (p *opencodeParser) trackError(name string, data gjson.Result) {
	retryDelay := time.Duration(data.Get("responseHeaders.retry-after").Int()) * time.Second
	p.lastError = newRequestError(cmp.Or(data.Get("message").Str, name), int(data.Get("statusCode").Int()), retryDelay)
	p.failed, p.closed = true, true
	p.retrying, p.inStep = false, false
	switch {
	case name == "ContextOverflowError":
		p.lastError.failure = ledger.FailureContextTooLong
		// OpenCode may still compact the conversation and continue.
		p.closed = false
	case name == "ProviderAuthError":
		p.lastError.failure = ledger.FailureAuth
	case name == "UnknownError" && !p.started && strings.HasPrefix(p.lastError.message, "Unexpected server error"):
		// OpenCode's internal server reports an unknown model with only this message.
		p.lastError.failure = ledger.FailureConfig
	case p.lastError.failure == "" && data.Get("isRetryable").Bool():
		p.lastError.failure = ledger.FailureTransient
	}
}

// Progress reports Busy for a whole step, because OpenCode prints a tool call only after it has finished.
func (p *opencodeParser) Progress() Progress {
	return Progress{Usage: p.usage, Busy: p.inStep, Closed: p.closed, Retrying: p.retrying}
}

func (p *opencodeParser) Outcome(exit Exit) Outcome {
	outcome := Outcome{Usage: p.usage, Session: p.session, DeniedTools: p.deniedTools}
	switch {
	case p.failed:
		p.lastError.applyToOutcome(&outcome, exit, ledger.FailureAgent)
	case p.retrying:
		p.lastError.applyToOutcome(&outcome, exit, ledger.FailureTransient)
	case p.closed:
		outcome.Answer = p.answer
	case p.started:
		// Ignore stderr, because OpenCode quotes the model's commands there.
		outcome.Failure, outcome.Detail = classifyIncompleteCall(exit, true, "")
	default:
		outcome.Failure, outcome.Detail = classifyIncompleteCall(exit, false, exit.Stderr)
	}
	return outcome
}

func (p *opencodeParser) Parse(line []byte) (events []Event, ok bool) {
	event, eventType := decodeEvent(line)
	p.trackEvent(event, eventType)
	switch eventType {
	case "text":
		events = newAssistantEvents(event.Get("part.text").Str)
	case "reasoning":
		events = newTextEvents(KindReasoning, event.Get("part.text").Str)
	case "tool_use":
		events = parseOpencodeToolUse(event.Get("part"))
	case retryEventType:
		events = newTextEvents(KindNotice, "A request failed: "+event.Get("message").Str)
	case "error":
		events = newTextEvents(KindError, p.lastError.message)
	}
	return events, eventType != ""
}

// parseOpencodeToolUse returns both the call and the result of a finished tool.
func parseOpencodeToolUse(part gjson.Result) []Event {
	tool := part.Get("tool").Str
	state := part.Get("state")
	input := state.Get("input")
	call := newToolCallEvent(part.Get("callID").Str, tool, input, "command", "filePath")
	if tool == "edit" || tool == "write" {
		call.setDiff(formatDiff(input.Get("oldString").Str, input.Get("newString").Str+input.Get("content").Str))
	}
	result := call
	result.Kind = KindToolResult
	result.setExitCode(state.Get("metadata.exit"))
	result.Failed = result.ExitCode != 0 || state.Get("status").Str == "error"
	result.setOutput(cmp.Or(state.Get("error").Str, state.Get("output").Str))
	return []Event{call, result}
}
