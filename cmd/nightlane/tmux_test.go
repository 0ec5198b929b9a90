package main_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nightlane/nightlane/tui/tuitest"
)

func TestTmux_FormSurvivesDetachAndResize(t *testing.T) {
	if _, err := exec.LookPath("tmux"); err != nil {
		t.Skip("tmux is not installed")
	}
	env := newParallelEnv(t, `write_step_file; case $N in 1) wait_at_barrier work; report_progress One ;; *) wait_at_barrier later; report_done Two ;; esac`)
	env.LinkPrograms("tmux")
	dir, err := os.MkdirTemp("", "tmux") //nolint:usetesting // the test's temporary directory exceeds the socket path length limit
	if err != nil {
		t.Fatal(err)
	}
	command := func(args ...string) *exec.Cmd {
		cmd := env.Command(append([]string{"-S", filepath.Join(dir, "socket"), "-f", os.DevNull}, args...)...)
		cmd.Path = filepath.Join(env.Bin, "tmux")
		return cmd
	}
	tmux := func(args ...string) string { return strings.TrimSpace(env.RunCommand(command(args...)).Stdout) }
	t.Cleanup(func() {
		tmux("kill-server")
		_ = os.RemoveAll(dir)
	})
	title := func() string { return tmux("display-message", "-p", "#{pane_title}") }

	env.StartLane("Trim it")
	env.WaitForBarrier("work")
	env.Vars = append(env.Vars, "NIGHTLANE="+env.Binary)
	tmux("new-session", "-d", "sh", ";", "select-pane", "-T", "my shell")
	screen := tuitest.Start(t, command("attach"), 120, 40)
	tmux("send-keys", `"$NIGHTLANE"; echo "left with $?"`, "Enter")
	screen.WaitForMatch(`1-trim-it +running`)
	env.WaitUntil("the title has the totals", func() bool { return strings.Contains(title(), "1 running") })
	screen.Type("s")
	screen.WaitForMatch("Instruction for 1-trim-it")
	screen.Type("别动 the par")
	screen.WaitForMatch("别动 the par")
	screen.Type("\x02", "d")
	assertEqual(t, "exit code of the detached client", screen.WaitForExit(), 0)

	env.ReleaseBarrier("work")
	env.WaitForBarrier("later")
	screen = tuitest.Start(t, command("attach"), 40, 11)
	screen.WaitForMatch("别动 the par", `(?m)^╰─{38}╯$`)
	screen.Resize(80, 25)
	screen.WaitForMatch(`(?m)^╰─.{76}─╯$`, `1-trim-it +running +2/25`)
	screen.Type("ser")
	screen.WaitForMatch("别动 the parser")
	screen.Type(tuitest.Enter, tuitest.Enter)
	screen.WaitForMatch(`Queued +别动 the parser`)
	screen.Type("q")
	screen.WaitForMatch("left with 0")
	assertEqual(t, "title", title(), "my shell")
	assertEqual(t, "alternate screen and the mouse", tmux("display-message", "-p", "#{alternate_on} #{mouse_any_flag}"), "0 0")
	env.WaitForState("1", "running")
}
