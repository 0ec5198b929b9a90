package main_test

import (
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/nightlane/nightlane/runner/lanetest"
	"github.com/nightlane/nightlane/tui/tuitest"
)

const finishingScript = "write_step_file; report_done Step"

// reportOutputFunction defines report_output, which runs its arguments and emits their output as the result of a failed tool call.
const reportOutputFunction = `report_output() {
	printf '{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"t","is_error":true,"content":"%s"}]}}\n' "$("$@" 2>&1)"
}
`

func getUserConfigPath(env *lanetest.Env) string { return env.Home + "/.config/nightlane/config.yaml" }

func TestAllow_ResumesLaneWhoseSetupWasDenied(t *testing.T) {
	env := newParallelEnv(t, finishingScript)
	env.CommitConfig("setup: [mkdir -p ~/.sdk/cache]\n")
	env.WriteFile(env.Home+"/dotfiles/config.yaml", "\uFEFF# mine\r\nprevent_sleep: false # too\r\n")
	env.WriteUserConfig("")
	if err := os.Remove(getUserConfigPath(env)); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink("../../dotfiles/config.yaml", getUserConfigPath(env)); err != nil {
		t.Fatal(err)
	}
	target := env.Home + "/.sdk"
	assertContains(t, "summary", env.RunExpectingExit(3, "run", "Trim it").String(), "nightlane allow 1 "+target, "nightlane allow 1 --dismiss")
	assertEqual(t, "agent calls", len(env.ListCalls()), 0)
	assertContains(t, "inbox", env.Run("inbox", "--json").Stdout, `"1.write"`, `"denial"`, target)
	assertContains(t, "answer", env.RunExpectingExit(2, "answer", "1", "A").Stderr, "nightlane allow 1")
	assertContains(t, "unknown target", env.RunExpectingExit(2, "allow", "1", env.Home).Stderr, "is not denied")
	assertContains(t, "dry run", env.RunExpectingExit(0, "allow", "1", "--dry-run").Stdout, "sandbox.allow_write", target)
	assertNotContains(t, "config after the dry run", env.ReadFile(getUserConfigPath(env)), target)

	assertContains(t, "result", env.RunExpectingExit(0, "allow", "1", "--json").Stdout, target, "is resumed")
	waitForTrace(t, env, "committed -> done:goal_met")
	assertEqual(t, "config", env.ReadFile(env.Home+"/dotfiles/config.yaml"),
		"\uFEFF# mine\r\nprevent_sleep: false # too\r\nsandbox:\r\n  allow_write:\r\n    - \""+target+"\"\r\n")
	assertContains(t, "audit", env.Run("audit", "1").Stdout, "denied writes to "+target, "allowed writes to "+target)
	assertNotContains(t, "inbox", env.Run("inbox").Stdout, "denial")
}

func TestAllow_DismissContinuesWithoutAccess(t *testing.T) {
	env := newParallelEnv(t, finishingScript)
	env.CommitConfig("setup: [mkdir ~/.sdk]\n")
	env.RunExpectingExit(3, "run", "Trim it")
	env.RunExpectingExit(0, "allow", "1", "--dismiss")
	lane := waitForTrace(t, env, "committed -> done:goal_met")
	assertEqual(t, "directory created", env.FileExists(env.Home+"/.sdk"), false)
	assertContains(t, "brief", env.ReadBrief(lane.ID, 1), "The sandbox denies writes to "+env.Home+"/.sdk", "Do not retry")
}

func TestAllow_CredentialMustBeNamed(t *testing.T) {
	env := newParallelEnv(t, finishingScript)
	env.Vars = append(env.Vars, "DEPLOY_TOKEN=dummy-value-for-a-test")
	env.WriteFile(env.Home+"/.aws/credentials", "dummy\n")
	env.RunExpectingExit(3, "run", "Trim it", "--verify", `cat ~/.aws/credentials; : "${DEPLOY_TOKEN:?}"`)
	assertContains(t, "show", env.Run("show", "1").Stdout, "withholds", "DEPLOY_TOKEN")
	assertContains(t, "without targets", env.RunExpectingExit(1, "allow", "1").Stdout, "nightlane allow 1 DEPLOY_TOKEN", env.Home+"/.aws/credentials")

	env.RunExpectingExit(0, "allow", "1", "DEPLOY_TOKEN")
	waitForTrace(t, env, "committed -> done:goal_met")
	assertNotContains(t, "config", env.ReadFile(getUserConfigPath(env)), ".aws")
	assertNotContains(t, "result on the base", env.Run("show", "1").Stdout, "on the base")
	assertContains(t, "report", env.Run("report").Stdout, "denied: reads of "+env.Home+"/.aws/credentials")
}

func TestAllow_RejectsProtectedPath(t *testing.T) {
	env := newParallelEnv(t, "")
	env.SetAgentScript(reportOutputFunction + "report_output touch '" + env.Repo + "/stray'; " + finishingScript)
	env.RunExpectingExit(0, "run", "Trim it")
	assertContains(t, "result", env.RunExpectingExit(1, "allow", "1", env.Repo).Stdout, "your checkout can never be allowed")
}

