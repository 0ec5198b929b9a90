// Package demo runs several lanes on a temporary repository. The engine, git, the PTYs, the edits
// and the checks are real. The agent is this binary, which replays night.yaml in Claude Code's output format.
package demo

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/nightlane/nightlane/runner"
	"github.com/nightlane/nightlane/runner/agent"
	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/proc"
	"github.com/nightlane/nightlane/runner/status"
)

// Environment variables through which [Start] configures the scripted agent.
const (
	speedVariable       = "NIGHTLANE_DEMO_SPEED"
	binaryVariable      = "NIGHTLANE_DEMO_BINARY"
	interactiveVariable = "NIGHTLANE_DEMO_ATTENDED"
)

// Demo is a running demo.
type Demo struct {
	Runner *runner.Runner
	// LaneIDs are the IDs of the demo's lanes.
	LaneIDs []string
	// dir is the temporary directory that contains the repository, the config and all state.
	dir string
}

// Start creates the repository and starts the lanes. speed is a multiplier for the agent's
// output rate. If interactive is false, no lane waits for an answer to a question.
// Start permanently points this process's environment at the demo's config and state,
// so the process must not be used for anything else.
func Start(speed float64, interactive bool) (*Demo, error) {
	dir, err := os.MkdirTemp("", "nightlane-demo-")
	if err != nil {
		return nil, fmt.Errorf("create demo directory: %w; set TMPDIR to a writable directory", err)
	}
	d := &Demo{dir: dir}
	if err := d.startLanes(speed, interactive); err != nil {
		return nil, errors.Join(fmt.Errorf("start the demo: %w", err), d.Close())
	}
	return d, nil
}

// Close kills every process of the demo and removes its directory.
func (d *Demo) Close() error {
	proc.KillTagged(proc.NewEnvTag(d.dir))
	return os.RemoveAll(d.dir)
}

func (d *Demo) startLanes(speed float64, interactive bool) error {
	script, err := loadScript()
	if err != nil {
		return err
	}
	absoluteDir, err := filepath.Abs(d.dir)
	if err != nil {
		return err
	}
	d.dir = absoluteDir
	if err := d.isolateEnvironment(speed, interactive); err != nil {
		return err
	}
	if err := d.writeConfigFiles(); err != nil {
		return err
	}
	repoDir := filepath.Join(d.dir, "tally")
	if err := commitFiles(repoDir, "Add up expenses", script.InitialFiles); err != nil {
		return err
	}
	if d.Runner, err = runner.Open(repoDir); err != nil {
		return err
	}
	for _, laneScript := range script.Lanes {
		overrides := status.ContractDraft{Accept: laneScript.Accept}.Overrides()
		lane, err := d.Runner.Start(runner.StartRequest{Goal: laneScript.Goal, Overrides: overrides})
		if err != nil {
			return err
		}
		d.LaneIDs = append(d.LaneIDs, lane.ID)
	}
	return commitFiles(repoDir, "Document the requirements", script.ConcurrentChanges)
}

// isolateEnvironment hides the user's git and Nightlane settings from the demo,
// and tags the environment so that Close can find every child process.
func (d *Demo) isolateEnvironment(speed float64, interactive bool) error {
	binary, err := os.Executable()
	if err != nil {
		return err
	}
	var errs []error
	for _, assignment := range os.Environ() {
		name, _, _ := strings.Cut(assignment, "=")
		// Some git installations need GIT_EXEC_PATH to find their subcommands.
		isGitSetting := strings.HasPrefix(name, "GIT_") && name != "GIT_EXEC_PATH"
		// An Anthropic API key would make the lanes warn that the key is billed.
		if isGitSetting || strings.HasPrefix(name, "ANTHROPIC_") {
			errs = append(errs, os.Unsetenv(name))
		}
	}
	tagName, tagValue, _ := strings.Cut(string(proc.NewEnvTag(d.dir)), "=")
	for name, value := range map[string]string{
		tagName:               tagValue,
		binaryVariable:        binary,
		speedVariable:         fmt.Sprint(speed),
		interactiveVariable:   strconv.FormatBool(interactive),
		"XDG_CONFIG_HOME":     filepath.Join(d.dir, "config"),
		"XDG_STATE_HOME":      filepath.Join(d.dir, "state"),
		"XDG_CACHE_HOME":      filepath.Join(d.dir, "cache"),
		"CLAUDE_CONFIG_DIR":   filepath.Join(d.dir, "claude"),
		"TMPDIR":              filepath.Join(d.dir, "tmp"),
		"GIT_CONFIG_GLOBAL":   filepath.Join(d.dir, "gitconfig"),
		"GIT_CONFIG_NOSYSTEM": "1",
	} {
		errs = append(errs, os.Setenv(name, value))
	}
	return errors.Join(errs...)
}

// writeConfigFiles creates the files that the isolated environment refers to, and the agent's launcher.
// It must run after isolateEnvironment has succeeded, which redirects [config.UserFile] into d.dir.
func (d *Demo) writeConfigFiles() error {
	if err := os.Mkdir(filepath.Join(d.dir, "tmp"), 0o700); err != nil {
		return err
	}
	const gitConfig = "[user]\n\tname = Nightlane demo\n\temail = demo@example.invalid\n"
	if err := writeFile(filepath.Join(d.dir, "gitconfig"), gitConfig); err != nil {
		return err
	}
	launcherPath := filepath.Join(d.dir, "agent")
	if err := writeFile(config.UserFile(), formatUserConfig(launcherPath)); err != nil {
		return err
	}
	launcher := fmt.Appendf(nil, "#!/bin/sh\nexec \"$%s\" %s \"$@\"\n", binaryVariable, AgentSubcommand)
	return os.WriteFile(launcherPath, launcher, 0o700)
}

// formatUserConfig returns a config in which launcherPath is the only installed agent.
// Every other agent has a command that does not exist.
func formatUserConfig(launcherPath string) string {
	content := "agent: claude\nmax_cost: 5\nprevent_sleep: off\nagents:\n"
	for _, name := range agent.Names() {
		command := launcherPath
		if name != "claude" {
			command += "-absent"
		}
		content += fmt.Sprintf("  %s: {command: %q}\n", name, command)
	}
	return content
}

// commitFiles writes files, which maps paths to contents, and commits them. It creates the repository if necessary.
func commitFiles(repoDir, subject string, files map[string]string) error {
	for path, content := range files {
		if err := writeFile(filepath.Join(repoDir, path), content); err != nil {
			return err
		}
	}
	for _, args := range [][]string{{"init", "-q", "-b", "main"}, {"add", "-A"}, {"commit", "-q", "-m", subject}} {
		if err := git.New(repoDir).Run(args...); err != nil {
			return err
		}
	}
	return nil
}
