package main

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"time"

	"github.com/nightlane/nightlane/runner/lanetest"
	"github.com/nightlane/nightlane/tui/tuitest"
)

// frameInterval is the duration of one frame at 60 Hz.
const frameInterval = time.Second / 60

// workstation is a running workstation on an emulated terminal of a typical size.
type workstation struct {
	*tuitest.Screen
	pid int
}

func startWorkstation(t *trial, env *lanetest.Env, args ...string) workstation {
	cmd := env.Command(args...)
	screen := tuitest.Start(t, cmd, 160, 50)
	return workstation{Screen: screen, pid: cmd.Process.Pid}
}

// readRSS returns the workstation's resident memory in kilobytes.
func (w workstation) readRSS() int { return readKilobytes(w.pid, "status", "VmRSS") }

// waitForText returns the time at which expected appeared on the screen.
func (w workstation) waitForText(expected string) time.Time {
	return w.TimeUntil(fmt.Sprintf("%q to appear", expected), func(screen string) bool { return strings.Contains(screen, expected) })
}

// timeKeys types keys, and returns the time until expected appears.
func (w workstation) timeKeys(keys, expected string) time.Duration {
	// Text that remains from an earlier frame would count as the response.
	w.WaitForNoMatch(regexp.QuoteMeta(expected))
	start := waitForRandomPhase()
	w.Type(keys)
	return w.waitForText(expected).Sub(start)
}

// timeSlowestKey opens and closes the help several times, which does not cancel a load that is in progress.
func (w workstation) timeSlowestKey() (slowest time.Duration) {
	const helpText = "previous pane"
	for range 4 {
		slowest = max(slowest, w.timeKeys("?", helpText))
		start := waitForRandomPhase()
		w.Type(tuitest.Esc)
		closedAt := w.TimeUntil("the help to close", func(screen string) bool { return !strings.Contains(screen, helpText) })
		slowest = max(slowest, closedAt.Sub(start))
	}
	return slowest
}

// waitForRandomPhase sleeps for a random part of a frame, so that the next input is not
// synchronized with the rendering. It returns the current time.
func waitForRandomPhase() time.Time {
	time.Sleep(rand.N(frameInterval))
	return time.Now()
}
