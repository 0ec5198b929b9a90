package lane

import (
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/nightlane/nightlane/runner/executor"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/notify"
	"github.com/nightlane/nightlane/runner/ports"
	"github.com/nightlane/nightlane/runner/proc"
	"github.com/nightlane/nightlane/runner/secrets"
	"github.com/nightlane/nightlane/runner/store"
	"github.com/nightlane/nightlane/runner/text"
)

const (
	// WakeSignal makes a lane's process read its mailbox.
	WakeSignal = syscall.SIGUSR1
	// LogFile is the file in a lane's directory that receives the standard error of its process.
	LogFile = "process.log"
	// jobRecordFile is the file in a lane's directory that identifies the running program.
	jobRecordFile = "job.json"
)

// process contains the process-wide resources of a running lane.
type process struct {
	signals <-chan os.Signal
	// inhibitorLost receives the cause if the machine can no longer be kept awake. It may be nil.
	inhibitorLost <-chan error
	isSubreaper   bool
	// isResumed is set unless this is the lane's first process.
	isResumed bool
	ports     ports.Block
}

// Run runs the lane id until it ends. The caller must hold the lane's lock, and must start no other child process.
func Run(gitDir, id string) error {
	c, err := openCore(gitDir, id)
	if err != nil {
		return err
	}
	defer c.recorder.close()
	secrets.LoadEnvFiles(c.state.Checkout, c.state.Settings.Copy)

	signals := make(chan os.Signal, 8)
	// SIGHUP is caught and not ignored, because child processes would inherit an ignored disposition.
	signal.Notify(signals, WakeSignal, syscall.SIGHUP, syscall.SIGTERM, syscall.SIGINT)
	self := process{signals: signals, isResumed: c.state.StartCount > 0}
	// The inhibitor and the outbox must start before SetSubreaper, or they would be terminated with each program.
	if c.state.Settings.PreventSleep && proc.CheckInhibitorInstalled() == nil {
		inhibitor := proc.InhibitSleep("lane " + id)
		defer inhibitor.Release()
		self.inhibitorLost = inhibitor.Lost
	}
	c.notifier.outbox = notify.OpenOutbox(os.Stderr)
	defer c.notifier.outbox.Close()
	self.isSubreaper = proc.SetSubreaper()

	if err := c.recorder.recordEvent(ledger.Event{Type: ledger.EventStarted, Process: proc.Self()}); err != nil {
		return err
	}
	c.dir.ReserveSpace()
	c.clock.Start()
	return c.finalizer.endLane(c.branches.fastForwardBeforeStop(runWorker(c, self)))
}

// runWorker runs a [Worker] and returns the reason why the lane ends. It converts a panic to an error.
func runWorker(c *core, self process) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			fmt.Fprintf(os.Stderr, "%v\n%s", cause, debug.Stack())
			killLeftoverProcesses(c.dir)
			err = fmt.Errorf("internal error in Nightlane: %v; the stack trace is in %s", cause, c.dir.Path(LogFile))
		}
	}()
	goal, err := text.ReadFile(c.dir.GoalPath())
	if err != nil {
		return err
	}
	laneSandbox, err := executor.OpenSandbox(c.state.Settings, c.state.Checkout)
	if err != nil {
		return err
	}
	closeSandbox := laneSandbox.Close
	defer func() { closeSandbox() }()
	self.ports, err = ports.Reserve(string(c.dir), laneSandbox.ListForwardedPorts())
	if err != nil {
		return err
	}
	defer self.ports.Release()
	if self.isResumed || c.state.RunsInCheckout() {
		if err := c.recovery.recoverLane(c.state.AwaitingAnswer); err != nil {
			return err
		}
	}
	worker := newWorker(c, self, laneSandbox, goal)
	closeSandbox = worker.programs.closeSandbox
	return worker.runLoop()
}

// newProcessTag returns the tag of all processes that the lane in dir starts.
func newProcessTag(dir store.LaneDir) proc.EnvTag { return proc.NewEnvTag(string(dir)) }

// killLeftoverProcesses kills the programs that this or an earlier process of the lane in dir left running.
func killLeftoverProcesses(dir store.LaneDir) {
	proc.KillRecorded(dir.Path(jobRecordFile))
	proc.KillTagged(newProcessTag(dir))
}
