package host

import (
	"context"
	"time"
)

const maxPollInterval = 100 * time.Millisecond

// Poller sleeps between the polls of a wait, for an interval that grows with the length of the wait.
// For a command, polling is cheaper than a file watch, which wakes for each transcript line and delays the exit.
type Poller struct {
	Start       time.Time
	MinInterval time.Duration
	// Wake ends one sleep early when it closes. It may be nil.
	Wake <-chan struct{}
}

// NewPoller returns a poller for a wait that starts now, and that usually ends within milliseconds.
func NewPoller() *Poller { return &Poller{Start: time.Now(), MinInterval: 2 * time.Millisecond} }

// Sleep waits for the next poll. It returns ctx.Err() if ctx is done first.
func (p *Poller) Sleep(ctx context.Context) error {
	// The interval stays at MinInterval for the first 32 polls.
	interval := min(max(time.Since(p.Start)/32, p.MinInterval), maxPollInterval)
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-p.Wake:
		p.Wake = nil
	case <-time.After(interval):
	}
	return nil
}
