package lanetest

import (
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/sandbox"
)

// inheritSandboxSwitches passes the test switches of package sandbox from the test's environment to the binary.
func (env *Env) inheritSandboxSwitches() {
	for _, name := range []string{sandbox.NoNamespacesVariable, sandbox.LandlockABIVariable} {
		if value := os.Getenv(name); value != "" {
			env.Vars = append(env.Vars, name+"="+value)
		}
	}
}

// DisableNamespaces makes later commands run as on a machine that refuses namespaces.
func (env *Env) DisableNamespaces() { env.Vars = append(env.Vars, sandbox.NoNamespacesVariable+"=1") }

// LimitLandlockABI makes later commands use at most this version of the Landlock ABI.
func (env *Env) LimitLandlockABI(version int) {
	env.Vars = append(env.Vars, sandbox.LandlockABIVariable+"="+strconv.Itoa(version))
}

// SandboxLayers returns the layers that the binary's sandbox has with the default settings.
func (env *Env) SandboxLayers() sandbox.Layers {
	layers, _ := sandbox.ProbeLayers(config.Sandbox{}, env.Repo)
	if env.lookupVariable(sandbox.NoNamespacesVariable) != "" {
		layers.Namespaces = false
		layers.PrivateNetwork = false
	}
	if limit, err := strconv.Atoi(env.lookupVariable(sandbox.LandlockABIVariable)); err == nil {
		layers.LandlockABI = min(layers.LandlockABI, limit)
	}
	return layers
}

// RequireNamespaces skips the test unless sandboxed programs run in namespaces.
func (env *Env) RequireNamespaces() {
	env.t.Helper()
	if !env.SandboxLayers().Namespaces {
		env.skip("the sandbox has no namespaces here")
	}
}

// RequireLandlockABI skips the test unless the sandbox uses at least this version of the Landlock ABI.
func (env *Env) RequireLandlockABI(version int) {
	env.t.Helper()
	if env.SandboxLayers().LandlockABI < version {
		env.skip("the sandbox lacks Landlock ABI " + strconv.Itoa(version) + " here")
	}
}

// skip skips a test. It fails a benchmark trial, which cannot be skipped.
func (env *Env) skip(reason string) {
	env.t.Helper()
	if test, ok := env.t.(interface{ Skip(args ...any) }); ok {
		test.Skip(reason)
	}
	env.t.Fatal(reason)
}

func (env *Env) lookupVariable(name string) string {
	for _, entry := range slices.Backward(env.Vars) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}

// FindHostPID translates scriptPID, the value of $$ or $! in a script that may run in a PID namespace, to the ID that
// the test sees. It returns 0 if the process has exited. Only one sandbox may be running, because each has its own IDs.
func (env *Env) FindHostPID(scriptPID int) int {
	for _, pid := range env.ListProcesses() {
		if readInnermostPID(pid) == scriptPID {
			return pid
		}
	}
	return 0
}

// readInnermostPID returns the ID that the process pid has in its own PID namespace.
func readInnermostPID(pid int) int {
	status, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/status")
	for line := range strings.Lines(string(status)) {
		if fields := strings.Fields(line); len(fields) > 1 && fields[0] == "NSpid:" {
			pid, _ = strconv.Atoi(fields[len(fields)-1])
		}
	}
	return pid
}
