package agent

import (
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"

	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/text"
)

// classifyStatus returns the failure that an HTTP status implies, or "" if the status is ambiguous.
func classifyStatus(status int) ledger.Failure {
	switch {
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return ledger.FailureAuth
	case status == http.StatusPaymentRequired:
		return ledger.FailureBilling
	case status == http.StatusNotFound:
		return ledger.FailureConfig
	case status == http.StatusRequestEntityTooLarge:
		return ledger.FailureContextTooLong
	case status == http.StatusTooManyRequests:
		return ledger.FailureRateLimit
	case status == http.StatusRequestTimeout, status >= http.StatusInternalServerError:
		return ledger.FailureTransient
	}
	return ""
}

// failureRule maps the error messages that match pattern to failure.
type failureRule struct {
	failure ledger.Failure
	pattern func() *regexp.Regexp
}

// newFailureRule returns a rule that matches any of the regular expressions in alternatives, ignoring case.
func newFailureRule(failure ledger.Failure, alternatives ...string) failureRule {
	return failureRule{failure: failure, pattern: text.LazyRegexp("(?i)" + strings.Join(alternatives, "|"))}
}

// priorityRules take precedence over the HTTP status. Providers send several
// of these errors with status 429 or 400, which alone would be misclassified.
var priorityRules = []failureRule{
	newFailureRule(ledger.FailureUsageLimit, `usage[ _]limit|hit your (?:\w+ )?limit`),
	newFailureRule(ledger.FailureBilling,
		`quota exceeded|insufficient_quota|exceeded your current quota`,
		`credit balance|out of credits|spend cap|billing details`),
	newFailureRule(ledger.FailureContextTooLong, `context[ _](?:window|length)|prompt is too long`),
}

// fallbackRules apply if the HTTP status is missing or ambiguous.
var fallbackRules = []failureRule{
	newFailureRule(ledger.FailureAuth,
		`unauthorized|authentication[ _](?:failed|error|required)|(?:invalid|incorrect|missing)[ _]api[ _]key`,
		`not (?:logged|signed) in|(?:log|sign) ?in again|run /login`,
		`token (?:has |is )?(?:expired|been revoked|could not be refreshed)`),
	newFailureRule(ledger.FailureRateLimit, `rate[ _]limit|too many requests`),
	newFailureRule(ledger.FailureConfig,
		`model.{0,100}(?:does not exist|not found|not supported)|model_not_found`,
		`missing environment variable|invalid[ _](?:json_)?schema`),
	newFailureRule(ledger.FailureTransient,
		`high demand|at capacity|overloaded|server[ _]error|service unavailable|bad gateway|temporar|timed out`,
		`connection (?:failed|refused|reset|closed|error)|stream (?:disconnected|closed)`,
		`error sending request|network error|socket hang up|\bE(?:CONN[A-Z]+|TIMEDOUT|NOTFOUND|AI_AGAIN)\b`),
}

// matchRules returns the failure of the first rule that matches message, or "".
func matchRules(rules []failureRule, message string) ledger.Failure {
	for _, rule := range rules {
		if rule.pattern().MatchString(message) {
			return rule.failure
		}
	}
	return ""
}

var httpStatusPattern = text.LazyRegexp(`(?i)\b(?:status(?: code)?|API Error|HTTP)"?:? ?([45]\d\d)\b`)

// classifyMessage returns the failure that an unstructured error message implies, or "".
// message must come from the CLI or its provider, never from the model.
func classifyMessage(message string) ledger.Failure {
	var status int
	if match := httpStatusPattern().FindStringSubmatch(message); match != nil {
		status, _ = strconv.Atoi(match[1])
	}
	if status >= http.StatusInternalServerError {
		return ledger.FailureTransient
	}
	return cmp.Or(matchRules(priorityRules, message), classifyStatus(status), matchRules(fallbackRules, message))
}

// classifyIncompleteCall classifies a call that printed no final event. started is true
// if the CLI began a turn. lastError is the CLI's last error message, and may be empty.
func classifyIncompleteCall(exit Exit, started bool, lastError string) (failure ledger.Failure, detail string) {
	lastError = text.Tail(text.SingleLine(lastError, len(lastError)*3), maxLineBytes)
	switch {
	case exit.wasKilled():
		return ledger.FailureInterrupted, strings.TrimSuffix("the agent was terminated before it returned a result: "+lastError, ": ")
	case exit.Code == 0:
		return cmp.Or(classifyMessage(lastError), ledger.FailureBadResult), cmp.Or(lastError, "the agent exited without a result")
	}
	defaultFailure := ledger.FailureConfig
	if started {
		defaultFailure = ledger.FailureInterrupted
	}
	defaultDetail := fmt.Sprintf("the agent exited with code %d without a result", exit.Code)
	return cmp.Or(classifyMessage(lastError), defaultFailure), cmp.Or(lastError, defaultDetail)
}
