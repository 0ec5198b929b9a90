package budget

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/store"
	"github.com/nightlane/nightlane/runner/text"
)

const (
	minBackoff = 2 * time.Second
	maxBackoff = 10 * time.Minute
	// resetMargin compensates for a provider whose clock is slightly behind the local clock.
	resetMargin = 2 * time.Second
)

// RetryAt returns the time of the next attempt. That is shortly after resetAt if resetAt is in the future.
// Otherwise the delay doubles with attemptCount, the number of failed attempts.
func RetryAt(resetAt time.Time, attemptCount int) time.Time {
	// Round(0) removes the monotonic reading, which does not advance while the machine sleeps.
	now := time.Now().Round(0)
	if resetAt.After(now) {
		return resetAt.Add(resetMargin)
	}
	exponent := min(max(attemptCount-1, 0), 16)
	return now.Add(min(minBackoff<<exponent, maxBackoff))
}

// UsageLimit records that an agent has reached its usage limit.
// The limit applies to the user's account, so the lanes of all repositories share the record.
type UsageLimit struct {
	Until  time.Time `json:"until"`
	Detail string    `json:"detail"`
	// Attempts is the number of consecutive calls that the limit has rejected.
	Attempts int `json:"tries"`
}

// IsActive reports whether the limit would reject a call now.
func (l UsageLimit) IsActive() bool { return time.Now().Before(l.Until) }

func usageLimitPath(agent string) string {
	return filepath.Join(config.StateDir("limits"), text.Head(url.QueryEscape(agent), 200)+".json")
}

// LoadUsageLimit returns the latest recorded limit of agent, or the zero value if there is none.
// It returns a [store.ReadError] if the record is unreadable. The caller must not call the agent
// in that case, because the record also prevents overage charges.
func LoadUsageLimit(agent string) (UsageLimit, error) {
	return store.ReadJSON[UsageLimit](usageLimitPath(agent))
}

// RecordUsageLimit records, for all lanes, that agent has reached its limit. resetAt is zero if the reset time is unknown.
func RecordUsageLimit(agent, detail string, resetAt time.Time) error {
	previous, err := LoadUsageLimit(agent)
	if err != nil {
		return err
	}
	// Concurrent calls are rejected together, and must count as one attempt.
	if previous.IsActive() && !resetAt.After(time.Now()) {
		return nil
	}
	path := usageLimitPath(agent)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return fmt.Errorf("record the usage limit of %s: %w", agent, err)
	}
	attempts := previous.Attempts + 1
	return store.WriteJSON(path, UsageLimit{Until: RetryAt(resetAt, attempts), Detail: detail, Attempts: attempts})
}

// ClearUsageLimit removes a limit of agent that was recorded before callStartedAt, the start of a successful call.
func ClearUsageLimit(agent string, callStartedAt time.Time) {
	path := usageLimitPath(agent)
	if info, err := os.Stat(path); err == nil && info.ModTime().Before(callStartedAt) {
		_ = os.Remove(path)
	}
}
