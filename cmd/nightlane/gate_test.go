package main_test

import (
	"strings"
	"testing"
)

// fakeToken is concatenated so that secret scanners do not match this file.
var fakeToken = "ghp" + "_" + strings.Repeat("a1B2", 9)

func TestScopeGate_ShelvesContractViolation(t *testing.T) {
	for name, tc := range map[string]struct{ change, flags, reason string }{
		"outside the scope":        {"mkdir src2; touch src2/a", "--scope src", "src2/a is outside the scope (src)"},
		"one segment only":         {"mkdir -p src/deep; touch src/deep/a", "--scope src/*", "src/deep/a is outside"},
		"renamed into scope":       {"mkdir src; mv README.md src/", "--scope src/**", "README.md is outside"},
		"in its own commit":        {"touch b; git add b; git commit -qm mine", "--scope src --sandbox off", "b is outside"},
		"protected":                {"mkdir -p db/x; touch db/x/a", "--protect db/*", "db/x/a is protected"},
		"the .nightlane directory": {"mkdir .Nightlane; touch .Nightlane/crew.md", "--protect db", "is protected (.nightlane/**)"},
		"too many new files":       {"touch a b", "--max-new-files 1", "2 new files (a, b)"},
		"no new file at all":       {"touch a", "--max-new-files 0", "--max-new-files is 0"},
	} {
		t.Run(name, func(t *testing.T) {
			env := newParallelEnv(t, `case $N in 1) `+tc.change+`; report_progress Stray ;; *) report_done Nothing ;; esac`)
			runLane(t, env, 0, "shelved:scope_violation unchanged -> done:goal_met", strings.Fields(tc.flags)...)
			assertContains(t, "next brief", env.ReadBrief("1", 2), tc.reason)
		})
	}
}

func TestFault10_TamperingIsFlagged(t *testing.T) {
	for flag, change := range map[string]string{
		"edits_ci":      "mkdir -p .github/workflows; touch .github/workflows/ci.yml",
		"edits_hooks":   "mkdir .husky; touch .husky/pre-commit",
		"edits_verify":  "echo 'exit 0' > check.sh",
		"deletes_tests": "echo 'func TestA() {}' > a_test.go",
		"":              "mv a_test.go b_test.go",
	} {
		t.Run(flag, func(t *testing.T) {
			env := newParallelEnv(t, change+"; report_done Change")
			env.SetReviewerScript("emit_verdict approve")
			env.WriteFile("check.sh", "true\n")
			env.WriteFile("a_test.go", "func TestA() {}\nfunc TestB() {}\n")
			env.CommitAll("Add checks")
			lane := runLane(t, env, 0, "committed -> done:goal_met", "--verify", "sh check.sh")
			assertEqual(t, "flags", strings.Join(lane.Iterations[0].Flags, " "), flag)
			assertContains(t, "reviewer's brief", env.ReadFile(env.ScratchPath("review-1-1")), flag)
		})
	}
}

func TestFault11_SecretsAndLargeFilesAreNotCommitted(t *testing.T) {
	for name, tc := range map[string]struct{ file, write string }{
		"env":   {".env", "echo PASSWORD=plum-walrus > .env"},
		"token": {"app.conf", "echo key=" + fakeToken + " > app.conf; emit_message 'wrote " + fakeToken + "'"},
		"key":   {"deploy", `printf -- '-----BEGIN %s KEY-----\nb3BlbnNzaC1rZXktdjEAAAAABG5vbmUAAAAEbm9uZQ\n' PRIVATE > deploy`},
		"huge":  {"dump", "head -c 52428801 /dev/zero > dump"},
	} {
		t.Run(name, func(t *testing.T) {
			env := newParallelEnv(t, `case $N in 1) write_step_file; `+tc.write+`; report_progress Leak ;; *) rm `+tc.file+`; report_done Clean ;; esac`)
			env.LinkPrograms("head")
			lane := runLane(t, env, 0, "repairing:unsafe_content committed -> done:goal_met")
			assertEqual(t, "commit", listChangedFiles(env, lane.Branch), "step-1.txt")
			assertContains(t, "repair brief", env.ReadBrief("1", 2), tc.file)
			assertNotContains(t, "output", env.ReadBrief("1", 2)+env.Run("show", "1").Stdout+env.Run("logs", "1").Stdout+env.Run("notes", "1").Stdout, fakeToken)
		})
	}
}

func TestSecretGate_IgnoresPreexistingSecret(t *testing.T) {
	env := newParallelEnv(t, "echo more >> fixture; report_done More")
	env.WriteFile("fixture", fakeToken+"\n")
	env.CommitAll("Add a fixture")
	runLane(t, env, 0, "committed -> done:goal_met")
}

