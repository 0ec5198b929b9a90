package crew

import (
	"strings"
	"time"
)

const (
	// initialRetryDelay is the delay after the first failure of an operation. It doubles
	// after each consecutive failure, up to maxRetryDoublings times, because an attempt can cost money.
	initialRetryDelay = time.Minute
	maxRetryDoublings = 5
)

// operation identifies something that the crew does, for retries and for background tasks.
type operation struct {
	// name appears in the log. The names of periodic operations are also keys in state.json.
	name string
	// subject is the title of the item or the ID of the lane, if the operation has one.
	subject string
	// fingerprint is set for an operation that must be attempted again as soon as its item is edited.
	fingerprint string
}

var (
	pruneOperation  = operation{name: "prune"}
	canaryOperation = operation{name: "canary"}
	triageOperation = operation{name: "triage"}
	gardenOperation = operation{name: "garden"}
)

func newCheckOffOperation(entry *Entry) operation {
	return operation{name: "check off", subject: entry.Title}
}

func newResumeOperation(entry *Entry) operation {
	return operation{name: "resume", subject: entry.Lane.ID}
}

// newStartOperation covers both the planning of entry and the start of its lane.
func newStartOperation(entry *Entry) operation {
	return operation{name: "start", subject: entry.Title, fingerprint: entry.fingerprint}
}

func (o operation) String() string { return strings.TrimSpace(o.name + " " + o.subject) }

// backoff has the retry state of each operation whose last attempt failed.
type backoff map[operation]retryState

type retryState struct {
	failureCount int
	retryAt      time.Time
}

func (b backoff) isDelayed(op operation, now time.Time) bool { return now.Before(b[op].retryAt) }

func (b backoff) recordFailure(op operation, now time.Time) {
	failureCount := b[op].failureCount
	delay := initialRetryDelay << min(failureCount, maxRetryDoublings)
	b[op] = retryState{failureCount: failureCount + 1, retryAt: now.Add(delay)}
}

func (b backoff) recordSuccess(op operation) { delete(b, op) }
