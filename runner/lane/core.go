package lane

import (
	"errors"

	"github.com/nightlane/nightlane/runner/executor"
	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/store"
)

// core contains the components that do not need a running process. The caller of openCore must hold the lane's lock.
type core struct {
	state     *ledger.LaneState
	store     store.Store
	dir       store.LaneDir
	clock     *executor.Clock
	notifier  *notifier
	recorder  *recorder
	mailbox   *mailbox
	worktrees *worktreeManager
	branches  *branchSyncer
	shelver   *shelver
	recovery  *recovery
	finalizer *finalizer
}

// openCore opens the ledger of the lane id in the repository whose common git directory is gitDir.
// The caller must call recorder.close.
func openCore(gitDir, id string) (*core, error) {
	records := store.New(gitDir)
	dir := records.LaneDir(id)
	writer, err := ledger.OpenWriter(dir.LedgerPath())
	if err != nil {
		return nil, err
	}
	state := &writer.State
	history, err := state.ReadHistory()
	if err != nil {
		return nil, errors.Join(err, writer.Close())
	}
	env := executor.NewEnvironment(executor.EnvironmentOptions{}).WithVariables(string(newProcessTag(dir)))
	repo := git.Git{Dir: gitDir, Env: env.Env}

	c := &core{state: state, store: records, dir: dir, clock: executor.NewClock(state.ActiveDuration)}
	c.notifier = &notifier{state: state, dir: dir}
	c.recorder = &recorder{state: state, history: history, writer: writer, dir: dir, clock: c.clock, notifier: c.notifier}
	c.mailbox = &mailbox{state: state, dir: dir, recorder: c.recorder}
	c.worktrees = &worktreeManager{state: state, store: records, dir: dir, repo: repo, recorder: c.recorder}
	c.branches = &branchSyncer{state: state, recorder: c.recorder, worktrees: c.worktrees}
	c.shelver = &shelver{state: state, repo: repo, recorder: c.recorder, worktrees: c.worktrees}
	c.recovery = &recovery{state: state, dir: dir, repo: repo, recorder: c.recorder, worktrees: c.worktrees, shelver: c.shelver}
	c.finalizer = &finalizer{
		state: state, dir: dir, clock: c.clock,
		notifier: c.notifier, recorder: c.recorder, worktrees: c.worktrees, shelver: c.shelver,
	}
	return c, nil
}
