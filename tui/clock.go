package tui

import (
	"runtime"
	"runtime/debug"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/nightlane/nightlane/panes"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/tui/async"
)

// Each frame keeps the renderer awake for half a second, which is most of an idle workstation's CPU time.
// So after idleTimeout with no activity, the durations on screen are updated only every idleTickInterval.
const (
	idleTimeout      = 10 * time.Second
	idleTickInterval = 10 * time.Second
)

// clock schedules the redraws that advance the durations on screen.
type clock struct {
	// lastActivity is the time of the last user input or lane change.
	lastActivity time.Time
	// nextTick is the time of the earliest scheduled tick, or zero.
	nextTick time.Time
	idle     bool
}

// scheduleTick returns a command for the next tick, unless one is scheduled in time.
// If no lane is running it returns nil, and the program uses no CPU.
func (c *clock) scheduleTick(now time.Time, rows []panes.LaneRow) tea.Cmd {
	idle := now.Sub(c.lastActivity) > idleTimeout
	interval := time.Second
	if idle {
		interval = idleTickInterval
	}
	next := now.Truncate(interval).Add(interval)
	isScheduled := c.nextTick.After(now) && !c.nextTick.After(next)
	if isScheduled || !slices.ContainsFunc(rows, func(row panes.LaneRow) bool { return row.State == ledger.StateRunning }) {
		return nil
	}
	becameIdle := idle && !c.idle
	c.idle = idle
	c.nextTick = next
	tick := async.ApplyAfter(next.Sub(now), func() {
		if c.nextTick.Equal(next) {
			c.nextTick = time.Time{}
		}
	})
	if becameIdle {
		return tea.Batch(releaseMemory, tick)
	}
	return tick
}

// releaseMemory is a command that returns unused memory to the OS.
// It collects twice, because a sync.Pool keeps its buffers through one collection.
func releaseMemory() tea.Msg {
	runtime.GC()
	debug.FreeOSMemory()
	return nil
}
