package agent

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/nightlane/nightlane/runner/ledger"
)

// copilotParser parses the output of copilot --output-format json, and reads token counts from the session log.
type copilotParser struct {
	started, closed bool
	exitCode        int64
	session         string
	tools           toolCallTracker
	deniedTools     deniedTools
	// finalMessage is the latest message, unless that message called a tool.
	finalMessage string
	// sessionError and requestFailure are the data of the latest session.error and
	// model.call_failure events. Both are cleared when the session recovers.
	sessionError, requestFailure gjson.Result

	sessionLog copilotSessionLog
	// logMayHaveGrown is true if an event other than a delta has arrived since sessionLog was read.
	logMayHaveGrown bool
}

func (p *copilotParser) Track(line []byte) bool {
	event, eventType := decodeEvent(line)
	p.trackEvent(event, eventType)
	return eventType != ""
}

// trackEvent updates the parser's state. If event starts or finishes a tool call, it returns the tool event.
func (p *copilotParser) trackEvent(event gjson.Result, eventType string) (toolEvent Event) {
	if !strings.HasSuffix(eventType, "_delta") {
		p.logMayHaveGrown = true
	}
	data := event.Get("data")
	switch eventType {
	case copilotSessionEventType:
		if id := sanitizeSessionID(event.Get("sessionId").Str); id != "" && p.sessionLog.path == "" {
			p.session = id
			p.sessionLog = copilotSessionLog{path: getCopilotLogPath(id), offset: max(event.Get("earlier").Int(), 0)}
		}
	case "assistant.turn_start":
		p.started = true
	case "assistant.message":
		p.trackMessage(data)
	case "tool.execution_start":
		return p.tools.startCall(data.Get("toolCallId").Str, data.Get("toolName").Str, data.Get("arguments"))
	case "tool.execution_complete":
		result := p.tools.finishCall(data.Get("toolCallId").Str)
		// A denial by a hook has the same code, and another message.
		if data.Get("error.code").Str == "denied" && strings.HasPrefix(data.Get("error.message").Str, "Permission ") {
			p.deniedTools.add(result.Tool, ledger.ClassCLIRule)
		}
		return result
	case "model.call_failure":
		p.requestFailure = data
	case "session.error":
		p.sessionError = data
	case "result":
		p.closed = true
		p.exitCode = event.Get("exitCode").Int()
		p.tools = toolCallTracker{}
		p.session = cmp.Or(sanitizeSessionID(event.Get("sessionId").Str), p.session)
	}
	return Event{}
}

func (p *copilotParser) trackMessage(data gjson.Result) {
	if isFromSubagent := data.Get("parentToolCallId").Exists(); isFromSubagent {
		return
	}
	p.sessionError, p.requestFailure = gjson.Result{}, gjson.Result{}
	p.finalMessage = ""
	if data.Get("toolRequests.#").Int() == 0 {
		p.finalMessage = data.Get("content").Str
	}
}

func (p *copilotParser) Progress() Progress {
	if p.logMayHaveGrown && p.sessionLog.path != "" {
		p.logMayHaveGrown = false
		p.sessionLog.readNewRecords()
	}
	return Progress{Usage: p.sessionLog.usage, Busy: p.tools.isBusy(), Closed: p.closed}
}

func (p *copilotParser) Outcome(exit Exit) Outcome {
	p.sessionLog.readNewRecords()
	outcome := Outcome{Usage: p.sessionLog.usage, DeniedTools: p.deniedTools}
	if p.started {
		outcome.Session = p.session
	}
	switch {
	case p.sessionError.Exists():
		message := p.sessionError.Get("message").Str
		requestErr := newRequestError(message, int(p.sessionError.Get("statusCode").Int()), 0)
		requestErr.applyToOutcome(&outcome, exit, p.getDefaultFailure(message))
	case p.closed && p.exitCode == 0:
		outcome.Answer = extractAnswer(p.finalMessage)
	case p.started:
		outcome.Failure, outcome.Detail = classifyIncompleteCall(exit, true, "")
	default:
		outcome.Failure, outcome.Detail = classifyIncompleteCall(exit, false, exit.Stderr)
		if outcome.Failure == ledger.FailureConfig && strings.Contains(exit.Stderr, "No authentication information") {
			outcome.Failure = ledger.FailureAuth
		}
	}
	return outcome
}

// getDefaultFailure classifies a session error whose HTTP status and provider message are both ambiguous.
func (p *copilotParser) getDefaultFailure(message string) ledger.Failure {
	switch errorType := p.sessionError.Get("errorType").Str; {
	case errorType == "authentication":
		return ledger.FailureAuth
	case errorType == "rate_limit":
		return ledger.FailureRateLimit
	case p.requestFailure.Get("failureKind").Str == "transport":
		return ledger.FailureTransient
	case strings.HasPrefix(message, "No response was returned"):
		return ledger.FailureBadResult
	}
	return ledger.FailureAgent
}

func (p *copilotParser) Parse(line []byte) (events []Event, ok bool) {
	event, eventType := decodeEvent(line)
	toolEvent := p.trackEvent(event, eventType)
	data := event.Get("data")
	switch eventType {
	case "assistant.reasoning":
		events = newTextEvents(KindReasoning, data.Get("content").Str)
	case "assistant.message":
		events = newAssistantEvents(data.Get("content").Str)
	case "tool.execution_start":
		events = []Event{toolEvent}
	case "tool.execution_complete":
		events = []Event{parseCopilotToolResult(toolEvent, data)}
	case "model.call_failure":
		body := data.Get("errorMessage").Str
		events = newTextEvents(KindNotice, "A request failed: "+cmp.Or(gjson.Get(body, "message").Str, body))
	case "session.error":
		events = newTextEvents(KindError, data.Get("message").Str)
	}
	return events, eventType != ""
}

// parseCopilotToolResult returns result with the exit code, output and diff from data.
func parseCopilotToolResult(result Event, data gjson.Result) Event {
	result.setExitCode(data.Get("shellExecution.exitCode"))
	result.Failed = result.ExitCode != 0 || !data.Get("success").Bool()
	output := cmp.Or(data.Get("result.content").Str, data.Get("error.message").Str)
	if trailerIndex := strings.LastIndex(output, "<shellId: "); trailerIndex >= 0 && result.Exited {
		output = output[:trailerIndex]
	}
	result.Detail = sanitizeDetail(output)
	_, hunks, hasDiff := strings.Cut(data.Get("result.detailedContent").Str, "\n@@")
	if hasDiff && data.Get("fileEdits.#").Int() == 1 {
		result.setDiff("@@" + hunks)
	}
	return result
}