func TestAllow_ReopensSandboxOfRunningLane(t *testing.T) {
	env := newParallelEnv(t, reportOutputFunction+`write_step_file
		case $N in
		1) report_output mkdir ~/.sdk; report_progress First ;;
		2) wait_at_barrier second; report_progress Second ;;
		*) touch ~/.sdk/file && report_done Third ;;
		esac`)
	id := env.StartLane("Trim it")
	env.WaitForBarrier("second")
	assertContains(t, "second brief", env.ReadBrief(id, 2), "The sandbox denies writes to "+env.Home+"/.sdk")
	env.RunExpectingExit(0, "allow", "1")
	env.ReleaseBarrier("second")
	waitForTrace(t, env, "committed committed committed -> done:goal_met")
	assertEqual(t, "file written", env.FileExists(env.Home+"/.sdk/file"), true)
	assertContains(t, "third brief", env.ReadBrief(id, 3), "has now allowed writes to")
}

func TestAllow_ForwardsLocalPortOfBaseVerify(t *testing.T) {
	env := newParallelEnv(t, finishingScript)
	env.RequireNamespaces()
	bash, err := exec.LookPath("bash")
	if err != nil {
		t.Skip("bash is needed to open a TCP connection")
	}
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	port := strconv.Itoa(server.Listener.Addr().(*net.TCPAddr).Port)
	out := env.RunExpectingExit(3, "run", "Trim it", "--verify", bash+" -c ': </dev/tcp/127.0.0.1/"+port+"'")
	assertContains(t, "summary", out.String(), "denies connections to localhost:"+port)
	assertEqual(t, "agent calls", len(env.ListCalls()), 0)
	env.RunExpectingExit(0, "allow", "1", "localhost:"+port)
	waitForTrace(t, env, "committed -> done:goal_met")
}

func TestDenials_DeniedToolIsReportedAndAllowed(t *testing.T) {
	env := newParallelEnv(t, `echo '{"type":"system","subtype":"permission_denied","tool_name":"mcp__docs__lookup"}'; `+finishingScript)
	assertContains(t, "run", env.RunExpectingExit(0, "run", "Trim it").String(), "mcp__docs__lookup")
	for _, args := range [][]string{{"report"}, {"report", "--json"}, {"audit", "1"}, {"show", "1"}, {"inbox"}} {
		assertContains(t, strings.Join(args, " "), env.Run(args...).Stdout, "mcp__docs__lookup")
	}
	assertContains(t, "result", env.RunExpectingExit(0, "allow", "1").Stdout, "sandbox.allow_tools", "not resumed")
}

func TestDenials_VerifyCommandRecordsThemInLane(t *testing.T) {
	env := newParallelEnv(t, finishingScript)
	env.RunExpectingExit(0, "run", "Trim it", "--verify", "test ! -e ~/.claude/strict || mkdir -p ~/.sdk")
	env.WriteFile(env.ScratchPath("strict"), "")
	assertContains(t, "landing", env.RunExpectingExit(1, "land", "1").String(), "denied writes to "+env.Home+"/.sdk")
	env.RunExpectingExit(0, "allow", "1")
	env.RunExpectingExit(0, "land", "1")
}

func TestWorkstation_AllowsCheckedDenials(t *testing.T) {
	env := newParallelEnv(t, finishingScript)
	env.CommitConfig("setup: [mkdir ~/.optional; mkdir -p ~/.sdk]\n")
	env.RunExpectingExit(3, "run", "Trim it")
	screen := tuitest.Start(t, env.Command(), 160, 45)
	screen.WaitForMatch("waiting for your decision", "A allow")
	screen.Type("A")
	screen.WaitForMatch("sandbox.allow_write", "2 of 2 checked", "continue without")
	screen.Type(" ")
	screen.WaitForMatch("1 of 2 checked")
	screen.Type("\r")
	screen.WaitForMatch("goal is met")
	assertContains(t, "config", env.ReadFile(getUserConfigPath(env)), filepath.Join(env.Home, ".sdk"))
	assertNotContains(t, "config", env.ReadFile(getUserConfigPath(env)), ".optional")
}

func TestPreflight_AllowsDenialAndChecksAgain(t *testing.T) {
	env := newParallelEnv(t, finishingScript)
	env.CommitConfig("verify: [mkdir -p ~/.sdk]\n")
	screen := tuitest.Start(t, env.Command(), 80, 24)
	screen.WaitForMatch("n new")
	screen.Type("n")
	screen.WaitForMatch("enter preflight")
	screen.Type("Trim it", "\r")
	screen.WaitForMatch("denies writes to", "A allow")
	screen.Type("A")
	screen.WaitForMatch("allow and check again")
	screen.Type("\r")
	screen.WaitForMatch("passes on the base")
}
