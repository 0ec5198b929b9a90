package async

import (
	"context"

	tea "charm.land/bubbletea/v2"
)

// Loader runs at most one job at a time, and only when the cache key differs
// from that of the last job. A burst of key changes therefore costs one extra job.
//
// The zero Key means that nothing is loaded. Call all methods on the update loop.
type Loader[Key comparable] struct {
	lastKey Key
	running bool
	// cancel is non-nil while a job of [Loader.StartContext] is running.
	cancel context.CancelFunc
}

// LastKey returns the cache key of the running job, or else of the last one.
func (l *Loader[Key]) LastKey() Key { return l.lastKey }

// IsDue reports whether [Loader.Start] would start a job for key.
func (l *Loader[Key]) IsDue(key Key) bool { return !l.running && l.lastKey != key }

// Invalidate forgets the last cache key, so that a job for that key is due again.
func (l *Loader[Key]) Invalidate() {
	var zero Key
	l.lastKey = zero
}

// Cancel cancels the running job of [Loader.StartContext], if there is one.
func (l *Loader[Key]) Cancel() {
	if l.cancel != nil {
		l.cancel()
	}
}

// Start returns a command that runs job off the update loop, and then the
// function that job returns on the loop. It returns nil if no job is due for key.
func (l *Loader[Key]) Start(key Key, job func() (apply func())) tea.Cmd {
	if !l.IsDue(key) {
		return nil
	}
	l.lastKey = key
	l.running = true
	return func() tea.Msg {
		apply := job()
		return Apply(func() {
			l.running = false
			l.cancel = nil
			apply()
		})
	}
}

// StartContext is [Loader.Start] for a job that can be cancelled.
// The result of a cancelled job is discarded, and key is due again.
func (l *Loader[Key]) StartContext(ctx context.Context, key Key, job func(context.Context) (apply func())) tea.Cmd {
	if !l.IsDue(key) {
		return nil
	}
	ctx, cancel := context.WithCancel(ctx)
	l.cancel = cancel
	return l.Start(key, func() func() {
		defer cancel()
		apply := job(ctx)
		if ctx.Err() != nil {
			return l.Invalidate
		}
		return apply
	})
}
