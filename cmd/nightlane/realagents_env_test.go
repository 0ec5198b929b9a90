//go:build realagents

package main_test

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nightlane/nightlane/runner/lanetest"
	"github.com/nightlane/nightlane/runner/lanetest/modelserver"
)

const codexConfig = `model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
features = { plugins = false, apps = false }

[model_providers.scripted]
name = "scripted"
base_url = "%s/v1"
wire_api = "responses"
env_key = "SCRIPTED_API_KEY"
request_max_retries = 0
stream_max_retries = 0
`

// realAgentEnv is an Env with a Go module and with one real agent CLI instead of the stub.
type realAgentEnv struct {
	*lanetest.Env
	model *modelserver.Server
}

func newRealAgentEnv(t *testing.T, name string, script ...modelserver.Reply) realAgentEnv {
	t.Helper()
	installed := os.Getenv("NIGHTLANE_REAL_AGENTS")
	if installed == "" || !hasOnlyLoopback() {
		t.Fatal("run this test through .ci/real-agents, which installs the agents and leaves only loopback for a network")
	}
	buildCache, err := exec.Command("go", "env", "GOCACHE").Output()
	if err != nil {
		t.Fatal(err)
	}
	env := realAgentEnv{model: modelserver.Start(t, script...), Env: newParallelEnv(t, "")}
	env.RemoveProgram("claude")
	if err := os.Symlink(filepath.Join(installed, name), filepath.Join(env.Bin, name)); err != nil {
		t.Fatal(err)
	}
	env.LinkPrograms("node", "bash", "go")
	env.Vars = append(env.Vars, "SHELL="+filepath.Join(env.Bin, "bash"), "XDG_RUNTIME_DIR="+env.Home,
		"GOCACHE="+strings.TrimSpace(string(buildCache)), "GOTOOLCHAIN=local", "GOPROXY=off",
		"ANTHROPIC_BASE_URL="+env.model.URL, "ANTHROPIC_API_KEY=dummy", "SCRIPTED_API_KEY=dummy",
		"CLAUDE_CODE_MAX_RETRIES=0", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1")
	env.WriteFile(env.Home+"/.codex/config.toml", fmt.Sprintf(codexConfig, env.model.URL))
	env.configureGemini()
	env.configureOpenCode()
	// With telemetry on, go leaves a background process that writes to the home directory.
	env.WriteFile(env.Home+"/.config/go/telemetry/mode", "off")
	// Codex runs commands in a login shell, whose system profile sets another PATH.
	env.WriteFile(env.Home+"/.profile", fmt.Sprintf("PATH='%s'\n", env.Bin))
	env.WriteFile("go.mod", "module calc\n\ngo 1.21\n")
	env.WriteFile("calc.go", "// Package calc calculates.\npackage calc\n")
	env.CommitAll("Add the module")
	return env
}

func hasOnlyLoopback() bool {
	interfaces, err := net.Interfaces()
	for _, i := range interfaces {
		if i.Flags&(net.FlagUp|net.FlagLoopback) == net.FlagUp {
			return false
		}
	}
	return err == nil
}
