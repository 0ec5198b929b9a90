package lane

import (
	"github.com/nightlane/nightlane/runner/budget"
	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/executor"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/policy"
	"github.com/nightlane/nightlane/runner/sandbox"
)

// Worker runs the iteration loop of a lane.
type Worker struct {
	state      *ledger.LaneState
	controller *controller
	scheduler  *scheduler
	programs   *programRunner
	preparer   *preparer
	verifier   *verifier
	branches   *branchSyncer
	pusher     *pusher
	reviewer   *reviewer
	lander     *lander
	iterations *iterationRunner
}

// newWorker creates and connects the components of a running lane. laneSandbox is nil if the sandbox is disabled.
func newWorker(c *core, self process, laneSandbox *sandbox.Sandbox, goal string) *Worker {
	state := c.state
	supervisor := &executor.Executor{
		Clock:       c.clock,
		Tag:         newProcessTag(c.dir),
		RecordPath:  c.dir.Path(jobRecordFile),
		IsSubreaper: self.isSubreaper,
	}
	controller := &controller{state: state, process: self, recorder: c.recorder, mailbox: c.mailbox, executor: supervisor}
	supervisor.Controller = controller
	scheduler := &scheduler{
		state: state, store: c.store, repo: c.worktrees.repository(), clock: c.clock, meter: budget.Meter{Store: c.store},
		recorder: c.recorder, controller: controller, ignoreUsageLimit: self.isResumed,
	}
	programs := &programRunner{
		state: state, dir: c.dir, sandbox: laneSandbox, sandboxSettings: state.Settings.Sandbox, ports: self.ports,
		executor: supervisor, recorder: c.recorder, worktrees: c.worktrees,
	}
	cleaner := &cleaner{state: state, worktrees: c.worktrees, resumedAt: supervisor.ResumedAt}
	verifier := &verifier{state: state, dir: c.dir, repo: c.worktrees.repo, recorder: c.recorder, programs: programs, cleaner: cleaner}
	preparer := &preparer{
		state: state, dir: c.dir, recorder: c.recorder, worktrees: c.worktrees,
		programs: programs, cleaner: cleaner, verifier: verifier,
	}
	gates := &gatePipeline{state: state, recorder: c.recorder, worktrees: c.worktrees, cleaner: cleaner, verifier: verifier}
	gitRunner := &gitRunner{state: state, dir: c.dir, recorder: c.recorder, worktrees: c.worktrees, programs: programs}
	committer := &committer{state: state, dir: c.dir, recorder: c.recorder, worktrees: c.worktrees, gates: gates, git: gitRunner}
	pusher := &pusher{state: state, dir: c.dir, recorder: c.recorder, git: gitRunner}
	auxiliary := &auxiliaryCaller{state: state, dir: c.dir, recorder: c.recorder, scheduler: scheduler, programs: programs, cleaner: cleaner}
	reviewer := &reviewer{
		state: state, goal: goal, repo: c.worktrees.repo, recorder: c.recorder,
		shelver: c.shelver, verifier: verifier, auxiliary: auxiliary,
	}
	lander := &lander{
		state: state, store: c.store, notifier: c.notifier, recorder: c.recorder, worktrees: c.worktrees,
		controller: controller, verifier: verifier, preparer: preparer, pusher: pusher,
	}
	iterations := &iterationRunner{
		state: state, dir: c.dir, goal: goal, recorder: c.recorder, worktrees: c.worktrees, shelver: c.shelver,
		controller: controller, scheduler: scheduler, programs: programs, verifier: verifier, gates: gates,
		committer: committer, auxiliary: auxiliary,
	}
	return &Worker{
		state: state, controller: controller, scheduler: scheduler, programs: programs, preparer: preparer, verifier: verifier,
		branches: c.branches, pusher: pusher, reviewer: reviewer, lander: lander, iterations: iterations,
	}
}

