package agent

import (
	"bytes"
	"cmp"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/nightlane/nightlane/runner/ledger"
)

// claudeParser parses the output of claude --output-format stream-json.
type claudeParser struct {
	started bool
	session string
	// reportedUsage is the total of all result events. pendingUsage is the total of the messages since the last one.
	reportedUsage, pendingUsage ledger.Usage
	// messageUsage is the usage already counted for each message ID. Every line of a message repeats its usage.
	messageUsage recentMap[ledger.Usage]
	runningTools recentMap[Event]
	// lastTextBlock is the model's latest text, which must never be classified as an error message.
	lastTextBlock gjson.Result
	// apiError is the latest assistant event, if that event reported a failed request.
	apiError gjson.Result
	// rateLimitInfo is the latest state of the subscription's usage window.
	rateLimitInfo gjson.Result
	overage       bool
	resultEvent   gjson.Result
	answer        []byte
	deniedTools   deniedTools
}

func (p *claudeParser) Track(line []byte) bool {
	eventType := parseEventType(line)
	if eventType != "user" {
		p.trackEvent(gjson.ParseBytes(line), eventType)
		return eventType != ""
	}
	// Tool results are most of the output, so search for their IDs instead of parsing the line again.
	// The pattern cannot occur inside a JSON string, where its quotes would be escaped.
	for _, value := range bytes.Split(line, []byte(`"tool_use_id":`))[1:] {
		id, _, _ := bytes.Cut(bytes.TrimLeft(value, ` "`), []byte(`"`))
		p.runningTools.remove(string(id))
	}
	return true
}

func (p *claudeParser) trackEvent(event gjson.Result, eventType string) {
	if p.session == "" && eventType != "" {
		p.session = sanitizeSessionID(event.Get("session_id").Str)
	}
	switch eventType {
	case "system":
		p.started = p.started || event.Get("subtype").Str == "init"
		if event.Get("subtype").Str == "permission_denied" {
			p.trackPermissionDenied(event)
		}
	case "assistant":
		p.trackAssistant(event)
	case "stream_event":
		p.trackPartialMessage(event)
	case "rate_limit_event":
		p.rateLimitInfo = event.Get("rate_limit_info")
		p.overage = p.rateLimitInfo.Get("isUsingOverage").Bool()
	case "result":
		p.trackResult(event)
	}
}

func (p *claudeParser) trackAssistant(event gjson.Result) {
	p.started = true
	if event.Get("error").Str != "" {
		p.apiError = event
		return
	}
	p.apiError = gjson.Result{}
	message := event.Get("message")
	p.updateMessageUsage(message.Get("id").Str, parseClaudeUsage(message.Get("usage")))
	for _, block := range message.Get("content").Array() {
		switch block.Get("type").Str {
		case "text":
			p.lastTextBlock = block
		case "tool_use":
			p.runningTools.put(block.Get("id").Str, parseClaudeToolCall(block))
		}
	}
}

// trackPartialMessage reads the exact output token counts that --include-partial-messages adds.
func (p *claudeParser) trackPartialMessage(event gjson.Result) {
	partial := event.Get("event")
	switch partial.Get("type").Str {
	case "message_start":
		p.updateMessageUsage(partial.Get("message.id").Str, parseClaudeUsage(partial.Get("message.usage")))
	case "message_delta":
		p.updateMessageUsage(event.Get("api_message_id").Str, parseClaudeUsage(partial.Get("usage")))
	}
}

// updateMessageUsage adds to pendingUsage the part of usage that has not yet been counted for messageID.
func (p *claudeParser) updateMessageUsage(messageID string, usage ledger.Usage) {
	previous := p.messageUsage.remove(messageID)
	increase := usage.Sub(previous)
	p.pendingUsage = p.pendingUsage.Add(increase)
	p.messageUsage.put(messageID, previous.Add(increase))
}

func (p *claudeParser) trackResult(event gjson.Result) {
	p.reportedUsage = p.computeTotalUsage(event)
	p.pendingUsage = ledger.Usage{}
	p.runningTools = nil
	p.resultEvent = event
	p.trackPermissionDenials(event)
	// Keep the previous answer if a background task started another turn that ends without one.
	if answer := event.Get("structured_output"); answer.IsObject() {
		p.answer = []byte(answer.Raw)
	}
}

// computeTotalUsage returns the call's usage up to and including a result event.
func (p *claudeParser) computeTotalUsage(result gjson.Result) (total ledger.Usage) {
	// Only this field includes subagents and compaction and also excludes the calls before a resume.
	if models := result.Get("model_usage_since_last_result"); models.IsObject() {
		return p.reportedUsage.Add(sumClaudeModelUsage(models))
	}
	if models := result.Get("modelUsage"); len(models.Map()) > 0 {
		total = sumClaudeModelUsage(models)
	} else if usage := parseClaudeUsage(result.Get("usage")); usage.Tokens() > 0 {
		total = p.reportedUsage.Add(usage)
	} else {
		total = p.reportedUsage.Add(p.pendingUsage)
	}
	if cost := result.Get("total_cost_usd"); cost.Type == gjson.Number {
		total.Cost = clampCost(cost.Num)
	}
	return total
}

func parseClaudeUsage(usage gjson.Result) ledger.Usage {
	return ledger.Usage{
		Input:      getTokenCount(usage, "input_tokens"),
		CacheWrite: getTokenCount(usage, "cache_creation_input_tokens"),
		CacheRead:  getTokenCount(usage, "cache_read_input_tokens"),
		Output:     getTokenCount(usage, "output_tokens"),
	}
}

