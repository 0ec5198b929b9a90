package agent

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/text"
)

// UsageLimitWaitThreshold is the shortest retry delay that counts as a usage limit. The lane, not the CLI,
// waits out such a delay, because the lane can display it, share it with other lanes and use a fallback agent.
const UsageLimitWaitThreshold = 2 * time.Minute

// retryEventType is the type of the event that [formatRetryEvent] creates. It is stored in transcripts.
const retryEventType = "nightlane.retry"

// requestError describes a request that the provider rejected or failed to serve.
type requestError struct {
	message string
	// failure and retryDelay are zero if the provider's response does not imply them.
	failure    ledger.Failure
	retryDelay time.Duration
	// failedAt is set only for a request that the CLI is going to retry.
	failedAt time.Time
}

// newRequestError classifies a failed request. status and retryDelay are zero if they are unknown.
func newRequestError(message string, status int, retryDelay time.Duration) requestError {
	e := requestError{
		message:    sanitizeLine(message, maxLineBytes),
		failure:    classifyStatus(status),
		retryDelay: cmp.Or(max(retryDelay, 0), parseRetryDelay(message)),
	}
	if e.failure != ledger.FailureTransient {
		e.failure = cmp.Or(matchRules(priorityRules, e.message), e.failure, classifyMessage(e.message))
	}
	// A quota that resets automatically is a rate limit, not a billing error.
	if e.retryDelay > 0 && (e.failure == "" || e.failure == ledger.FailureBilling) {
		e.failure = ledger.FailureRateLimit
	}
	if e.retryDelay >= UsageLimitWaitThreshold && e.failure == ledger.FailureRateLimit {
		e.failure = ledger.FailureUsageLimit
	}
	return e
}

// requiresLongWait reports whether the call should end instead of waiting for the CLI to retry.
func (e requestError) requiresLongWait() bool {
	return e.retryDelay >= UsageLimitWaitThreshold || e.failure == ledger.FailureUsageLimit
}

// applyToOutcome sets the Failure, Detail and ResetAt of a call that ended with e.
// defaultFailure applies if e is unclassified.
func (e requestError) applyToOutcome(outcome *Outcome, exit Exit, defaultFailure ledger.Failure) {
	outcome.Failure = cmp.Or(e.failure, defaultFailure)
	outcome.Detail = cmp.Or(e.message, "the agent reported an error without a message")
	waitedLong := !e.failedAt.IsZero() && exit.At.Sub(e.failedAt) >= UsageLimitWaitThreshold
	if waitedLong && outcome.Failure == ledger.FailureRateLimit {
		outcome.Failure = ledger.FailureUsageLimit
	}
	if e.retryDelay > 0 {
		outcome.ResetAt = exit.At.Add(e.retryDelay)
	} else if outcome.Failure == ledger.FailureUsageLimit {
		outcome.ResetAt = parseResetTime(e.message, exit.At)
	}
}

// formatRetryEvent returns an event line for a failed request that the CLI reports only on stderr.
func formatRetryEvent(message string) []byte {
	quoted := text.QuoteJSON(sanitizeLine(message, maxLineBytes))
	return fmt.Appendf(nil, `{"type":%q,"at":%d,"message":%s}`, retryEventType, time.Now().Unix(), quoted)
}

// parseRetryEvent is the inverse of [formatRetryEvent].
func parseRetryEvent(event gjson.Result) requestError {
	e := newRequestError(event.Get("message").Str, 0, 0)
	e.failedAt = time.Unix(event.Get("at").Int(), 0)
	return e
}

var (
	retryDelayPattern   = text.LazyRegexp(`(?i)(?:try again|retry|resets?) (?:in|after) ~?((?:\d+(?:\.\d+)? ?(?:ms|h|m|s)[a-z]* ?)+)`)
	durationUnitPattern = text.LazyRegexp(`(ms|h|m|s)[a-z]*| `)
)

// parseRetryDelay returns the last delay in message, such as "try again in 1h0m0s"
// or "retry after 20 seconds". It returns zero if there is none.
func parseRetryDelay(message string) time.Duration {
	matches := retryDelayPattern().FindAllStringSubmatch(message, -1)
	if matches == nil {
		return 0
	}
	duration := strings.ToLower(matches[len(matches)-1][1])
	duration = strings.Replace(duration, "millis", "ms", 1)
	delay, _ := time.ParseDuration(durationUnitPattern().ReplaceAllString(duration, "$1"))
	return delay
}
