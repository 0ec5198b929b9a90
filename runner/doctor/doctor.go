// Package doctor checks everything that lanes depend on: git, the repository, the config, the agents and the machine.
// It calls no model.
package doctor

import (
	"context"
	"sync"

	"github.com/nightlane/nightlane/runner"
	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/text"
)

// Status is the result of a check.
type Status string

// The results of a check.
const (
	StatusOK Status = "ok"
	// StatusSkipped means that the current settings do not need the checked feature.
	StatusSkipped Status = "skipped"
	StatusProblem Status = "problem"
)

// Diagnosis is the result of one check. For a problem, Detail includes the remedy.
type Diagnosis struct {
	Name   string `json:"name"`
	Status Status `json:"status"`
	Detail string `json:"detail"`
	// Instructions tells the user how to get an optional feature that is missing. It has several lines.
	Instructions string `json:"instructions,omitempty"`
}

// diagnose returns a problem if err is set, and else a success with detail.
func diagnose(detail string, err error) Diagnosis {
	if err != nil {
		return Diagnosis{Status: StatusProblem, Detail: err.Error()}
	}
	return Diagnosis{Status: StatusOK, Detail: detail}
}

func skip(detail string) Diagnosis { return Diagnosis{Status: StatusSkipped, Detail: detail} }

// checker contains the inputs that the checks share.
type checker struct {
	dir        string
	gitVersion git.Version
	// runner is nil if openErr is set.
	runner    *runner.Runner
	openErr   error
	settings  config.Settings
	configErr error
	agentsErr error
}

func newChecker(dir string) *checker {
	c := &checker{dir: dir, gitVersion: git.New(dir).Version()}
	c.runner, c.openErr = runner.Open(dir)
	root := ""
	if c.openErr == nil {
		root = c.runner.Root()
	}
	cfg, loadErr := config.Load(root)
	// The other checks use whatever could be loaded, so the settings are normalized even after an error.
	c.configErr = cfg.Normalize()
	if loadErr != nil {
		c.configErr = loadErr
	}
	c.settings = cfg.Settings
	c.agentsErr = runner.ResolveAgents(&c.settings)
	return c
}

// Run checks the repository that contains dir. The checks run concurrently, and are returned in a fixed order.
func Run(ctx context.Context, dir string) []Diagnosis {
	type check struct {
		name string
		run  func() Diagnosis
	}
	c := newChecker(dir)
	checks := []check{
		{name: "git", run: c.checkGit},
		{name: "repository", run: c.checkRepository},
		{name: "config", run: func() Diagnosis { return diagnose("valid", c.configErr) }},
		{name: "commands", run: c.checkCommands},
		{name: "agents", run: c.checkAgentSelection},
	}
	for _, name := range runner.ListInstalledAgents(c.settings) {
		checks = append(checks, check{name: name, run: func() Diagnosis { return c.checkAgent(ctx, name) }})
	}
	checks = append(checks,
		check{name: "sandbox", run: c.checkSandbox},
		check{name: "keeping awake", run: func() Diagnosis { return c.checkSleepInhibitor(ctx) }},
		check{name: "disk space", run: c.checkDiskSpace},
		check{name: "gh", run: func() Diagnosis { return c.checkGitHubCLI(ctx) }},
	)

	diagnoses := make([]Diagnosis, len(checks))
	var group sync.WaitGroup
	for i, check := range checks {
		group.Go(func() {
			result := check.run()
			result.Name = check.name
			result.Detail = text.SingleLine(result.Detail, 1000)
			diagnoses[i] = result
		})
	}
	group.Wait()
	return diagnoses
}
