package crew

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/nightlane/nightlane/runner"
	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/executor"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/planner"
	"github.com/nightlane/nightlane/runner/status"
)

// runningLoop is a loop that runs on fake services inside a synctest bubble, where time is simulated.
type runningLoop struct {
	t           *testing.T
	fake        *fakeServices
	laneChanges chan struct{}
	stop        context.CancelFunc
	hasExited   bool
	err         error
}

func startLoop(t *testing.T, fake *fakeServices, forever bool) *runningLoop {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	running := &runningLoop{t: t, fake: fake, laneChanges: make(chan struct{}), stop: cancel}
	var initial state
	initial.reset(ledger.Process{}, testBacklogPath, true)
	l := newLoop(
		Options{File: testBacklogPath, Forever: forever, Log: func(message string) { t.Log(message) }},
		services{backlog: fake, lanes: fake, planner: fake, repository: fake, budget: fake, notifier: fake, state: fake, sleep: fake},
		initial,
	)
	go func() {
		_, running.err = l.run(ctx, running.laneChanges)
		running.hasExited = true
	}()
	return running
}

// assertEffects waits until the loop and its tasks are blocked, and compares the new effects in any order.
func (r *runningLoop) assertEffects(expected ...string) {
	r.t.Helper()
	synctest.Wait()
	actual := r.fake.takeEffects()
	slices.Sort(actual)
	slices.Sort(expected)
	assertEqual(r.t, "effects", strings.Join(actual, ", "), strings.Join(expected, ", "))
}

// triggerCycle makes the loop read its services again.
func (r *runningLoop) triggerCycle() { r.laneChanges <- struct{}{} }

func (r *runningLoop) changeLane(lane status.Lane) {
	r.fake.setLane(lane)
	r.triggerCycle()
}

func TestLoop_ContinuesWhileCallHangs(t *testing.T) {
	for _, hangingCall := range []string{"draft slow", "review slow", "triage", "garden"} {
		t.Run(hangingCall, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				fake := newFakeServices("slow", "a", "b")
				fake.config.Crew.Plan = true
				fake.hasDefect = true
				fake.gardenInput = "defect"
				fake.blockCall(hangingCall)
				loop := startLoop(t, fake, true)
				synctest.Wait()
				effects := fake.takeEffects()
				assertEqual(t, "the call has started", slices.Contains(effects, hangingCall), true)
				assertEqual(t, "item a has started", slices.Contains(effects, "start a"), true)
				assertEqual(t, "item b, which has no slot, is planned", slices.Contains(effects, "draft b"), false)

				loop.changeLane(newLane("a", ledger.StateCrashed))
				loop.assertEffects("resume a")

				loop.changeLane(newLane("a", ledger.StateDone, withLandedCommit))
				loop.assertEffects("check off a", "draft b", "review b", "start b")

				fake.markdown += formatChecklist("c")
				loop.triggerCycle()
				loop.assertEffects()
				fake.config.Crew.Parallel = 3
				loop.triggerCycle()
				loop.assertEffects("draft c", "review c", "start c")

				loop.stop()
				loop.assertEffects("cancel " + hangingCall)
				assertEqual(t, "hasExited", loop.hasExited, true)
				assertEqual(t, "rejection count", len(fake.savedState.Rejections), 0)
				assertEqual(t, "sleepInhibited", fake.sleepInhibited, false)
			})
		})
	}
}

func TestLoop_WithoutForeverWaitsForCalls(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		fake := newFakeServices()
		fake.config.Crew.Canary = config.List{"false"}
		fake.config.Crew.CanaryInterval = config.Duration(time.Nanosecond)
		calls := []string{"canary", "triage", "garden"}
		var results []chan<- error
		for _, call := range calls {
			results = append(results, fake.blockCall(call))
		}
		loop := startLoop(t, fake, false)
		for i, call := range calls {
			loop.assertEffects(call)
			assertEqual(t, "hasExited during "+call, loop.hasExited, false)
			results[i] <- nil
		}
		loop.assertEffects()
		assertEqual(t, "hasExited", loop.hasExited, true)
		assertEqual(t, "saved garden fingerprint", fake.savedState.GardenFingerprint, fake.gardenInput)
	})
}

func TestLoop_SerializesItemsWhoseDraftedScopesOverlap(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		fake := newFakeServices("a", "b")
		fake.config.Crew.Plan = true
		fake.draftedScope = []string{"src/**"}
		reviewB := fake.blockCall("review b")
		loop := startLoop(t, fake, true)
		loop.assertEffects("draft a", "review a", "start a", "draft b", "review b")
		reviewB <- nil
		loop.assertEffects()
		loop.changeLane(newLane("a", ledger.StateDone))
		loop.assertEffects("start b")
	})
}

func TestLoop_SkipsItemWhoseScopeOverlaps(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		loop := startLoop(t, newFakeServices("a (scope: src)", "b (scope: src/b)", "c (scope: docs)", "d"), true)
		loop.assertEffects("start a", "start c")
	})
}

func TestLoop_RetriesFailedReviewWithoutNewDraft(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		fake := newFakeServices("a")
		fake.config.Crew.Plan = true
		review := fake.blockCall("review a")
		loop := startLoop(t, fake, false)
		review <- executor.CallError{AuxiliaryCall: ledger.AuxiliaryCall{Failure: ledger.FailureRateLimit}}
		loop.assertEffects("draft a", "review a")

		failedAt := time.Now()
		review <- nil
		assertEqual(t, "retry delay", time.Since(failedAt), initialRetryDelay)
		loop.assertEffects("review a", "start a")
	})
}

func TestLoop_RejectedPlanFreesSlot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		fake := newFakeServices("a", "b")
		fake.config.Crew.Plan = true
		fake.config.Crew.Parallel = 1
		review := fake.blockCall("review a")
		loop := startLoop(t, fake, true)
		loop.assertEffects("draft a", "review a")
		review <- runner.NewUsageError(planner.ErrPlanRejected)
		loop.assertEffects("draft b", "review b", "start b")
		assertEqual(t, "saved rejection", fake.savedState.PlanRejections[parseEntry("a").fingerprint], planner.ErrPlanRejected.Error())
		assertEqual(t, "notification count", len(fake.notifications), 1)
	})
}

func TestLoop_StartsNothingIfSpendingIsUnknown(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		fake := newFakeServices("a", "b")
		fake.setLane(newLane("a", ledger.StateDone, withLandedCommit))
		fake.hasDefect = true
		fake.budgetErr = errors.New("calls.jsonl is unreadable")
		loop := startLoop(t, fake, false)
		loop.assertEffects("check off a")
		assertEqual(t, "error", loop.err, fake.budgetErr)
	})
}