func sumClaudeModelUsage(models gjson.Result) ledger.Usage {
	total := ledger.Usage{Cost: ledger.KnownCost(0)}
	models.ForEach(func(_, usage gjson.Result) bool {
		total = total.Add(ledger.Usage{
			Input:      getTokenCount(usage, "inputTokens"),
			CacheWrite: getTokenCount(usage, "cacheCreationInputTokens"),
			CacheRead:  getTokenCount(usage, "cacheReadInputTokens"),
			Output:     getTokenCount(usage, "outputTokens"),
			Cost:       clampCost(usage.Get("costUSD").Num),
		})
		return true
	})
	return total
}

func (p *claudeParser) Progress() Progress {
	return Progress{
		Usage:   p.reportedUsage.Add(p.pendingUsage),
		Busy:    len(p.runningTools) > 0,
		Closed:  p.resultEvent.Exists(),
		Overage: p.overage,
	}
}

func (p *claudeParser) Outcome(exit Exit) Outcome {
	outcome := Outcome{Usage: p.Progress().Usage, Session: p.session, Overage: p.overage, DeniedTools: p.deniedTools}
	switch {
	case p.resultEvent.Exists() && !isClaudeErrorResult(p.resultEvent):
		outcome.Answer = p.answer
		if outcome.Answer == nil {
			outcome.Answer = extractAnswer(cmp.Or(p.resultEvent.Get("result").Str, p.lastTextBlock.Get("text").Str))
		}
	case p.resultEvent.Exists() || p.apiError.Exists():
		outcome.Detail = sanitizeLine(p.getErrorMessage(), maxLineBytes)
		outcome.Failure = p.classifyFailure(outcome.Detail)
	default:
		outcome.Failure, outcome.Detail = classifyIncompleteCall(exit, p.started, exit.Stderr)
	}
	if outcome.Failure == ledger.FailureUsageLimit || outcome.Overage {
		outcome.ResetAt = parseResetTime(outcome.Detail, exit.At)
		if seconds := p.rateLimitInfo.Get("resetsAt").Int(); seconds > 0 && (p.isQuotaExhausted() || outcome.Overage) {
			outcome.ResetAt = time.Unix(seconds, 0)
		}
	}
	return outcome
}

// isClaudeErrorResult also checks is_error, because the result of a failed request has the subtype "success".
func isClaudeErrorResult(result gjson.Result) bool {
	return result.Get("is_error").Bool() || strings.HasPrefix(result.Get("subtype").Str, "error")
}

func (p *claudeParser) isQuotaExhausted() bool {
	return p.rateLimitInfo.Get("status").Str == "rejected"
}

func (p *claudeParser) wasAborted() bool {
	return strings.HasPrefix(p.resultEvent.Get("terminal_reason").Str, "aborted")
}

// getErrorMessage returns the CLI's description of the failure. It ignores text that the model wrote.
func (p *claudeParser) getErrorMessage() string {
	if p.wasAborted() {
		return "the agent was interrupted"
	}
	resultText := p.resultEvent.Get("result").Str
	if resultText == p.lastTextBlock.Get("text").Str || p.resultEvent.Get("structured_output").IsObject() {
		resultText = ""
	}
	return cmp.Or(
		strings.Join(parseStringList(p.resultEvent.Get("errors")), "; "),
		resultText,
		p.apiError.Get("message.content.0.text").Str,
		"Claude Code reported an error without a message",
	)
}

// classifyFailure uses the CLI's error codes, and uses message only if the codes are ambiguous.
func (p *claudeParser) classifyFailure(message string) ledger.Failure {
	if p.wasAborted() {
		return ledger.FailureInterrupted
	}
	failure := cmp.Or(
		classifyClaudeCode(p.resultEvent.Get("subtype").Str),
		classifyClaudeCode(p.resultEvent.Get("terminal_reason").Str),
		classifyClaudeCode(p.resultEvent.Get("api_error").Str),
		classifyClaudeCode(p.apiError.Get("api_error").Str),
		classifyClaudeCode(p.apiError.Get("error").Str),
		matchRules(priorityRules, message),
		classifyStatus(int(p.resultEvent.Get("api_error_status").Int())),
		classifyMessage(message),
	)
	switch {
	case (failure == ledger.FailureRateLimit || failure == "") && p.isQuotaExhausted():
		return ledger.FailureUsageLimit
	case failure == ledger.FailureRateLimit:
		return cmp.Or(matchRules(priorityRules, message), failure)
	case failure != "":
		return failure
	case !p.started, strings.Contains(message, "[auto_mode_unchecked]"):
		return ledger.FailureConfig
	}
	return ledger.FailureAgent
}

// classifyClaudeCode returns the failure that an error code implies, or "".
func classifyClaudeCode(errorCode string) ledger.Failure {
	switch errorCode {
	case "authentication_failed", "no_credential":
		return ledger.FailureAuth
	case "billing_error":
		return ledger.FailureBilling
	case "usage_limit_reached":
		return ledger.FailureUsageLimit
	case "rate_limit":
		return ledger.FailureRateLimit
	case "server_error", "overloaded", "connection_failed":
		return ledger.FailureTransient
	case "prompt_too_long":
		return ledger.FailureContextTooLong
	case "model_not_found":
		return ledger.FailureConfig
	case "error_max_budget_usd", "error_max_turns":
		return ledger.FailureBudget
	case "error_max_structured_output_retries":
		return ledger.FailureBadResult
	}
	return ""
}
