package runner

import (
	"strings"
	"time"

	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/host"
	"github.com/nightlane/nightlane/runner/lane"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/status"
)

// Fork starts a lane that continues from the end of iteration n of lane id, with the same goal, settings, notes and
// instructions. A non-empty instruction is added to those.
func (l *Launcher) Fork(id string, n int, instruction string, overrides []config.Override) (status.Lane, error) {
	source := l.host.ReadLane(id)
	if err := checkRewindTarget(source, n); err != nil {
		return status.Lane{}, err
	}
	plan, err := planFork(source, overrides)
	if err != nil {
		return status.Lane{}, NewUsageError(err)
	}
	plan.addNotice("forked from iteration %d of %s", n, id)
	goal, err := source.ReadGoal()
	if err != nil {
		return status.Lane{}, err
	}
	events, err := l.buildForkHistory(source, n)
	if err != nil {
		return status.Lane{}, err
	}
	if instruction != "" {
		instruction, err = NormalizeInstruction(instruction)
		if err != nil {
			return status.Lane{}, err
		}
		events = append(events, ledger.Event{Type: ledger.EventSteered, Text: instruction})
	}
	return l.createLane(plan, host.CreateRequest{Goal: strings.TrimSuffix(goal, "\n"), Events: events, ForkedFrom: id, ForkedAt: n})
}

// planFork copies the spec of source, without its race, backlog item and schedule.
func planFork(source status.Lane, overrides []config.Override) (LaunchPlan, error) {
	cfg := config.Config{Settings: source.Settings}
	cfg.CurrentBranch = false
	if err := cfg.Apply(overrides); err != nil {
		return LaunchPlan{}, err
	}
	// A model name is specific to its agent.
	if cfg.Agent != source.Settings.Agent && cfg.Model == source.Settings.Model {
		cfg.Model = ""
	}
	if err := ResolveAgents(&cfg.Settings); err != nil {
		return LaunchPlan{}, err
	}
	plan := LaunchPlan{Spec: source.Spec}
	plan.Settings = cfg.Settings
	plan.Race = ""
	plan.Item = ""
	plan.After = ""
	plan.Hours = config.Hours{}
	plan.NotBefore = time.Time{}
	return plan, nil
}

// buildForkHistory returns the events that give a fork the instructions and the first n iterations of source.
func (l *Launcher) buildForkHistory(source status.Lane, n int) (events []ledger.Event, err error) {
	rewind, err := lane.NewRewindEvent(l.repo.git.Git, &source.LaneState, n)
	if err != nil {
		return nil, err
	}
	iterations, err := source.ReadIterations(source.Iterations[:n]...)
	if err != nil {
		return nil, err
	}
	for _, instruction := range source.Instructions {
		events = append(events, ledger.Event{Type: ledger.EventSteered, Text: instruction.Text})
	}
	for _, it := range iterations {
		it.SourceLane = source.AuthorLane(&it.IterationSummary)
		// The usage and the question stay with the lane that ran the iteration.
		it.Uncounted = true
		it.Usage = ledger.Usage{}
		it.Result.Question = ledger.Question{}
		if it.Outcome.RetainsChanges() {
			it.Outcome = ledger.OutcomeUnchanged
		}
		events = append(events, ledger.Event{Type: ledger.EventIterationFinished, Iteration: &it})
	}
	return append(events, rewind), nil
}