// runLoop runs iterations until the lane ends. It returns a [stopError] or an unexpected error, and never nil.
func (w *Worker) runLoop() error {
	if err := w.programs.recordSandbox(); err != nil {
		return err
	}
	if err := w.scheduler.waitInQueue(); err != nil {
		return err
	}
	if err := w.programs.reopenSandboxIfChanged(); err != nil {
		return err
	}
	if err := w.preparer.prepareLane(); err != nil {
		return err
	}
	if err := w.iterations.resumeConfirmedIteration(); err != nil {
		return err
	}
	for {
		agentModel, err := w.prepareIteration()
		if err != nil {
			return err
		}
		if err := w.iterations.runIteration(agentModel); err != nil {
			return err
		}
	}
}

// prepareIteration performs the steps between two iterations, and returns the agent for the next one.
func (w *Worker) prepareIteration() (agentModel config.AgentModel, err error) {
	if err := w.controller.processCommands(); err != nil {
		return agentModel, err
	}
	if err := w.preparer.prepareIfRecreated(); err != nil {
		return agentModel, err
	}
	if err := w.restoreAndPush(); err != nil {
		return agentModel, err
	}
	if err := w.checkStopConditions(); err != nil {
		return agentModel, err
	}
	agentModel, waited, err := w.scheduler.waitForIteration()
	if err != nil || !waited {
		return agentModel, err
	}
	// The user may have stopped the lane, lowered a limit or committed during the wait.
	if err := w.restoreAndPush(); err != nil {
		return agentModel, err
	}
	return agentModel, w.checkStopConditions()
}

// restoreAndPush commits the work that was shelved for a confirmed false match, if there is any, and then calls syncAndPush.
func (w *Worker) restoreAndPush() error {
	if err := w.iterations.restoreConfirmedShelves(); err != nil {
		return err
	}
	return w.syncAndPush()
}

// syncAndPush brings the head commit to the user's branch and to the remote, as far as the settings require it.
func (w *Worker) syncAndPush() error {
	if err := w.branches.syncBranches(); err != nil {
		return err
	}
	return w.pusher.pushIfNeeded()
}

// checkStopConditions returns a [stopError] if no further iteration may start. Before that it has the work reviewed
// and landed, as configured. Either of those can require more work, and the conditions are then evaluated again.
func (w *Worker) checkStopConditions() error {
	for {
		stop, err := w.findStopCondition()
		if err != nil || stop == nil {
			return err
		}
		stop = policy.ApplyPushFailure(w.state, stop, w.pusher.logPath())
		instructionCount := len(w.state.Instructions)
		decision, err := w.reviewer.reviewBeforeStop(stop)
		switch {
		case err != nil:
			return err
		case decision.Action == policy.ReviewActionFail:
			return newStopError(decision.Stop)
		case decision.Action == policy.ReviewActionRework:
			continue
		case policy.CanRestoreShelf(w.state):
			// The user confirmed a false match during the review.
			if err := w.restoreAndPush(); err != nil {
				return err
			}
			continue
		case len(w.state.Instructions) > instructionCount:
			// An instruction that arrived during the review can require another iteration before the work lands.
			continue
		}
		result, err := w.lander.landIfConfigured(stop)
		if err != nil {
			return err
		}
		if result.outcome != landingRebased {
			return result.extendStop(stop)
		}
	}
}

// findStopCondition verifies a completion claim and runs a progress check if either is due. It returns nil if the lane continues.
func (w *Worker) findStopCondition() (*policy.Stop, error) {
	if err := w.verifier.verifyCompletionClaim(); err != nil {
		return nil, err
	}
	stop, err := w.scheduler.evaluateStopCondition()
	if err != nil || stop != nil || !policy.NeedsProgressCheck(w.state) {
		return stop, err
	}
	stop, err = w.reviewer.checkProgress()
	if err != nil || stop != nil {
		return stop, err
	}
	// The check consumed tokens and time, and the user may have sent a command during it.
	return w.scheduler.evaluateStopCondition()
}
