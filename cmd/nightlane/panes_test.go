package main_test

import (
	"encoding/base64"
	"fmt"
	"testing"

	"github.com/nightlane/nightlane/runner/lanetest"
	"github.com/nightlane/nightlane/tui/tuitest"
)

// runAtEachSize runs test in a separate Env for a large, a medium and a small terminal.
func runAtEachSize(t *testing.T, script string, test func(env *lanetest.Env, open func() *tuitest.Screen)) {
	t.Parallel()
	for _, size := range [][2]int{{200, 50}, {120, 40}, {80, 24}} {
		t.Run(fmt.Sprintf("%dx%d", size[0], size[1]), func(t *testing.T) {
			env := newParallelEnv(t, script)
			test(env, func() *tuitest.Screen { return tuitest.Start(t, env.Command(), size[0], size[1]) })
		})
	}
}

func TestStreamPane_SearchesFoldsAndFilters(t *testing.T) {
	runAtEachSize(t, `emit_tool_call "cat file-$N"; emit_tool_result "first\\nNeedle $N\\nlast"
[ $N != 2 ] || echo '{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"t9","is_error":true,"content":"no such flag"}]}}'
i=0; while [ $((i += 1)) -le 300 ]; do emit_message "row $N.$i;"; done; write_step_file; report_progress "Step $N"`, func(env *lanetest.Env, open func() *tuitest.Screen) {
		env.WaitForState(env.StartLane("Talk", "--max-iterations", "3"), "stopped")
		screen := open()
		screen.WaitForMatch("3 commits ready")
		screen.Type("2")
		screen.WaitForMatch(`row 3\.300;`)
		screen.Click("row 3.298;")
		screen.WaitForMatch(`▌[^│]*row 3\.298;`, `row 3\.300;`)
		screen.Type("G", "2", "/", "needle", tuitest.Enter)
		screen.WaitForMatch(`▌.*cat file-3`, "Needle 3")
		screen.Type("f")
		screen.WaitForMatch(`▌.*cat file-2`, "Needle 2", "iteration 2 of 3")
		screen.Type("F")
		screen.WaitForMatch("Needle 3")
		screen.Type("F")
		screen.WaitForMatch("Needle 1", "search wrapped")
		screen.Type("y")
		screen.WaitForMatch("Sent 4 lines")
		screen.WaitForOutput("\x1b]52;c;" + base64.StdEncoding.EncodeToString([]byte("cat file-1\nfirst\nNeedle 1\nlast")))
		screen.Type(tuitest.Enter)
		screen.WaitForNoMatch("Needle 1")
		screen.Type("j")
		screen.WaitForMatch(`▌.*row 1\.1;`)
		screen.Type("k", tuitest.Enter)
		screen.WaitForMatch("Needle 1")
		screen.Type("/", "haystack", tuitest.Enter)
		screen.WaitForMatch(`No iteration of 1-talk contains "haystack"`)
		screen.Type("e")
		screen.WaitForMatch("errors only", "Iteration 2", "no such flag")
		screen.WaitForNoMatch(`row \d`)
		screen.Type("J")
		screen.WaitForMatch(`\{"type":"assistant"`)
		screen.Type("J", ">")
		screen.WaitForMatch(`▌ Iteration 2`, `row 2\.1;`)
		screen.Type("G")
		screen.WaitForMatch(`row 3\.300;`)
	})
}

