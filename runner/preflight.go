package runner

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"

	"github.com/nightlane/nightlane/runner/agent"
	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/forge/github"
	"github.com/nightlane/nightlane/runner/gate"
	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/host"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/proc"
	"github.com/nightlane/nightlane/runner/sandbox"
	"github.com/nightlane/nightlane/runner/text"
)

// ErrNoCommit is returned for a repository without any commit.
var ErrNoCommit = errors.New(`this repository has no commit to start from; make one: git add -A && git commit --allow-empty -m "Start"`)

// LaunchPlan is a lane that has passed its preflight.
type LaunchPlan struct {
	// Spec lacks the fields that depend on the lane's number.
	ledger.Spec
	// Notices are warnings for the user. They are also recorded in the lane's ledger.
	Notices []string
}

func (p *LaunchPlan) addNotice(format string, args ...any) {
	p.Notices = append(p.Notices, text.SingleLine(fmt.Sprintf(format, args...), 1000))
}

// Preflight resolves the settings that a lane would have, and runs every check that needs no agent call.
// It changes nothing. Every error is a [UsageError].
func (l *Launcher) Preflight(overrides []config.Override) (LaunchPlan, error) {
	cfg, err := l.repo.LoadConfig()
	if err != nil {
		return LaunchPlan{}, err
	}
	if err := cfg.Apply(overrides); err != nil {
		return LaunchPlan{}, NewUsageError(err)
	}
	if err := cfg.Normalize(); err != nil {
		return LaunchPlan{}, NewUsageError(err)
	}
	plan := LaunchPlan{Spec: ledger.Spec{Settings: cfg.Settings, Checkout: l.repo.Root()}}
	checkout, err := l.inspectEnvironment(&plan)
	if err != nil {
		return LaunchPlan{}, NewUsageError(err)
	}
	if err := CheckVerifyPrograms(plan.Settings); err != nil {
		return LaunchPlan{}, NewUsageError(err)
	}
	ApplyDetectedCommands(&plan.Settings, checkout.detected)
	if plan.Settings.Verify == nil && !plan.Settings.NoVerify {
		plan.addNotice("no verify command was found, so commits are unverified; name one with --verify")
	}
	if err := l.planWorktree(&plan, checkout.dirtyCount); err != nil {
		return plan, NewUsageError(err)
	}
	if err := l.planDelivery(&plan); err != nil {
		return plan, NewUsageError(err)
	}
	l.addSettingsNotices(&plan)
	return plan, nil
}

// checkoutInfo is what [Launcher.inspectEnvironment] finds in the repository.
type checkoutInfo struct {
	detected   gate.Commands
	dirtyCount int
}

// inspectEnvironment checks git, the sandbox and the agents, and sets the base and the agent in plan.
// The checks run concurrently, because each starts a process. The first error in their order is returned.
func (l *Launcher) inspectEnvironment(plan *LaunchPlan) (info checkoutInfo, err error) {
	repo := l.repo.git
	// ResolveAgents modifies plan.Settings, so the other checks read a copy.
	settings := plan.Settings
	base := cmp.Or(settings.Base, "HEAD")
	getVersion := sync.OnceValue(repo.Version)
	checks := []func() error{
		func() error { return getVersion().Check() },
		func() (err error) {
			plan.BaseCommit = repo.ResolveCommit(base)
			switch {
			case plan.BaseCommit != "":
				info.detected, err = gate.Detect(repo.Git, plan.BaseCommit)
				return err
			case settings.Base != "":
				return fmt.Errorf("--base %q is not a branch or a commit of this repository; see: git branch --all", settings.Base)
			}
			return ErrNoCommit
		},
		repo.CheckIdentity,
		func() error { return l.repo.CheckSandbox(settings, getVersion()) },
		func() error { return ResolveAgents(&plan.Settings) },
		func() (err error) {
			plan.BaseBranch = repo.ResolveBranch(base)
			info.dirtyCount, err = repo.CountDirtyPaths()
			return err
		},
	}
	errs := make([]error, len(checks))
	var group sync.WaitGroup
	for i, check := range checks {
		group.Go(func() { errs[i] = check() })
	}
	group.Wait()
	return info, cmp.Or(errs...)
}

