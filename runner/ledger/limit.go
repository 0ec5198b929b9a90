package ledger

import (
	"fmt"
	"time"

	"github.com/nightlane/nightlane/runner/config"
)

// costEpsilon absorbs the rounding error of a sum of costs, in dollars.
const costEpsilon = 1e-9

// DescribeLimit returns the message for reaching the limit key, whose formatted value is value.
func DescribeLimit(key config.Key, value string) string {
	return fmt.Sprintf("reached --%s %s", key.Flag(), value)
}

// LimitReached returns the limit that forbids another iteration, or "" if none does.
func (l *LaneState) LimitReached() Reason {
	if limit := l.Settings.Limits.Iterations; limit > 0 && l.CountedIterations() >= int(limit) {
		return ReasonMaxIterations
	}
	return l.ExceededLimit(l.ActiveDuration, Usage{})
}

// ExceededLimit applies [ExceededLimit] to the lane. pendingUsage is usage that l.Usage does not include yet.
func (l *LaneState) ExceededLimit(activeDuration time.Duration, pendingUsage Usage) Reason {
	return ExceededLimit(l.Settings.Limits, activeDuration, l.Usage.Add(pendingUsage))
}

// ExceededLimit returns the time, token or cost limit that activeDuration or usage has reached, or "" if none.
func ExceededLimit(limits config.Limits, activeDuration time.Duration, usage Usage) Reason {
	switch {
	case limits.Time > 0 && activeDuration >= time.Duration(limits.Time):
		return ReasonMaxTime
	case limits.Tokens > 0 && usage.Tokens() >= int64(limits.Tokens):
		return ReasonMaxTokens
	case limits.Cost > 0 && usage.Cost.USD >= float64(limits.Cost)-costEpsilon:
		return ReasonMaxCost
	}
	return ""
}
