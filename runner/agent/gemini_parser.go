package agent

import (
	"cmp"
	"net/http"

	"github.com/tidwall/gjson"

	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/text"
)

const (
	// geminiMessageTailBytes is the minimum number of bytes kept from the end of one message.
	geminiMessageTailBytes = 1 << 20
	// geminiAuthExitCode is the CLI's exit code if no authentication method is configured.
	geminiAuthExitCode = 41
)

// geminiParser parses the output of gemini --output-format stream-json.
type geminiParser struct {
	started, closed, failed bool
	session                 string
	usage                   ledger.Usage
	runningTools            recentMap[Event]
	deniedTools             deniedTools
	// message is the concatenation of the text chunks since the latest tool call.
	message []byte
	// lastError is the latest error message and retryError the latest failed request.
	// Both are cleared when the turn recovers.
	lastError  string
	retryError requestError
}

func (p *geminiParser) Track(line []byte) bool {
	event, eventType := decodeEvent(line)
	p.trackEvent(event, eventType)
	return eventType != ""
}

// trackEvent updates the parser's state. If event starts or finishes a tool call, it returns that call.
func (p *geminiParser) trackEvent(event gjson.Result, eventType string) (call Event) {
	switch eventType {
	case "init":
		p.started = true
		p.session = sanitizeSessionID(event.Get("session_id").Str)
	case "message":
		if event.Get("role").Str == "assistant" {
			p.clearErrors()
			p.message = trimToTail(append(p.message, event.Get("content").Str...), geminiMessageTailBytes)
		}
	case "tool_use":
		p.clearErrors()
		p.message = nil
		call = parseGeminiToolCall(event)
		p.runningTools.put(event.Get("tool_id").Str, call)
	case "tool_result":
		call = p.runningTools.remove(event.Get("tool_id").Str)
		if event.Get("error.type").Str == "policy_violation" {
			p.deniedTools.add(call.Tool, ledger.ClassCLIRule)
		}
	case retryEventType:
		p.retryError = parseRetryEvent(event)
	case "error":
		p.lastError = sanitizeLine(event.Get("message").Str, maxLineBytes)
	case "result":
		p.closed = true
		p.failed = event.Get("status").Str != "success"
		p.runningTools = nil
		if message := event.Get("error.message").Str; message != "" {
			p.lastError = sanitizeLine(message, maxLineBytes)
		}
		p.usage = parseGeminiUsage(event.Get("stats"))
	}
	return call
}

func (p *geminiParser) clearErrors() {
	p.lastError = ""
	p.retryError = requestError{}
}

func parseGeminiUsage(stats gjson.Result) ledger.Usage {
	input := getTokenCount(stats, "input_tokens")
	return excludeCachedInput(ledger.Usage{
		Input:     input,
		CacheRead: getTokenCount(stats, "cached"),
		// output_tokens excludes reasoning tokens, but total_tokens includes them.
		Output: max(getTokenCount(stats, "total_tokens")-input, getTokenCount(stats, "output_tokens")),
	})
}

func (p *geminiParser) Progress() Progress {
	return Progress{Usage: p.usage, Busy: len(p.runningTools) > 0, Closed: p.closed || p.retryError.requiresLongWait()}
}

var geminiRules = []failureRule{
	newFailureRule(ledger.FailureUsageLimit, `exhausted your (?:daily quota|capacity)`),
	newFailureRule(ledger.FailureAuth, `API key (?:not valid|expired)|API_KEY_INVALID|invalid authentication`),
	newFailureRule(ledger.FailureContextTooLong, `input token count.{0,40} exceeds`),
	{failure: ledger.FailureTransient, pattern: text.LazyRegexp(`API Error: terminated|fetch failed`)},
	{failure: ledger.FailureBadResult, pattern: text.LazyRegexp(`^The model returned an empty response`)},
}

// newGeminiRequestError is [newRequestError] with geminiRules taking precedence.
func newGeminiRequestError(message string, status int) requestError {
	requestErr := newRequestError(message, status, 0)
	requestErr.failure = cmp.Or(matchRules(geminiRules, requestErr.message), requestErr.failure)
	return requestErr
}

func (p *geminiParser) Outcome(exit Exit) Outcome {
	outcome := Outcome{Usage: p.usage, Session: p.session, DeniedTools: p.deniedTools}
	switch {
	case p.failed:
		// The exit code is the HTTP status modulo 256.
		status := exit.Code + 256
		if status < http.StatusBadRequest {
			status = 0
		}
		newGeminiRequestError(p.lastError, status).applyToOutcome(&outcome, exit, ledger.FailureAgent)
	case p.closed:
		outcome.Answer = extractAnswer(string(p.message))
	case p.retryError.message != "":
		p.retryError.applyToOutcome(&outcome, exit, ledger.FailureTransient)
	case p.started:
		outcome.Failure, outcome.Detail = classifyIncompleteCall(exit, true, p.lastError)
	default:
		outcome.Failure, outcome.Detail = classifyIncompleteCall(exit, false, exit.Stderr)
		if exit.Code == geminiAuthExitCode {
			outcome.Failure = ledger.FailureAuth
		}
	}
	return outcome
}

// Parse emits a message only when it is complete, because chunks can end in the middle of a word.
func (p *geminiParser) Parse(line []byte) (events []Event, ok bool) {
	event, eventType := decodeEvent(line)
	if eventType == "tool_use" || eventType == "result" {
		events = newAssistantEvents(string(p.message))
	}
	call := p.trackEvent(event, eventType)
	switch eventType {
	case "init":
		events = newTextEvents(KindNotice, "Started "+event.Get("model").Str)
	case "tool_use":
		events = append(events, call)
	case "tool_result":
		events = []Event{parseGeminiToolResult(call, event)}
	case retryEventType:
		events = newTextEvents(KindNotice, p.retryError.message)
	case "error":
		kind := KindNotice
		if event.Get("severity").Str == "error" {
			kind = KindError
		}
		events = newTextEvents(kind, p.lastError)
	case "result":
		events = append(events, newTextEvents(KindError, event.Get("error.message").Str)...)
	}
	return events, eventType != ""
}

func parseGeminiToolCall(event gjson.Result) Event {
	tool := event.Get("tool_name").Str
	input := event.Get("parameters")
	call := newToolCallEvent(event.Get("tool_id").Str, tool, input, "command", "file_path")
	if tool == "replace" || tool == "write_file" {
		call.setDiff(formatDiff(input.Get("old_string").Str, input.Get("new_string").Str+input.Get("content").Str))
	}
	return call
}

func parseGeminiToolResult(call Event, event gjson.Result) Event {
	result := call
	result.Kind = KindToolResult
	result.ID = sanitizeLine(event.Get("tool_id").Str, maxNameBytes)
	result.Tool = cmp.Or(call.Tool, "Tool")
	result.Failed = event.Get("status").Str != "success"
	result.setOutput(cmp.Or(event.Get("error.message").Str, event.Get("output").Str))
	return result
}
