package crew

import (
	"context"
	"errors"
	"fmt"
	"os"
	"syscall"
	"time"

	"github.com/nightlane/nightlane/runner"
	"github.com/nightlane/nightlane/runner/backlog"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/proc"
	"github.com/nightlane/nightlane/runner/store"
)

// ErrRunning is returned if the repository already has a running crew.
var ErrRunning = errors.New("a crew is already running in this repository; see: nightlane crew status")

const (
	startPollInterval = 10 * time.Millisecond
	stopPollInterval  = 50 * time.Millisecond
	// maxLogBytes is the size above which [Start] rotates the log.
	maxLogBytes = 4 << 20
)

// acquireLock takes the lock that limits a repository to one crew, or returns [ErrRunning].
func acquireLock(r *runner.Runner) (store.Lock, error) {
	dir := r.Store().CrewDir()
	if err := os.MkdirAll(string(dir), 0o700); err != nil {
		return store.Lock{}, err
	}
	lock, err := dir.TryLock()
	if errors.Is(err, store.ErrLocked) {
		return lock, ErrRunning
	}
	return lock, err
}

// IsRunning reports whether the repository has a running crew.
func IsRunning(r *runner.Runner) bool { return r.Store().CrewDir().IsLocked() }

// Start runs `nightlane crew run --forever` as a detached process, and returns once that
// process holds the crew's lock. ignoreSchedule sets [Options.IgnoreSchedule].
func Start(ctx context.Context, r *runner.Runner, ignoreSchedule bool) (pid int, err error) {
	if _, err := runPreflight(r, backlog.Path(r.Root()), nil); err != nil {
		return 0, err
	}
	// The lock and the state are checked here too, because the detached process could only write its error to the log.
	lock, err := acquireLock(r)
	if err != nil {
		return 0, err
	}
	lock.Release()
	file := newStateFile(r)
	if _, err := file.Load(); err != nil {
		return 0, err
	}

	logPath := r.Store().CrewDir().Path("crew.log")
	if info, err := os.Stat(logPath); err == nil && info.Size() > maxLogBytes {
		_ = os.Rename(logPath, logPath+".old")
	}
	pid, exited, err := proc.Detach(r.Root(), logPath, nil, "crew", "run", "--forever", fmt.Sprint("--now=", ignoreSchedule))
	if err != nil {
		return 0, err
	}
	for {
		stored, err := file.Load()
		if err != nil {
			return 0, err
		}
		if stored.Process.PID == pid {
			return pid, nil
		}
		select {
		case <-exited:
			if IsRunning(r) {
				return 0, ErrRunning
			}
			return 0, fmt.Errorf("the crew process exited during startup; see %s", logPath)
		case <-ctx.Done():
			return 0, ctx.Err()
		case <-time.After(startPollInterval):
		}
	}
}

// Stop terminates the crew, and makes its lanes stop after their current iterations.
// It returns the IDs of those lanes, which the next crew resumes.
func Stop(ctx context.Context, r *runner.Runner) (wasRunning bool, stoppedIDs []string, err error) {
	wasRunning = IsRunning(r)
	if err := terminateProcess(ctx, r); err != nil {
		return wasRunning, nil, err
	}
	lanes, err := r.ListLanes()
	errs := []error{err}
	for _, lane := range lanes {
		if lane.Item != "" && lane.State.IsActive() && lane.State != ledger.StatePaused && !lane.Stopping {
			stoppedIDs = append(stoppedIDs, lane.ID)
			errs = append(errs, r.Suspend(ctx, lane.ID))
		}
	}
	return wasRunning, stoppedIDs, errors.Join(errs...)
}

// terminateProcess signals the crew until its lock is free.
// It reads the process for each signal, because a crew that is starting holds the lock before it saves its state.
func terminateProcess(ctx context.Context, r *runner.Runner) error {
	for IsRunning(r) {
		stored, err := newStateFile(r).Load()
		if err != nil {
			return fmt.Errorf("find the crew's process: %w; to stop the crew, send SIGTERM to its \"nightlane crew run\" process", err)
		}
		proc.Signal(stored.Process, syscall.SIGTERM)
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(stopPollInterval):
		}
	}
	return nil
}
