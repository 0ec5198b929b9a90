package agent

import (
	"cmp"
	"encoding/json"

	"github.com/tidwall/gjson"

	"github.com/nightlane/nightlane/runner/bridge"
	"github.com/nightlane/nightlane/runner/ledger"
)

// bridgeParser parses the output of [bridge.Run].
type bridgeParser struct {
	started      bool
	usage        ledger.Usage
	runningTools recentMap[struct{}]
	// finalLine is the line that ended the call. Its Type is empty until then.
	finalLine bridge.Line
	// retryError is the latest failed request, unless the turn has since recovered.
	retryError requestError
}

func (p *bridgeParser) Track(data []byte) bool { return p.trackLine(data).Type != "" }

// trackLine updates the parser's state and returns the decoded line, whose Type is empty if data is not an event.
func (p *bridgeParser) trackLine(data []byte) (line bridge.Line) {
	if json.Unmarshal(data, &line) != nil {
		return bridge.Line{}
	}
	p.retryError = requestError{}
	switch line.Type {
	case retryEventType:
		p.retryError = parseRetryEvent(gjson.ParseBytes(data))
	case bridge.LineStarted:
		p.started = true
	case bridge.LineToolCall:
		p.runningTools.put(line.ID, struct{}{})
	case bridge.LineToolResult:
		p.runningTools.remove(line.ID)
	case bridge.LineUsage:
		if line.Usage != nil {
			p.usage = *line.Usage
		}
	case bridge.LineEnd, bridge.LineFailed:
		line.Failed = line.Failed || line.Type == bridge.LineFailed
		p.finalLine = line
		p.runningTools = nil
	}
	return line
}

func (p *bridgeParser) Parse(data []byte) (events []Event, ok bool) {
	line := p.trackLine(data)
	switch line.Type {
	case bridge.LineStarted:
		events = newTextEvents(KindNotice, "Started "+line.Text)
	case retryEventType:
		events = newTextEvents(KindNotice, p.retryError.message)
	case bridge.LineMessage:
		events = newTextEvents(KindMessage, line.Text)
	case bridge.LineReasoning:
		events = newTextEvents(KindReasoning, line.Text)
	case bridge.LineToolCall:
		events = []Event{newBridgeToolEvent(KindToolCall, line)}
	case bridge.LineToolResult:
		events = []Event{newBridgeToolEvent(KindToolResult, line)}
	case bridge.LineEnd, bridge.LineFailed:
		if line.Failed {
			events = newTextEvents(KindError, line.Text)
		} else {
			events = newAssistantEvents(line.Text)
		}
	}
	return events, line.Type != ""
}

func newBridgeToolEvent(kind EventKind, line bridge.Line) Event {
	return Event{
		Kind:   kind,
		ID:     sanitizeLine(line.ID, maxNameBytes),
		Tool:   sanitizeLine(line.Tool, maxNameBytes),
		Text:   sanitizeLine(line.Text, maxLineBytes),
		Detail: sanitizeDetail(line.Output),
		Failed: line.Failed,
	}
}

func (p *bridgeParser) Progress() Progress {
	return Progress{
		Usage:  p.usage,
		Busy:   len(p.runningTools) > 0,
		Closed: p.finalLine.Type != "" || p.retryError.requiresLongWait(),
	}
}

func (p *bridgeParser) Outcome(exit Exit) Outcome {
	outcome := Outcome{Usage: p.usage}
	switch {
	case p.finalLine.Failed:
		// The agent behind the bridge may be Gemini CLI.
		requestErr := newGeminiRequestError(p.finalLine.Text, p.finalLine.Status)
		requestErr.applyToOutcome(&outcome, exit, cmp.Or(p.finalLine.Failure, ledger.FailureAgent))
	case p.finalLine.Type != "":
		outcome.Answer = extractAnswer(p.finalLine.Text)
	case p.retryError.message != "":
		p.retryError.applyToOutcome(&outcome, exit, ledger.FailureTransient)
	case p.started:
		outcome.Failure, outcome.Detail = classifyIncompleteCall(exit, true, "")
	default:
		outcome.Failure, outcome.Detail = classifyIncompleteCall(exit, false, exit.Stderr)
	}
	return outcome.withResetTime(exit)
}
