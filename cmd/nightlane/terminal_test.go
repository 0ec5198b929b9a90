package main_test

import (
	"regexp"
	"testing"

	"github.com/nightlane/nightlane/tui/tuitest"
)

func TestPalette_RunsMatchedCommand(t *testing.T) {
	env, screen := startWatchedLane(t, 80, 24)
	screen.Type(":", "zzzz")
	screen.WaitForMatch("Nothing matches")
	screen.Type(tuitest.Enter, "\x15", "paus")
	screen.WaitForMatch(`▌ pause +pause or resume`)
	screen.Type(tuitest.Enter)
	screen.WaitForMatch(`1-trim-it +paused`)

	env.StartLane("Second goal")
	screen.WaitForMatch(`2-second-goal +running`)
	screen.Type(":")
	screen.WaitForMatch("Commands")
	screen.Paste("2sec")
	screen.WaitForMatch("› 2sec")
	screen.Type(tuitest.Enter)
	screen.WaitForMatch(`▌ 2-second-goal +running`)

	screen.Type(":", "ember")
	screen.Resize(40, 10)
	screen.WaitForMatch(`▌ theme ember`)
	screen.Type(tuitest.Enter)
	screen.WaitForOutput("255;159;90")
}

func TestKeymap_ReboundKeysWorkAndAreDisplayed(t *testing.T) {
	env := newParallelEnv(t, `wait_at_barrier work`)
	env.WriteUserConfig("keys: {pause: x, kill: []}\n")
	env.StartLane("Trim it")
	screen := tuitest.Start(t, env.Command(), 120, 40)
	screen.WaitForMatch("x pause")
	screen.Type("K")
	screen.WaitForMatch("K is not bound")
	screen.Type("x")
	screen.WaitForMatch(`1-trim-it +paused`)
	screen.Type(":", "kill", tuitest.Enter)
	screen.WaitForMatch(`Kill 1-trim-it\?`)
}

func TestMouse_ClicksAndScrolls(t *testing.T) {
	env := newParallelEnv(t, `i=0; while [ $((i += 1)) -le 80 ]; do emit_message "$NIGHTLANE_LANE row $i;"; done; wait_at_barrier work`)
	env.StartLane("First")
	env.StartLane("Second")
	screen := tuitest.Start(t, env.Command(), 200, 50)
	screen.WaitForMatch("1-first row 80;")
	screen.Click("2-second")
	screen.WaitForMatch("▌ 2-second", "2-second row 80;")
	screen.WheelUp("2-second row 70;")
	screen.WaitForNoMatch("Message +2-second row 79;")
	screen.WaitForMatch("scrolled", "Message +2-second row 76;")
	screen.Click("2-second row 70;")
	screen.Type("G")
	screen.WaitForMatch("Message +2-second row 80;")
	screen.Type("w")
	screen.Click("1-first ─")
	screen.WaitForMatch("▌ 1-first")
	screen.Click("2-second ─")
	screen.WaitForMatch("▌ 2-second")
	screen.Type("w")
	screen.Click("? help")
	screen.Click("? close")
	screen.Click("K kill")
	screen.WaitForMatch(`Kill 2-second\?`)
	screen.Click("esc cancel")
	screen.WaitForNoMatch(`Kill 2-second\?`)
	screen.Resize(80, 24)
	screen.WaitForNoMatch("COMMITS")
	screen.Click("Notes")
	screen.WaitForNoMatch("Message")
	screen.Click("Live")
	screen.WaitForMatch("Message +2-second row 80;")
	screen.Click("1-first")
	screen.WaitForMatch("▌ 1-first")
	screen.Click("q quit")
	assertEqual(t, "exit code", screen.WaitForExit(), 0)
}

