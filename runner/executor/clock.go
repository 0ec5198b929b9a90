package executor

import "time"

// Clock measures working time. It uses the monotonic clock, so it does not advance while the machine sleeps.
// The zero value is a stopped clock at zero.
type Clock struct {
	accumulated time.Duration
	// startedAt is zero while the clock is stopped.
	startedAt time.Time
}

// NewClock returns a stopped clock that reads elapsed.
func NewClock(elapsed time.Duration) *Clock { return &Clock{accumulated: elapsed} }

// Start starts the clock. It has no effect on a running clock.
func (c *Clock) Start() {
	if c.startedAt.IsZero() {
		c.startedAt = time.Now()
	}
}

// Stop stops the clock. It has no effect on a stopped clock.
func (c *Clock) Stop() {
	c.accumulated = c.Elapsed()
	c.startedAt = time.Time{}
}

// Elapsed returns the total time for which the clock has run.
func (c *Clock) Elapsed() time.Duration {
	if c.startedAt.IsZero() {
		return c.accumulated
	}
	return c.accumulated + time.Since(c.startedAt)
}
