// Package async runs work off the Bubble Tea update loop, and applies the results on it.
//
// A command never modifies the model. It returns a [Msg], which the root model calls on the update loop.
package async

import (
	"context"
	"time"

	tea "charm.land/bubbletea/v2"
)

// Msg is the result of a command: a state change to run on the update loop. It returns the next command, or nil.
type Msg func() tea.Cmd

// Apply returns a [Msg] that runs change and starts no command.
func Apply(change func()) Msg {
	return func() tea.Cmd {
		change()
		return nil
	}
}

// ApplyAfter returns a command that runs change on the update loop after delay.
func ApplyAfter(delay time.Duration, change func()) tea.Cmd {
	return tea.Tick(delay, func(time.Time) tea.Msg { return Apply(change) })
}

// ApplyEach returns a command that runs each function from changes on the
// update loop, in order, until changes is closed or ctx is done.
func ApplyEach(ctx context.Context, changes <-chan func()) tea.Cmd {
	return func() tea.Msg {
		select {
		case <-ctx.Done():
			return nil
		case change, ok := <-changes:
			if !ok {
				return nil
			}
			return Msg(func() tea.Cmd {
				change()
				return ApplyEach(ctx, changes)
			})
		}
	}
}
