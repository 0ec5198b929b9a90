package agent

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/text"
)

var (
	piStatusPattern     = text.LazyRegexp(`^[45]\d\d\b`)
	piDisconnectPattern = text.LazyRegexp(`(?i)^terminated$|fetch failed|other side closed|ended without`)
	piExitCodePattern   = text.LazyRegexp(`\s*Command exited with code (\d+)$`)
)

// piParser parses the output of pi --mode json. Pi exits 0 after a provider error and
// prints agent_end before each retry, so the last message determines the outcome.
type piParser struct {
	started, closed bool
	session         string
	usage           ledger.Usage
	tools           toolCallTracker
	// lastMessage is the model's latest message, and stopReason is the reason why that message ended.
	lastMessage gjson.Result
	stopReason  string
}

func (p *piParser) Track(line []byte) bool {
	event, eventType := decodeEvent(line)
	p.trackEvent(event, eventType)
	return eventType != ""
}

// trackEvent updates the parser's state. If event starts or finishes a tool call, it returns the tool event.
func (p *piParser) trackEvent(event gjson.Result, eventType string) (toolEvent Event) {
	switch eventType {
	case "session":
		p.session = sanitizeSessionID(event.Get("id").Str)
	case "agent_start":
		p.started, p.closed = true, false
	case "message_end":
		if message := event.Get("message"); message.Get("role").Str == "assistant" {
			p.started = true
			p.lastMessage = message
			p.stopReason = message.Get("stopReason").Str
			p.usage = p.usage.Add(parsePiUsage(message.Get("usage")))
		}
	case "tool_execution_start":
		return p.tools.startCall(event.Get("toolCallId").Str, event.Get("toolName").Str, event.Get("args"))
	case "tool_execution_end":
		return p.tools.finishCall(event.Get("toolCallId").Str)
	case "agent_end":
		p.closed = p.stopReason == "stop" || p.stopReason == "length"
		p.tools = toolCallTracker{}
	}
	return Event{}
}

func parsePiUsage(fields gjson.Result) ledger.Usage {
	usage := ledger.Usage{
		Input:      getTokenCount(fields, "input"),
		CacheWrite: getTokenCount(fields, "cacheWrite"),
		CacheRead:  getTokenCount(fields, "cacheRead"),
		Output:     getTokenCount(fields, "output"),
	}
	// Pi reports a cost of 0 for a model whose prices it does not know.
	if usd := fields.Get("cost.total").Num; usd > 0 {
		usage.Cost = clampCost(usd)
	}
	return usage
}

func (p *piParser) Progress() Progress {
	return Progress{Usage: p.usage, Busy: p.tools.isBusy(), Closed: p.closed}
}

func (p *piParser) Outcome(exit Exit) Outcome {
	outcome := Outcome{Usage: p.usage, Session: p.session}
	errorMessage := p.getErrorMessage()
	switch {
	case p.closed:
		outcome.Answer = extractAnswer(joinPiBlocks(p.lastMessage, "text"))
	case p.stopReason == "error" && !exit.wasKilled():
		status, _ := strconv.Atoi(piStatusPattern().FindString(errorMessage))
		defaultFailure := ledger.FailureAgent
		if piDisconnectPattern().MatchString(errorMessage) {
			defaultFailure = ledger.FailureTransient
		}
		newRequestError(errorMessage, status, 0).applyToOutcome(&outcome, exit, defaultFailure)
	case p.started:
		outcome.Failure, outcome.Detail = classifyIncompleteCall(exit, true, errorMessage)
	default:
		outcome.Failure, outcome.Detail = classifyIncompleteCall(exit, false, exit.Stderr)
		if outcome.Failure == ledger.FailureConfig && strings.Contains(exit.Stderr, "No API key") {
			outcome.Failure = ledger.FailureAuth
		}
	}
	return outcome
}

// getErrorMessage returns the error that ended lastMessage, or "" if there was none.
func (p *piParser) getErrorMessage() string {
	if p.stopReason != "error" {
		return ""
	}
	return cmp.Or(sanitizeLine(p.lastMessage.Get("errorMessage").Str, maxLineBytes), "Pi reported an error without a message")
}

// joinPiBlocks joins the content blocks of type blockType. Each block stores its text in a field named blockType.
func joinPiBlocks(message gjson.Result, blockType string) string {
	var parts []string
	for _, block := range message.Get("content").Array() {
		if block.Get("type").Str == blockType {
			parts = append(parts, block.Get(blockType).Str)
		}
	}
	return strings.Join(parts, "\n")
}

func (p *piParser) Parse(line []byte) (events []Event, ok bool) {
	event, eventType := decodeEvent(line)
	toolEvent := p.trackEvent(event, eventType)
	switch eventType {
	case "message_end":
		if event.Get("message.role").Str == "assistant" {
			events = slices.Concat(
				newTextEvents(KindReasoning, joinPiBlocks(p.lastMessage, "thinking")),
				newAssistantEvents(joinPiBlocks(p.lastMessage, "text")),
				newTextEvents(KindError, p.getErrorMessage()),
			)
		}
	case "tool_execution_start":
		events = []Event{toolEvent}
	case "tool_execution_end":
		events = []Event{parsePiToolResult(toolEvent, event)}
	case "auto_retry_start":
		events = newTextEvents(KindNotice, fmt.Sprintf("Retry %d/%d in %.1fs",
			event.Get("attempt").Int(), event.Get("maxAttempts").Int(), event.Get("delayMs").Num/1000))
	case "compaction_start":
		events = newTextEvents(KindNotice, "Compacting the conversation")
	}
	return events, eventType != ""
}

// parsePiToolResult returns result with the exit code, output and diff from event.
func parsePiToolResult(result Event, event gjson.Result) Event {
	output := joinPiBlocks(event.Get("result"), "text")
	result.Failed = event.Get("isError").Bool()
	if event.Get("toolName").Str == "bash" {
		result.Exited = !result.Failed
		if match := piExitCodePattern().FindStringSubmatch(output); match != nil && result.Failed {
			result.Exited = true
			result.ExitCode, _ = strconv.Atoi(match[1])
			output = strings.TrimSuffix(output, match[0])
		}
	}
	result.Detail = sanitizeDetail(output)
	if diff := event.Get("result.details.diff").Str; diff != "" {
		result.setDiff(diff)
	}
	return result
}
