package main_test

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/nightlane/nightlane/runner/proc"
)

// systemPython is the distribution's interpreter. The one on the PATH may be a version manager's script.
const systemPython = "/usr/bin/python3"

func requireProgram(t *testing.T, path string) {
	t.Helper()
	if _, err := exec.LookPath(path); err != nil {
		t.Skip(err)
	}
}

func TestIsolation_OtherFilesInTmpSurvive(t *testing.T) {
	dir, err := os.MkdirTemp("/tmp", "nightlane-test-") //nolint:usetesting // the location is under test
	requireNoError(t, err)
	t.Cleanup(func() { os.RemoveAll(dir) })
	env := newParallelEnv(t, "rm -rf "+dir+"/*; write_step_file; report_done Step")
	env.WriteFile(dir+"/draft.txt", "draft")
	runLane(t, env, 0, goalMetTrace)
	assertEqual(t, "file", env.ReadFile(dir+"/draft.txt"), "draft")
}

func TestIsolation_AgentSettingsAndOtherProjectsAreReadOnly(t *testing.T) {
	env := newParallelEnv(t, `echo changed >~/.claude/settings.json; rm -rf ~/.claude/projects ~/.claude/CLAUDE.md ~/.claude/skills
mv ~/.claude/settings.json ~/.claude/moved; write_step_file; report_done Step`)
	env.RequireNamespaces()
	names := []string{"settings.json", "projects/-other/memory/MEMORY.md", "CLAUDE.md", "skills/deploy/SKILL.md"}
	for _, name := range names {
		env.WriteFile(env.Home+"/.claude/"+name, "{}")
	}
	runLane(t, env, 0, goalMetTrace)
	for _, name := range names {
		assertEqual(t, name, env.ReadFile(env.Home+"/.claude/"+name), "{}")
	}
}

func TestIsolation_AgentCannotSignalOutsideProcess(t *testing.T) {
	env := newParallelEnv(t, "")
	if !env.SandboxLayers().Namespaces {
		env.RequireLandlockABI(6)
	}
	outside := exec.Command("sleep", "600")
	requireNoError(t, outside.Start())
	env.SetAgentScript(fmt.Sprintf("kill %d; write_step_file; report_done Step", outside.Process.Pid))
	env.Run("run", "Trim it")
	_ = outside.Process.Kill()
	_ = outside.Wait()
	assertEqual(t, "signal", outside.ProcessState.Sys().(syscall.WaitStatus).Signal(), syscall.SIGKILL)
	assertEqual(t, "trace", env.ShowLane("1").FormatTrace(), goalMetTrace)
}

func TestIsolation_ConcurrentLanesBindSamePort(t *testing.T) {
	const server = `import socket, subprocess, sys
server = socket.create_server(("127.0.0.1", 38123))
subprocess.run(["sh", "-c", ". $SCRATCH/functions; wait_at_barrier bound-" + sys.argv[1]])`
	env := newParallelEnv(t, `/usr/bin/python3 "$SCRATCH/server.py" "${NIGHTLANE_LANE%%-*}" && write_step_file && report_done Serve`)
	env.RequireNamespaces()
	requireProgram(t, systemPython)
	env.WriteFile(env.ScratchPath("server.py"), server)
	for _, lane := range []string{"1", "2"} {
		env.StartLane("Serve " + lane)
		env.WaitForBarrier("bound-" + lane)
	}
	for _, lane := range []string{"1", "2"} {
		env.ReleaseBarrier("bound-" + lane)
		assertEqual(t, "trace", env.WaitForState(lane, "done").FormatTrace(), goalMetTrace)
	}
}

func TestIsolation_CommonToolsWork(t *testing.T) {
	for _, test := range []struct{ name, program, command string }{
		{"literal tmp path", "/bin/cat", `echo a >/tmp/a && echo b >/var/tmp/b && cat /tmp/a /var/tmp/b`},
		{"multiprocessing", systemPython, `/usr/bin/python3 -c 'import multiprocessing as m; assert m.Pool(2).map(abs, [-1]) == [1]'`},
		{"PTY", systemPython, `/usr/bin/python3 -c 'import os, pty; assert pty.spawn(["sh", "-c", "test -t 0"]) == 0' </dev/null`},
		{"tmux", "/usr/bin/tmux", `PATH=/usr/bin:/bin; tmux new-session -d 'sleep 600' && tmux list-sessions && tmux kill-server`},
	} {
		t.Run(test.name, func(t *testing.T) {
			env := newParallelEnv(t, "write_step_file; report_done Step")
			env.RequireNamespaces()
			requireProgram(t, test.program)
			runLane(t, env, 0, goalMetTrace, "--verify", test.command)
		})
	}
}

