package runner

import (
	"context"
	"slices"

	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/executor"
	"github.com/nightlane/nightlane/runner/gate"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/scratch"
	"github.com/nightlane/nightlane/runner/status"
)

// Verifier runs a project's commands outside a lane's process. It calls no agent, and records nothing but denials.
type Verifier struct {
	controller *Controller
	repo       *Repository
}

// verifyCommit checks commit out in a scratch worktree, and runs the setup and verify commands of settings there.
func (v *Verifier) verifyCommit(ctx context.Context, settings config.Settings, commit string, reportProgress func(string)) ([]executor.Step, error) {
	reportProgress("creating a scratch worktree")
	tree, err := scratch.Create(v.repo.git, v.repo.local.WorktreesDir(settings), commit, settings.Copy, settings.Sandbox)
	if err != nil {
		return nil, err
	}
	defer tree.Close()
	return executor.RunSteps(ctx, executor.NewScratchWorkspace(tree), settings, reportProgress)
}

// VerifyBase runs the setup and verify commands of plan on its base commit, in a scratch worktree.
func (v *Verifier) VerifyBase(ctx context.Context, plan LaunchPlan, reportProgress func(string)) ([]executor.Step, error) {
	if len(plan.Settings.Setup) == 0 && len(plan.Settings.Verify) == 0 {
		return nil, nil
	}
	return v.verifyCommit(ctx, plan.Settings, plan.BaseCommit, reportProgress)
}

// RunInCheckout runs commands in the user's checkout, without a sandbox. It returns the first that fails, or nil.
func (v *Verifier) RunInCheckout(ctx context.Context, settings config.Settings, commands []string) (*executor.Step, error) {
	// Setup commands, unlike verify commands, stop at the first failure.
	settings.Setup = commands
	settings.Verify = nil
	workspace := executor.NewCheckoutWorkspace(v.repo.Root(), v.repo.store.CrewDir())
	steps, err := executor.RunSteps(ctx, workspace, settings, func(string) {})
	if err != nil || len(steps) == 0 || steps[len(steps)-1].Passed {
		return nil, err
	}
	return &steps[len(steps)-1], nil
}

// Verification is the current result of the gates on a lane's head commit.
type Verification struct {
	ledger.Evidence
	// Steps are the commands that ran on the head commit.
	Steps []executor.Step
}

// Verify runs the gates of lane on its head commit in scratch worktrees. Missing lists what the goal still lacks.
func (v *Verifier) Verify(ctx context.Context, lane status.Lane, reportProgress func(string)) (result Verification, err error) {
	if lane.LedgerErr != nil {
		return result, lane.LedgerErr
	}
	runCommands := func(commit string, commands []string) (checks []ledger.Check, err error) {
		if len(commands) == 0 {
			return nil, nil
		}
		settings := v.repo.applyCurrentSandbox(lane.Settings)
		settings.Verify = commands
		steps, err := v.verifyCommit(ctx, settings, commit, reportProgress)
		v.controller.recordDenials(ctx, []status.Lane{lane}, executor.ListDenials(steps))
		isHead := commit == lane.Head
		for _, step := range steps {
			// A setup failure counts against the head, but on the base it does not reproduce a bug.
			if !step.Setup || isHead && !step.Passed {
				checks = append(checks, step.Check)
			}
		}
		if isHead {
			result.Steps = append(result.Steps, steps...)
		}
		return checks, err
	}
	checks, err := runCommands(lane.Head, lane.Settings.Verify)
	if err != nil {
		return result, err
	}
	result.Evidence, err = gate.CollectEvidence(v.repo.git.Git, &lane.LaneState, checks, runCommands)
	if err != nil {
		return result, err
	}
	err = v.addStaticFindings(lane, &result.Evidence)
	return result, err
}

// addStaticFindings adds to evidence the results that need no command: the scope, the review and the flags.
func (v *Verifier) addStaticFindings(lane status.Lane, evidence *ledger.Evidence) error {
	changes, err := v.repo.git.DiffTrees(lane.BaseCommit, lane.Head)
	if err != nil {
		return err
	}
	violation, err := gate.CheckScope(v.repo.git.Git, lane.Settings.Contract, lane.BaseCommit, lane.Head, changes)
	if err != nil {
		return err
	}
	if violation != "" {
		evidence.Missing = append(evidence.Missing, violation)
	}
	if lane.Settings.Review == config.ReviewGate && len(changes) > 0 && !lane.HeadVerdict().IsApproval() {
		evidence.Missing = append(evidence.Missing, "the reviewer has not approved this commit")
	}
	if len(lane.Settings.Verify) == 0 {
		evidence.Flags = append(evidence.Flags, ledger.FlagUnverified)
	}
	for _, flag := range lane.Flags() {
		// The new evidence alone decides whether the bug is reproduced.
		if flag != ledger.FlagNotReproduced && !slices.Contains(evidence.Flags, flag) {
			evidence.Flags = append(evidence.Flags, flag)
		}
	}
	return nil
}