func TestTerminal_SupportsASCIIWithoutColor(t *testing.T) {
	colour := regexp.MustCompile(`\x1b\[(\d*;)*([349][0-8]|10[0-7])(;\d*)*m`)
	for name, tc := range map[string]struct{ config, variable string }{"by setting": {"glyphs: ascii", "LANG=C.UTF-8"}, "by locale": {"", "LC_ALL=C"}} {
		t.Run(name, func(t *testing.T) {
			env := newParallelEnv(t, `write_step_file; report_progress "Trim the parser" '"key_learnings":["The lexer is generated"]'`)
			env.WriteUserConfig(tc.config + "\nmouse: off\n")
			env.WaitForState(env.StartLane("Trim it", "--max-iterations", "1"), "stopped")
			env.Vars = append(env.Vars, tc.variable, "NO_COLOR=1")
			screen := tuitest.Start(t, env.Command(), 120, 40)
			screen.WaitForMatch(`\| > 1-trim-it +stopped`, `\* The lexer is generated`)
			for key, shows := range map[string]string{"?": "Recent iterations|more below", ":": "Commands", "s": "Instruction for 1-trim-it", "n": "New lane", "w": "All output"} {
				screen.Type(key)
				screen.WaitForMatch(shows)
				screen.Type(tuitest.Esc)
				screen.WaitForNoMatch(shows)
			}
			screen.Type("t")
			screen.WaitForMatch(`Cost +#+`)
			assertEqual(t, "non-ASCII output", regexp.MustCompile(`[^\x00-\x7f]`).FindString(screen.Output()), "")
			assertEqual(t, "a colour", colour.FindString(screen.Output()), "")
			assertNotContains(t, "output", screen.Output(), "\x1b[?1002h")
		})
	}
}

func TestTheme_FollowsTerminalBackground(t *testing.T) {
	_, screen := startWatchedLane(t, 80, 24)
	const night, day = "167;139;250", "107;63;217"
	screen.WaitForOutput(night)
	assertNotContains(t, "output on a dark terminal", screen.Output(), day)
	screen.Type("\x1b]11;rgb:ffff/ffff/ffff\x07")
	screen.WaitForOutput(day)
}

func TestFault18_SeveralWorkstationsWatchSameLanes(t *testing.T) {
	env, first := startWatchedLane(t, 200, 50)
	second := tuitest.Start(t, env.Command(), 80, 24)
	second.WaitForMatch(`1-trim-it +running`)
	first.Type("p")
	second.WaitForMatch(`1-trim-it +paused`)
	second.Type("p")
	first.WaitForMatch(`1-trim-it +running`)
	first.Type("q")
	assertEqual(t, "exit code", first.WaitForExit(), 0)
	env.ReleaseBarrier("work")
	second.WaitForMatch("Iteration 2")
}

func TestTerminal_SetsTitleAndSendsAlerts(t *testing.T) {
	env := newParallelEnv(t, `wait_at_barrier "$NIGHTLANE_LANE"; write_step_file; report_done Done`)
	env.ReleaseBarrier("1-old")
	env.WaitForState(env.StartLane("Old", "--max-cost", "2"), "done")
	env.StartLane("New", "--max-cost", "3")
	watch := func(alert string) *tuitest.Screen {
		env.WriteUserConfig("alert: " + alert)
		screen := tuitest.Start(t, env.Command(), 120, 40)
		screen.WaitForMatch(`\$0\.25.* of \$3\.25`)
		return screen
	}
	bell, desktop, off := watch("bell"), watch("desktop"), watch("off")
	bell.WaitForOutput("\x1b]2;nightlane repo: 1 running · 1 done · $0.25")
	assertEqual(t, "bell count at startup", bell.BellCount(), 0)
	env.ReleaseBarrier("2-new")
	desktop.WaitForOutput("\x1b]9;nightlane: 2-new")
	bell.WaitForOutput("\x1b]2;nightlane repo: NEEDS YOU 1 · 2 done · $0.50")
	env.WaitUntil("the bell rings", func() bool { return bell.BellCount() > 0 })
	for screen, expectedBells := range map[*tuitest.Screen]int{bell: 1, desktop: 1, off: 0} {
		screen.WaitForMatch("NEEDS YOU 1")
		screen.Type("q")
		screen.WaitForExit()
		assertEqual(t, "bells", screen.BellCount(), expectedBells)
	}
	assertNotContains(t, "output", bell.Output()+off.Output(), "\x1b]9;")
}