func TestBriefAndGatePanes_ShowAnyIteration(t *testing.T) {
	runAtEachSize(t, `write_step_file; report_progress "Step $N"`, func(env *lanetest.Env, open func() *tuitest.Screen) {
		env.StubProgram("check", `echo "saw $(echo step-*)."; if [ -e step-2.txt ]; then wait_at_barrier early; echo "more output"; wait_at_barrier late; fi`)
		env.CommitConfig("setup: [echo fetched]\n")
		env.StartLane("Count the steps", "--verify", "check")
		env.WaitForBarrier("early")
		screen := open()
		screen.WaitForMatch("1-count-the-steps +running")
		screen.Type("5")
		screen.WaitForMatch(`Verify +check .* running`, `saw step-1.txt step-2.txt\.`, "iteration 2 of 2")
		env.ReleaseBarrier("early")
		screen.WaitForMatch("more output")
		screen.Type("<")
		screen.WaitForMatch("iteration 1 of 2", `Setup +echo fetched .* pass`, `Base +check .* pass`, `saw step-1.txt\.`, `git commit .* pass`)
		screen.Type("4")
		screen.WaitForMatch("Count the steps *\n|│ Count the steps", "iteration 1 of 2")
		screen.Type("2")
		screen.WaitForMatch(`▌ Iteration 1`)
	})
}

func TestAllOutputAndTimelinePanes_ShowEveryLane(t *testing.T) {
	runAtEachSize(t, `case $N in
1) write_step_file; report_progress One '"question":{"text":"Tabs or spaces?","options":["Tabs","Spaces"],"recommended":"A"}' ;;
*) emit_message "I am $NIGHTLANE_LANE"; wait_at_barrier more; emit_message "Still $NIGHTLANE_LANE"; wait_at_barrier end ;;
esac`, func(env *lanetest.Env, open func() *tuitest.Screen) {
		for _, goal := range []string{"Red", "Green", "Blue"} {
			env.StartLane(goal)
		}
		screen := open()
		screen.WaitForMatch("3-blue +running")
		screen.Type("w")
		screen.WaitForMatch("I am 1-red", "I am 2-green", "I am 3-blue")
		env.ReleaseBarrier("more")
		screen.WaitForMatch("Still 1-red", "Still 2-green", "Still 3-blue")
		screen.Type("t", "z")
		screen.WaitForNoMatch(`running +2/25`)
		screen.WaitForMatch(`3-blue .*\?.*\$0\.25`, `Cost .*█ +\$0\.75`, `\? question`)
		screen.Type(tuitest.Esc, tuitest.Esc)
		screen.WaitForMatch(`1-red +running +2/25`, "Still 1-red")
	})
}

func TestFault13_MalformedOutputIsCountedAndControlCodesAreRemoved(t *testing.T) {
	const escapes = `\u001b]0;taken\u0007\u001b[2J\u001b[?1049l\u009b31m\u202e`
	env := newParallelEnv(t, `printf 'plain words\n\377\376 {"type":\n\033]0;taken\007\033[?1049l\n'
emit_message 'before`+escapes+`after'; emit_tool_call 'ls`+escapes+`'; emit_tool_result 'out`+escapes+`put'
write_step_file; report_done 'Sub`+escapes+`ject' '"key_learnings":["Les`+escapes+`son"]'`)
	env.StubProgram("check", `printf 'ga\033]0;taken\007\033[?1049lte\377\n'`)
	env.WaitForState(env.StartLane("Trim it", "--verify", "check"), "done")

	screen := tuitest.Start(t, env.Command(), 120, 40)
	screen.WaitForMatch("beforeafter", "Skipped +3 lines", "Commit +[0-9a-f]{7} Subject", "Lesson")
	screen.Type("2", "kkkk", tuitest.Enter)
	screen.WaitForMatch("│ output")
	screen.Type("J", "g")
	screen.WaitForMatch("plain words", "\uFFFD \\{\"type\":")
	screen.Type("5")
	screen.WaitForMatch("gate\uFFFD")
	assertNotContains(t, "terminal output", screen.Output(), "taken", "\x1b[?1049l", "\u009b", "\u202e", "\xff")

	message := env.Git("log", "-1", "--format=%B", env.ShowLane("1").Branch)
	assertContains(t, "commit", message, "Subject")
	for label, output := range map[string]string{"the commit": message, "status": env.Run("status").Stdout, "show": env.Run("show", "1").Stdout, "logs": env.Run("logs", "1").Stdout} {
		assertNotContains(t, label, output, "\x1b", "\a", "\u009b", "\u202e", "\xff", "taken")
	}
}