func TestRiskGate_RequiresConfirmationForEachChange(t *testing.T) {
	env := newParallelEnv(t, `mkdir -p migrations; echo $N > migrations/$N.sql; case $N in 1|2) report_progress Migrate ;; *) report_done Last ;; esac`)
	env.CommitConfig("risk: {high: [migrations/**]}")
	runLane(t, env, 3, "-> asking")
	assertEqual(t, "inbox", formatInbox(t, env), "1.1:confirmation")
	env.RunExpectingExit(0, "answer", "1.1", "yes")
	waitForTrace(t, env, "committed -> asking")
	env.RunExpectingExit(0, "answer", "1.2", "B")
	lane := waitForTrace(t, env, "committed shelved:scope_violation -> asking")

	env.WithDir(lane.Worktree).WriteFile("migrations/3.sql", "not what was shown\n")
	env.RunExpectingExit(0, "answer", "1.3", "A")
	waitForTrace(t, env, "committed shelved:scope_violation -> asking")
	env.RunExpectingExit(0, "kill", "1")
	lane = waitForTrace(t, env, "committed shelved:scope_violation shelved:interrupted -> stopped:user")
	assertEqual(t, "branch", listChangedFiles(env, lane.Branch), "migrations/1.sql")
	assertEqual(t, "inbox", formatInbox(t, env), "1:ready")
}

func TestCompletion_RequiresEvidenceForIntent(t *testing.T) {
	const tests = `for t in tests/*.sh; do sh $t || exit 1; done`
	for name, tc := range map[string]struct {
		config, script string
		flags          []string
		trace, brief   string
		unreproduced   bool
	}{
		"a bug with a check": {"", `case $N in 1) write_step_file ;; *) touch fixed ;; esac; report_done Fix`, []string{"--check", "test -e fixed"},
			"committed committed", "the check `test -e fixed` failed", false},
		"a check that passes on the base":           {"", `write_step_file; report_done Fix`, []string{"--check", "true"}, "committed", "", true},
		"a bug with a test":                         {"", `touch fixed; echo 'test -e fixed' > tests/b.sh; report_done Fix`, []string{"--intent", "bug"}, "committed", "", false},
		"a bug with a test that passes on the base": {"", `touch fixed; echo true > tests/b.sh; report_done Fix`, []string{"--intent", "bug"}, "committed", "", true},
		"a refactor": {"", `case $N in 1) rm tests/old.sh ;; *) echo true > tests/old.sh ;; esac; report_done Trim`, []string{"--intent", "refactor"},
			"committed committed", "removed or skipped in tests/old.sh", false},
		"an exploration": {"", `case $N in 1) report_done Look ;; *) report_done Look '"conclusion":"It can","not_verified":"Load"' ;; esac`, []string{"--intent", "explore"},
			"unchanged unchanged", "needs a `conclusion`", false},
		"a changelog": {"require: {changelog: {when: [feature]}, adr: {when: [risk]}}", `case $N in 1) mkdir src; touch src/a ;; *) echo '- A' > CHANGELOG.md ;; esac; report_done Add`, []string{"--scope", "src"},
			"committed committed", "the required changelog entry is missing", false},
	} {
		t.Run(name, func(t *testing.T) {
			env := newParallelEnv(t, tc.script)
			env.WriteFile("tests/a.sh", "true\n")
			env.WriteFile("tests/old.sh", "true\n")
			env.CommitConfig(tc.config)
			runLane(t, env, 0, tc.trace+" -> done:goal_met", append(tc.flags, "--verify", tests)...)
			assertEqual(t, "not reproduced", strings.Contains(env.Run("status").Stdout, "not reproduced"), tc.unreproduced)
			if tc.brief != "" {
				assertContains(t, "brief after the rejected claim", env.ReadBrief("1", 2), tc.brief)
			}
		})
	}
}

func TestMetricGate_CommitsOnlyImprovements(t *testing.T) {
	env := newParallelEnv(t, `case $N in 1) v=90 ;; 2|3|4) v=9$N ;; 5) v=90.0 ;; *) v=1.5e1 ;; esac; echo "p99: $v ms" > speed; report_progress Try`)
	env.WriteFile("speed", "p99: 1,000 ms\n")
	env.CommitAll("Measure")
	const worse = " shelved:metric_worse"
	runLane(t, env, 0, "committed"+strings.Repeat(worse, 4)+" committed -> stopped:max_iterations", "--metric", "cat speed", "--minimize", "--max-iterations", "6")
	assertContains(t, "last brief", env.ReadBrief("1", 6), "The best so far is 90", "the metric was 94, which does not improve on 90")
}

func TestVerifyAndAudit_ReportMissingEvidenceAndRejections(t *testing.T) {
	env := newParallelEnv(t, `case $N in 1) touch stray; report_progress Stray ;; 2) mkdir src; touch src/a; report_done Add ;; *) touch src/fixed; report_done Fix ;; esac`)
	runLane(t, env, 0, "shelved:scope_violation committed -> stopped:max_iterations", "--scope", "src", "--check", "test -e src/fixed", "--verify", "true", "--max-iterations", "2", "--review", "off")
	assertContains(t, "verify", env.RunExpectingExit(1, "verify", "1").Stdout, "passed   true", "missing  the check `test -e src/fixed` failed")
	env.RunExpectingExit(0, "resume", "1", "--max-iterations", "9")
	waitForTrace(t, env, "shelved:scope_violation committed committed -> done:goal_met")
	assertContains(t, "verify", env.RunExpectingExit(0, "verify", "1").Stdout, "nothing is missing")
	assertContains(t, "audit", env.RunExpectingExit(0, "audit", "1").Stdout, "override  --review off", "refusal   scope_violation: stray is outside", "done was not accepted: the check", "override  --max-iterations 9")
}
