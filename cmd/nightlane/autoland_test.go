package main_test

import (
	"strings"
	"testing"
)

func TestAutoLand_LandsOnlyWithoutWarnings(t *testing.T) {
	for name, tc := range map[string]struct{ change, flags, reason string }{
		"clean":                   {"write_step_file", "--verify true", "landed on main"},
		"unverified":              {"write_step_file", "", `flagged "unverified"`},
		"flagged":                 {"mkdir .ci; touch .ci/run", "--verify true", `flagged "edits CI"`},
		"advised":                 {"touch disliked", "--verify true --review advisory", `verdict is "changes requested"`},
		"untracked file conflict": {"echo lane > mine", "--verify true", "mine"},
	} {
		t.Run(name, func(t *testing.T) {
			env := newParallelEnv(t, tc.change+"; report_done Change")
			env.SetReviewerScript(`[ -e disliked ] && emit_verdict request_changes No || emit_verdict approve`)
			env.WriteFile("mine", "the user's")
			lane := runLane(t, env, 0, "committed -> done:goal_met", append(strings.Fields(tc.flags), "--land", "merge")...)
			assertContains(t, "show", env.Run("show", "1").Stdout, tc.reason)
			assertEqual(t, "landed", lane.Landed, name == "clean")
			assertEqual(t, "user's file", env.ReadFile("mine"), "the user's")
		})
	}
}

func TestAutoLand_ConflictStartsRepair(t *testing.T) {
	env := newParallelEnv(t, `case $N in 1) echo lane > README.md; wait_at_barrier work ;; 2) : ;; *) echo both > README.md ;; esac; report_done Change`)
	env.StartLane("Trim it", "--land", "merge", "--verify", "true")
	env.WaitForBarrier("work")
	env.WriteFile("README.md", "main\n")
	env.CommitAll("Advance main")
	env.ReleaseBarrier("work")
	lane := waitForTrace(t, env, "committed repairing:merge_conflict committed -> done:goal_met")
	assertContains(t, "repair's brief", env.ReadBrief("1", 2), "conflicts with main in README.md")
	assertEqual(t, "landed", lane.Landed, true)
	assertEqual(t, "main", env.ReadFile("README.md"), "both\n")
}
