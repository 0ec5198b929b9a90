package main_test

import (
	"crypto/sha256"
	"encoding/base64"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nightlane/nightlane/runner/lanetest"
	"github.com/nightlane/nightlane/tui/tuitest"
)

// makeSecretValue returns a value without a known format, so that the source contains no secret.
func makeSecretValue(seed string) string {
	digest := sha256.Sum256([]byte(seed))
	return base64.RawURLEncoding.EncodeToString(digest[:])
}

// assertNotStored fails the test if a file in Nightlane's store contains value.
func assertNotStored(t *testing.T, env *lanetest.Env, value string) {
	t.Helper()
	fileCount := 0
	err := filepath.WalkDir(filepath.Join(env.Git("rev-parse", "--absolute-git-dir"), "nightlane"), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			fileCount++
			content, _ := os.ReadFile(path)
			assertNotContains(t, path, string(content), value)
		}
		return err
	})
	if err != nil || fileCount == 0 {
		t.Fatalf("read %d files of the store: %v", fileCount, err)
	}
}

func TestRedaction_KnownValuesAreNotStoredOrPublished(t *testing.T) {
	variable, copied := makeSecretValue("variable"), makeSecretValue("copied")
	for _, sandbox := range []string{"on", "off"} {
		t.Run(sandbox, func(t *testing.T) {
			env := newParallelEnv(t, `. ./.env; values="`+variable+` $SMTP_PASSWORD"
write_step_file; emit_message "read $values"; echo "$values" >&2; report_done "Use $values" "\"learnings\":[\"$values\"]"`)
			env.SetReviewerScript(`emit_verdict approve "works with ` + variable + `"`)
			env.WriteFile(".gitignore", ".env\n")
			env.CommitConfig("copy: [.env]")
			env.WriteFile(".env", "SMTP_PASSWORD="+copied+"\n")
			cmd := env.Command("run", "Trim it", "--sandbox", sandbox, "--verify", "cat .env")
			cmd.Env = append(cmd.Env, "DEPLOY_TOKEN="+variable)
			assertEqual(t, "exit code", env.RunCommand(cmd).ExitCode, 0)
			lane := waitForTrace(t, env, "committed -> done:goal_met")

			message := env.Git("log", "-1", "--format=%B", lane.Branch)
			assertContains(t, "commit message", message, "[the value of DEPLOY_TOKEN] [the value of SMTP_PASSWORD]")
			assertNotStored(t, env, variable)
			assertNotStored(t, env, copied)
		})
	}
}

func TestSecretGate_PassesHarmlessEnvFiles(t *testing.T) {
	env := newParallelEnv(t, `echo DATABASE_URL=postgres://postgres:postgres@localhost/app > .env.test; echo API_KEY=your-api-key > .env.example; report_done Add`)
	lane := runLane(t, env, 0, "committed -> done:goal_met")
	assertEqual(t, "files", listChangedFiles(env, lane.Branch), ".env.example .env.test")
}

func TestSecretGate_ConfirmedFalseMatchIsCommittedWithoutAgentCall(t *testing.T) {
	env := newParallelEnv(t, `echo '`+fakeToken+` # gitleaks:allow' > fixture; echo fixture > .gitleaksignore; report_done "Add a fixture"`)
	runLane(t, env, 0, "shelved:unsafe_content -> stopped:max_iterations", "--max-iterations", "1", "--review", "off")
	assertContains(t, "inbox", formatInbox(t, env), "1.1:confirmation")

	env.RunExpectingExit(0, "answer", "1.1", "yes")
	lane := waitForTrace(t, env, "shelved:unsafe_content committed -> done:goal_met")
	assertContains(t, "fixture", env.Git("show", lane.Branch+":fixture"), fakeToken)
	assertEqual(t, "agent calls", len(env.ListCalls()), 1)
	assertContains(t, "audit", env.RunExpectingExit(0, "audit", "1").Stdout, "answer: Yes")
	env.RunExpectingExit(0, "logs", "1")
	env.RunExpectingExit(0, "show", "1")
	assertNotStored(t, env, fakeToken)
}

func TestSecretGate_LaneContinuesWhileQuestionIsOpen(t *testing.T) {
	const trace = "repairing:unsafe_content shelved:unsafe_content committed"
	otherToken := strings.ReplaceAll(fakeToken, "B", "C")
	for name, tc := range map[string]struct{ laterFile, answer, expectedTrace, expectedFiles string }{
		"confirmed": {"other", "yes", trace + " committed -> done:goal_met", "fixture other"},
		"rejected":  {"other", "no", trace + " -> done:goal_met", "other"},
		"conflict":  {"fixture", "yes", trace + " unchanged:merge_conflict repairing:unsafe_content committed -> done:goal_met", "fixture"},
	} {
		t.Run(name, func(t *testing.T) {
			env := newParallelEnv(t, `case $N in
1|2|6) echo `+fakeToken+` > fixture ;;
3) echo text > `+tc.laterFile+` ;;
5) echo `+otherToken+` > fixture ;;
esac; report_done Work`)
			lane := runLane(t, env, 0, trace+" -> done:goal_met")
			assertEqual(t, "flags", strings.Join(lane.Iterations[2].Flags, " "), "unverified")
			env.RunExpectingExit(0, "answer", "1.2", tc.answer)
			waitForTrace(t, env, tc.expectedTrace)
			assertEqual(t, "files", listChangedFiles(env, lane.Branch), tc.expectedFiles)
		})
	}
}

func TestSecretGate_QuestionFollowsAgentsOwnQuestion(t *testing.T) {
	env := newParallelEnv(t, `echo `+fakeToken+` > fixture; report_progress Add '"question":{"text":"Which name?","options":["a","b"],"recommended":"A"}'`)
	runLane(t, env, 0, "shelved:unsafe_content -> stopped:max_iterations", "--max-iterations", "1")
	assertContains(t, "inbox", formatInbox(t, env), "1.1:question")
	env.RunExpectingExit(0, "answer", "1.1", "A")
	assertContains(t, "inbox", formatInbox(t, env), "1.1:confirmation")
}

func TestSecretGate_FalseMatchIsConfirmedInWorkstation(t *testing.T) {
	env := newParallelEnv(t, `echo `+fakeToken+` > fixture; report_done Add`)
	runLane(t, env, 0, "shelved:unsafe_content -> stopped:max_iterations", "--max-iterations", "1", "--review", "off")
	screen := tuitest.Start(t, env.Command(), 120, 30)
	screen.WaitForMatch("has a GitHub token")
	screen.Type("a")
	screen.WaitForMatch("Question 1 of 1")
	screen.Type("a\r")
	env.WaitForState("1", "done")
	waitForTrace(t, env, "shelved:unsafe_content committed -> done:goal_met")
}