// CheckSandbox returns an error if the sandbox of settings cannot be enforced, or if a hook of the repository would run outside it.
func (r *Repository) CheckSandbox(settings config.Settings, gitVersion git.Version) error {
	layout := sandbox.Layout{Checkout: r.git.Dir, CommonDir: r.git.CommonDir, WorktreesDir: r.local.WorktreesDir(settings)}
	if err := sandbox.Check(settings.Sandbox, layout); err != nil || !settings.Sandbox.Enabled {
		return err
	}
	return r.git.CheckHooksDisabled(gitVersion)
}

// planWorktree checks where the lane works. dirtyCount is the number of uncommitted paths in the checkout.
func (l *Launcher) planWorktree(plan *LaunchPlan, dirtyCount int) error {
	changes := text.Pluralize(dirtyCount, "uncommitted change")
	if !plan.Settings.CurrentBranch {
		if dirtyCount > 0 {
			plan.addNotice("the checkout has %s, which the lane does not see: it starts from %s (%s)",
				changes, cmp.Or(plan.Settings.Base, "HEAD"), git.ShortID(plan.BaseCommit))
		}
		return nil
	}
	switch {
	case plan.Settings.Base != "":
		return errors.New("--current-branch starts from the checkout's HEAD; omit --base")
	case plan.BaseBranch == "":
		return errors.New("--current-branch needs a branch, and HEAD is detached; switch to one, or omit the flag")
	case dirtyCount > 0:
		return fmt.Errorf("--current-branch needs a clean checkout, and it has %s; commit or stash first, or omit the flag", changes)
	}
	plan.addNotice("the lane works in its own worktree, and fast-forwards %s and your checkout after each commit", plan.BaseBranch)
	return host.CheckBranchUnused(l.host, plan.Spec)
}

// planDelivery checks the requirements of the settings push and land, and sets plan.Remote.
func (l *Launcher) planDelivery(plan *LaunchPlan) (err error) {
	if plan.Settings.Push {
		plan.Remote, err = findPushRemote(l.repo.git, plan.BaseBranch)
		if err != nil {
			return err
		}
	}
	if plan.Settings.Land != config.LandManual && plan.BaseBranch == "" {
		return errors.New("--land needs a branch to land on; start from one, with --base")
	}
	if plan.Settings.Land == config.LandPR {
		return github.CheckInstalled()
	}
	return nil
}

// addSettingsNotices warns of settings that are valid, but that may not do what the user expects.
func (l *Launcher) addSettingsNotices(plan *LaunchPlan) {
	settings := plan.Settings
	if len(settings.Scope) > 0 {
		if files, _ := l.ListFilesInScope(*plan); len(files) == 0 {
			plan.addNotice("no file is in the scope (%s) yet, so the lane can only add new ones there", settings.Scope)
		}
	}
	if settings.Land == config.LandMerge && len(settings.Verify) == 0 {
		plan.addNotice("a lane without a verify command is never landed automatically")
	}
	for _, name := range settings.AgentsUsed() {
		adapter, known := agent.ForSettings(settings, name)
		if !known {
			continue
		}
		for _, variable := range adapter.Capabilities().KeyVariables {
			if os.Getenv(variable) != "" {
				plan.addNotice("%s is set, so %s bills that key and not a subscription; unset it if that is not intended", variable, name)
			}
		}
	}
	if err := proc.CheckInhibitorInstalled(); settings.PreventSleep && err != nil {
		plan.addNotice("%v", err)
	}
}

// ListFilesInScope returns the files of the plan's base commit that its contract allows the lane to change.
func (l *Launcher) ListFilesInScope(plan LaunchPlan) ([]string, error) {
	files, err := l.repo.git.OutputFields("ls-tree", "-r", "-z", "--name-only", plan.BaseCommit)
	return slices.DeleteFunc(files, func(file string) bool { return gate.PathViolation(plan.Settings.Contract, file) != "" }), err
}
