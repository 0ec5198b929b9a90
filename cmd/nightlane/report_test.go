package main_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/nightlane/nightlane/runner/ledger"
)

func TestReport_ListsMostUrgentItemsFirst(t *testing.T) {
	env := newParallelEnv(t, `write_step_file; case $N in 1) report_failure "No luck" ;; 2) report_progress "![x](http://a.example) <b>*hi*" ;; *) report_done Three ;; esac`)
	assertContains(t, "an empty report", env.RunExpectingExit(0, "report").Stdout, "nothing to report")
	env.RunExpectingExit(0, "run", "Trim it")
	env.SetAgentScript(`emit_auth_error`)
	env.Run("run", "Locked out")
	env.SetAgentScript(`report_failure Asking '"question":{"text":"Which one?","options":["Red","Blue"],"recommended":"B","blocking":true}'`)
	env.StartLane("Choose")
	env.WaitForState("3", "asking")
	env.RunExpectingExit(0, "pick", "1:3")

	plain := env.RunExpectingExit(0, "report").Stdout
	t.Log(plain)
	rest := plain
	for _, part := range []string{
		"3 lanes, 2 commits (1 landed)", "$1.00", "Which one?", "B) Blue (recommended)", "nightlane answer 3.1 CHOICE", "2-locked-out: failed", "nightlane resume 2",
		"1-trim-it: done", "$0.75", "flagged unverified: 2 commits", "<b>*hi*", "[landed]", "No luck", "nightlane land 1",
	} {
		var found bool
		if _, rest, found = strings.Cut(rest, part); !found {
			t.Fatalf("%q is missing from the report or out of order:\n%s", part, plain)
		}
	}
	assertContains(t, "Markdown", env.RunExpectingExit(0, "report", "--markdown").Stdout, "## Questions", `!\[x\](http:/\/a.example) \<b\>\*hi\*`, "`nightlane land 1`")

	var report struct {
		Usage     ledger.Usage
		Questions []struct{ ID string }
		Lanes     []struct{ Committed, Failed []struct{ N int } }
	}
	read := func(flags ...string) {
		assertEqual(t, "JSON", json.Unmarshal([]byte(env.RunExpectingExit(0, append([]string{"report", "--json"}, flags...)...).Stdout), &report), nil)
	}
	read("--since", "1h")
	assertEqual(t, "cost", report.Usage.Cost.USD, 1)
	assertEqual(t, "commits and failures", [2]int{len(report.Lanes[2].Committed), len(report.Lanes[2].Failed)}, [2]int{2, 1})
	read("--since", "1ms")
	assertEqual(t, "lanes and questions since 1ms", [2]int{len(report.Lanes), len(report.Questions)}, [2]int{0, 1})
	env.RunExpectingExit(0, "archive", "1")
	read()
	assertEqual(t, "lane count after archive", len(report.Lanes), 2)
	env.RunExpectingExit(2, "report", "--since", "yesterday")
}
