package main_test

import (
	"strings"
	"testing"

	"github.com/nightlane/nightlane/tui/tuitest"
)

func TestContract_IsDraftedEditedAndCheckedOff(t *testing.T) {
	env := newParallelEnv(t, `if [ $NIGHTLANE_ROLE = plan ]; then
		is_first_call slow && wait_at_barrier plan
		emit_result '{"intent":"refactor","scope":["*.md"],"must_not":["Shout"],"accept":["Trim; truly","Short"]}'
	else echo more >>README.md; report_done Trim; fi`)
	env.SetReviewerScript(`emit_verdict request_changes "Too long" '"acceptance":[true,false]'`)
	screen := tuitest.Start(t, env.Command("run", "--must-not", "Sing", "--must-not", "Dance"), 120, 40)
	screen.WaitForMatch("New lane")
	screen.Type("Trim it", "\x07")
	env.WaitForBarrier("plan")
	screen.Type(tuitest.Esc)
	screen.WaitForMatch("The draft is cancelled", "New lane")
	screen.Type("\x07")
	screen.WaitForMatch(`Intent +refactor`, `Accept +Trim, truly; Short`, `Must not +Sing; Dance`)
	screen.Type(tuitest.Up, tuitest.Up, tuitest.Up, "\x05", "er", tuitest.Enter)
	screen.WaitForMatch(`\*\.md matches 1 file: README.md`, `Accept +Shorter`)
	screen.Type(tuitest.Enter)
	screen.WaitForMatch(`1-trim-it +done`, `Scope +\*\.md`, `\[x\] Trim, truly`, `\[!\] Shorter`)
	screen.Type("r")
	screen.WaitForMatch("changes requested · acceptance 1/2", "Too long", `Unmet +Shorter`)
	screen.Type("L", tuitest.Enter)
	screen.WaitForMatch(`Warnings .*verdict is "changes\W+requested"`, "enter lands this")
	screen.Type(tuitest.Enter)
	screen.WaitForMatch("as a merge on main")
	assertContains(t, "audit", env.Run("audit", "1").Stdout, "landed on main although")
	assertContains(t, "report", env.Run("report").Stdout, "Outside the lanes: 2 calls")
	screen.Type("?")
	screen.WaitForMatch("quit; lanes keep running")
}

func TestContract_FindingsAppearInEveryOutput(t *testing.T) {
	env := newParallelEnv(t, `write_step_file; case $N in 1) report_done Look ;; *) report_done Look '"conclusion":"It can","not_verified":"Load"' ;; esac`)
	env.SetReviewerScript(`emit_verdict approve_with_notes "Thin" '"acceptance":[true]'`)
	out := env.RunExpectingExit(0, "run", "Look", "--intent", "explore", "--accept", "It says why", "--verify", "true").Stdout
	assertContains(t, "lines", out, "completion rejected", "completion accepted", "review by claude: approved with notes: Thin")
	for name, actual := range map[string]string{"summary": out, "show": env.Run("show", "1").Stdout, "report": env.Run("report").Stdout, "Markdown": env.Run("report", "--markdown").Stdout} {
		assertContains(t, name, actual, "Thin", "It can", "Load", "evidence")
	}
	assertContains(t, "show", env.Run("show", "1").Stdout, "explore", "[x] It says why", "CALL")
	compact := func(args ...string) string { return strings.Join(strings.Fields(env.Run(args...).Stdout), "") }
	assertContains(t, "show's JSON", compact("show", "1", "--json"), `"intent":"explore"`, `"met":true`, `"calls":[{"role":"review"`)
	assertContains(t, "report's JSON", compact("report", "--json"), `"verdict":"approve_with_notes"`, `"conclusion":"Itcan"`, `"missing":[]`)

	assertNotContains(t, "landing without warnings", env.RunExpectingExit(0, "pick", "1:1").Stderr+env.Run("audit", "1").Stdout, "warning", "although")
	assertContains(t, "status", env.Run("status").Stdout, "1 of 2 landed")
	env.RunExpectingExit(0, "land", "1", "--no-verify")
	assertContains(t, "audit", env.Run("audit", "1").Stdout, "although the result was not verified")
}

func TestContract_PendingChangeIsViewableBeforeConfirmation(t *testing.T) {
	env := newParallelEnv(t, `mkdir -p db; echo "drop table users" >db/1.sql; report_done Migrate`)
	env.CommitConfig("risk: {high: [db/**]}")
	runLane(t, env, 3, "-> asking")
	assertContains(t, "report", env.Run("report").Stdout, "Commit the iteration?", "nightlane answer 1.1")
	screen := tuitest.Start(t, env.Command(), 80, 24)
	screen.WaitForMatch("NEEDS YOU")
	screen.Type("a")
	screen.WaitForMatch("view the change")
	screen.Type("\x0f")
	screen.WaitForMatch("Pending change", "drop table users")
	screen.Type(tuitest.Esc)
	screen.WaitForMatch("Question 1 of 1")
	screen.Type("a", tuitest.Enter)
	screen.WaitForMatch(`1-trim-it +done`)
	assertContains(t, "landing", env.RunExpectingExit(0, "land", "1").Stderr, `warning: 1-trim-it: the work is flagged "unverified"`)
}

func TestContract_MetricIsPlottedWithLogs(t *testing.T) {
	env := newParallelEnv(t, `case $N in 1) v=60 ;; 2) v=80 ;; *) v=20 ;; esac; echo "$v ms" >speed; report_progress Try`)
	env.WriteFile("speed", "100 ms\n")
	env.CommitAll("Measure")
	runLane(t, env, 0, "committed shelved:metric_worse committed -> stopped:max_iterations", "--metric", "cat speed", "--minimize", "--check", "grep 20 speed", "--max-iterations", "3")
	screen := tuitest.Start(t, env.Command(), 120, 40)
	screen.WaitForMatch(`100 +│ +o`, `│ {8}x`, `20 +│ {11}\+`, "best 20")
	screen.Type("5")
	screen.WaitForMatch(`Metric +cat speed`, "20 ms")
	screen.Type("<", "<", "<")
	screen.WaitForMatch(`Base +grep 20 speed`, "100 ms")
}