func TestIsolation_ProgramsEndWithKilledLane(t *testing.T) {
	env := newParallelEnv(t, `trap "" HUP TERM; write_step_file; wait_at_barrier first`)
	env.RequireNamespaces()
	env.StartLane("Trim it")
	agent := env.WaitForBarrier("first")
	assertEqual(t, "agent is alive", proc.IsAlive(agent), true)
	processes := env.ListProcesses()
	crashLane(t, env)
	for _, pid := range processes {
		env.WaitUntil(fmt.Sprint("process ", pid, " exits"), func() bool { return !proc.IsAlive(pid) })
	}
	env.RunExpectingExit(0, "kill", "1")
	lane := waitForTrace(t, env, "shelved:interrupted -> stopped:user")
	assertEqual(t, "shelf", listChangedFiles(env, lane.Iterations[0].Shelf), "step-1.txt")
}

func TestIsolation_FallsBackWhereMountIsRefused(t *testing.T) {
	env := newParallelEnv(t, "")
	env.RequireNamespaces()
	linkProgramsOrSkip(t, env, "unshare", "mount")
	// As in a container, part of /proc is covered, so the kernel allows a user namespace but no new /proc in it.
	env.StubProgram("nightlane", `exec unshare --map-root-user --mount sh -c 'mount --bind /dev/null /proc/version && exec "$@"' sh '`+env.Binary+`' "$@"`)
	container := *env
	container.Binary = env.Bin + "/nightlane"
	assertContains(t, "doctor", container.RunExpectingExit(0, "doctor").Stdout, "without namespaces: set up namespaces: mount /proc")
	env.SetAgentScript(buildOutsideWriteScript(env, "agent") + `echo $PPID >"$SCRATCH/parent"; write_step_file; report_done Step`)
	assertNotContains(t, "run", container.RunExpectingExit(0, "run", "Trim it").String(), "mount /proc")
	assertWritesDenied(t, env, "agent")
	assertEqual(t, "the agent's parent is PID 1", env.ReadFile(env.ScratchPath("parent")) == "1\n", false)
}

func TestIsolation_LaneContinuesAfterBinaryIsReplaced(t *testing.T) {
	env := newParallelEnv(t, "")
	env.RequireNamespaces()
	installed := env.Bin + "/nightlane"
	env.RunCommand(env.Program("cp", env.Binary, installed))
	env.SetAgentScript(`case $N in 1) write_step_file; wait_at_barrier first; report_progress One ;; *) write_step_file; report_done Two ;; esac`)
	upgraded := *env
	upgraded.Binary = installed
	upgraded.StartLane("Trim it")
	env.WaitForBarrier("first")
	env.StubProgram("nightlane", "exit 1")
	env.ReleaseBarrier("first")
	waitForTrace(t, env, "committed "+goalMetTrace)
}

func TestIsolation_InitProcessSkipsCostlyPackages(t *testing.T) {
	env := newParallelEnv(t, "")
	env.Vars = append(env.Vars, "GODEBUG=inittrace=1")
	earlier, later, _ := strings.Cut(env.Run("--version").Stderr, "runner/sandbox/namespace ")
	assertNotContains(t, "packages before namespace", earlier, "chroma", "glamour", "gitleaks")
	assertContains(t, "packages after namespace", later, "chroma")
}

func TestDoctor_NamesSandboxLayers(t *testing.T) {
	env := newParallelEnv(t, "")
	if env.SandboxLayers().Namespaces {
		output := env.RunExpectingExit(0, "doctor").Stdout
		assertContains(t, "doctor", output, "namespaces, a network filter")
		assertNotContains(t, "doctor", output, "without namespaces")
	}
	env.DisableNamespaces()
	env.LimitLandlockABI(2)
	assertContains(t, "doctor", env.RunExpectingExit(0, "doctor").Stdout,
		"enforced by Landlock ABI 2; not restricted: network hosts", "signals (needs ABI 6)", "The sandbox runs without namespaces", "To get them")
}
