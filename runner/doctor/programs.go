package doctor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/nightlane/nightlane/runner/agent"
	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/proc"
	"github.com/nightlane/nightlane/runner/text"
)

// probeTimeout bounds a query of a program's version or sign-in.
const probeTimeout = 30 * time.Second

// probeProgram runs program with args, and returns the first line of its output.
func probeProgram(ctx context.Context, program string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env = agent.FilterEnv(os.Environ())
	cmd.WaitDelay = time.Second
	output, err := cmd.Output()
	firstLine, _, _ := strings.Cut(strings.TrimSpace(string(output)), "\n")
	return text.SingleLine(firstLine, 100), err
}

func (c *checker) checkAgentSelection() Diagnosis {
	return diagnose("a lane would use "+strings.Join(c.settings.AgentsUsed(), ", "), c.agentsErr)
}

// checkAgent checks the installed agent name. A problem with an agent that no lane would use is reported as skipped.
func (c *checker) checkAgent(ctx context.Context, name string) Diagnosis {
	detail, err := probeAgent(ctx, c.settings, name)
	if err != nil && !slices.Contains(c.settings.AgentsUsed(), name) {
		return skip("not in use: " + err.Error())
	}
	return diagnose(detail, err)
}

func probeAgent(ctx context.Context, settings config.Settings, name string) (detail string, err error) {
	// A custom command might treat --version as a prompt.
	adapter, builtIn := agent.Lookup(name)
	if !builtIn {
		return "the program exists; its version and sign-in are not checked", nil
	}
	program := settings.AgentProgram(name).Command
	version, err := probeProgram(ctx, program, "--version")
	if err != nil {
		return "", fmt.Errorf("`%s --version` failed (%w); install it again", program, err)
	}
	capabilities := adapter.Capabilities()
	if slices.ContainsFunc(capabilities.KeyVariables, func(variable string) bool { return os.Getenv(variable) != "" }) {
		return version + "; uses the API key in the environment, which was not tested", nil
	}
	if capabilities.SignInCheck == nil {
		return version + "; the CLI cannot report whether it is signed in", nil
	}
	if _, err := probeProgram(ctx, program, capabilities.SignInCheck...); err != nil {
		return "", fmt.Errorf("%s is not signed in; %s", version, adapter.Remedy(ledger.FailureAuth))
	}
	return version + "; signed in", nil
}

func (c *checker) checkSleepInhibitor(ctx context.Context) Diagnosis {
	if !c.settings.PreventSleep {
		return skip("prevent_sleep is off")
	}
	return diagnose("the machine can be kept awake", proc.ProbeInhibitor(ctx))
}

func (c *checker) checkGitHubCLI(ctx context.Context) Diagnosis {
	problem := "not signed in; run: gh auth login"
	if _, err := exec.LookPath("gh"); err != nil {
		problem = "not installed; install it, and run: gh auth login"
	} else if _, err := probeProgram(ctx, "gh", "auth", "status"); err == nil {
		return diagnose("signed in", nil)
	}
	if c.settings.Land == config.LandPR {
		return diagnose("", errors.New("land: pr needs gh, which is "+problem))
	}
	return skip("only pull requests need gh, which is " + problem)
}
