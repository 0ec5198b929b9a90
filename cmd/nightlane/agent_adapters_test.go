package main_test

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/nightlane/nightlane/runner/ledger"
)

const (
	// allowScratchConfig lets any stub agent write to $SCRATCH, which the sandbox otherwise allows only for Claude
	// Code.
	allowScratchConfig = "sandbox: {allow_write: [~/.claude]}\n"
)

// acpStubScript requests permission to write a file, and writes it if permitted. If its first argument is "fail", it
// replies with its second argument as the error.
const acpStubScript = `
reply() { id=${line#*\"id\":}; printf '{"jsonrpc":"2.0","id":%s,%s}\n' "${id%%,*}" "$1"; }
update() { printf '{"jsonrpc":"2.0","method":"session/update","params":{"sessionId":"s","update":{"sessionUpdate":%s}}}\n' "$1"; }
chunk() { update '"agent_message_chunk","content":{"type":"text","text":"'"$1"'"}'; }
printf '%s\n' "$@" >"$SCRATCH/args"
while read -r line; do
	printf '%s\n' "$line" >>"$SCRATCH/requests"
	case $line in
	*'"method":"initialize"'*) reply '"result":{"protocolVersion":1,"agentInfo":{"name":"stand-in","version":"1"}}' ;;
	*'"method":"session/new"'*) reply '"result":{"sessionId":"s","configOptions":[{"id":"model","name":"M","type":"select","currentValue":"a","options":[]}]}' ;;
	*'"method":"session/set_config_option"'*) reply '"result":{"configOptions":[]}' ;;
	*'"method":"session/prompt"'*)
		[ "$1" = fail ] && reply "\"error\":$2" && continue
		[ "$1" = crash ] && exit 3
		chunk 'I will wri'; chunk 'te it.'
		update '"tool_call","toolCallId":"c","title":"the file","kind":"edit","status":"pending"'
		echo '{"jsonrpc":"2.0","id":0,"method":"session/request_permission","params":{"sessionId":"s","toolCall":{"toolCallId":"c","kind":"edit"},"options":[{"optionId":"ever","kind":"allow_always"},{"optionId":"yes","kind":"allow_once"},{"optionId":"no","kind":"reject_once"}]}}'
		read -r response
		echo "$NIGHTLANE_ROLE $response" >>"$SCRATCH/permissions"
		case $response in *'"yes"'*) write_step_file; update '"tool_call_update","toolCallId":"c","status":"completed"' ;; esac
		update '"usage_update","used":9,"size":99,"cost":{"amount":0.5,"currency":"USD"}'
		chunk 'Here: {\"success\":true,\"done\":true,'; chunk '\"summary\":\"Write it\",\"verdict\":\"approve\"}'
		reply '"result":{"stopReason":"end_turn","usage":{"inputTokens":100,"outputTokens":20,"cachedReadTokens":60,"totalTokens":120}}' ;;
	esac
done`

func TestACPAgent_WritesAsWorkerButNotAsReviewer(t *testing.T) {
	env := newParallelEnv(t, "")
	env.WriteUserConfig(allowScratchConfig)
	env.StubProgram("MyAgent", acpStubScript)
	lane := runLane(t, env, 0, goalMetTrace, "--agent", `ACP:MyAgent --Mode "Two Words"`, "--model", "Big")
	assertEqual(t, "arguments", env.ReadFile(env.ScratchPath("args")), "--Mode\nTwo Words\n")
	assertEqual(t, "usage", lane.Iterations[0].Usage, ledger.Usage{Input: 40, CacheRead: 60, Output: 20, Cost: ledger.Cost{USD: 0.5, Known: true}})
	assertContains(t, "received requests", env.ReadFile(env.ScratchPath("requests")), `"value":"Big"`, "Trim it")
	work, review, _ := strings.Cut(env.ReadFile(env.ScratchPath("permissions")), "\n")
	assertContains(t, "worker's permission response", work, `"optionId":"yes"`)
	assertContains(t, "reviewer's permission response", review, "review ", `"optionId":"no"`)
	assertContains(t, "log", env.Run("logs", "1").Stdout, "I will write it.", "the file", "Write it")
}

func TestACPAgent_ClassifiesFailures(t *testing.T) {
	for args, expectedFailure := range map[string]string{
		`fail '{"code":-32000,"message":"Who?"}'`:                    "auth",
		`fail '{"code":-32603,"message":"insufficient_quota"}'`:      "billing",
		`fail '{"code":-32603,"message":"Internal error: no luck"}'`: "agent_failure",
		"crash": "interrupted",
	} {
		t.Run(expectedFailure, func(t *testing.T) {
			env := newParallelEnv(t, "")
			env.WriteUserConfig(allowScratchConfig)
			env.StubProgram("mine", acpStubScript)
			env.Run("run", "Trim it", "--agent", "acp:mine "+args, "--max-failures", "1", "--max-iterations", "1")
			assertEqual(t, "failure", env.ShowLane("1").Iterations[0].Failure, expectedFailure)
		})
	}
}

func TestCustomAgent_CommandMustComeFromUserConfig(t *testing.T) {
	env := newParallelEnv(t, "")
	env.WriteUserConfig(allowScratchConfig)
	env.StubProgram("mine", acpStubScript)
	for _, yaml := range []string{"agent: acp:mine", `fallback: [codex, " ACP:gemini -x"]`, "roles: {review: {agent: acp:./mine}}"} {
		env.CommitConfig(yaml)
		assertContains(t, yaml, env.RunExpectingExit(2, "run", "Trim it").Stderr, "a repository cannot name a command")
	}
	env.CommitConfig("agent: mine")
	assertContains(t, "a bare program", env.RunExpectingExit(2, "run", "Trim it").Stderr, `there is no agent "mine"`)
	env.WriteUserConfig("agents: {ours: {command: mine, format: xml}}")
	env.CommitConfig("agent: acp:ours")
	assertContains(t, "a bad format", env.RunExpectingExit(2, "run", "Trim it").Stderr, `format cannot be "xml"`)
	env.WriteUserConfig(allowScratchConfig + "agents: {ours: {command: mine, args: [-x]}}")
	assertContains(t, "token limit error", env.RunExpectingExit(2, "run", "Trim it", "--max-tokens", "5").Stderr, "reports no tokens")
	runLane(t, env, 0, goalMetTrace)
	assertEqual(t, "arguments", env.ReadFile(env.ScratchPath("args")), "-x\n")
}

func TestCustomAgent_RunsPlainCommand(t *testing.T) {
	env := newParallelEnv(t, "")
	env.WriteFile("tools/plain", "#!/bin/sh\n"+`grep -q 'Trim it' && echo "$*" >>made.txt
printf '\033[1mRate limits are fine\033[0m\n{\n "success": true, "done": true,\n "summary": "Make it"\n}\nBye\n'`)
	env.CommitAll("Add the agent")
	env.WriteUserConfig("agents: {plain: {command: tools/plain, args: [chat]}}")
	lane := runLane(t, env, 0, goalMetTrace, "--agent", "plain", "--model", "m", "--review", "off")
	assertEqual(t, "work", env.Git("show", lane.Branch+":made.txt"), "chat --model m")
	assertEqual(t, "usage", lane.Usage, ledger.Usage{Partial: true})
	assertContains(t, "log", env.Run("logs", "1").Stdout, "Rate limits are fine\n", "Bye")
}

func TestCustomAgent_ParsesKnownFormat(t *testing.T) {
	env := newParallelEnv(t, "")
	env.WriteUserConfig("agents: {wrapped: {command: claude, args: [go], format: claude}}")
	lane := runLane(t, env, 0, goalMetTrace, "--agent", "wrapped", "--max-cost", "9")
	assertEqual(t, "arguments", env.ReadFile(env.ScratchPath("args")), "go\n")
	assertEqual(t, "cost", lane.Usage.Cost.USD, 0.25)
}

func TestCursorAgent_CompletesLaneAfterAuthFailure(t *testing.T) {
	env := newParallelEnv(t, "")
	env.WriteUserConfig(allowScratchConfig)
	env.StubProgram("cursor-agent", `echo "$*" >>"$SCRATCH/argv"
is_first_call out && echo 'Error: Authentication required. Please run cursor-agent login first.' >&2 && exit 1
echo '{"type":"system","subtype":"init","session_id":"c1","model":"m"}'
echo '{"type":"tool_call","subtype":"started","call_id":"1","tool_call":{"writeToolCall":{"args":{"path":"step.txt"}}}}'
[ "$NIGHTLANE_ROLE" = review ] || write_step_file
echo '{"type":"tool_call","subtype":"completed","call_id":"1","tool_call":{"writeToolCall":{"args":{"path":"step.txt"},"result":{"success":{}}}}}'
echo '{"type":"assistant","message":{"content":[{"type":"text","text":"So: {\"success\":true,\"done\":true,\"summary\":\"Write it\",\"verdict\":\"approve\"}"}]}}'
echo '{"type":"result","subtype":"success","is_error":false,"result":"","usage":{"inputTokens":7,"output_tokens":3}}'`)
	out := env.Run("run", "Trim it", "--agent", "cursor")
	assertContains(t, "signed out", out.Stdout+out.Stderr, "run `cursor-agent login`")
	env.Run("resume", "1")
	env.Run("wait", "1")
	lane := env.ShowLane("1")
	assertContains(t, "trace", lane.FormatTrace(), goalMetTrace)
	assertEqual(t, "usage", lane.Usage, ledger.Usage{Input: 14, Output: 6})
	assertContains(t, "arguments", env.ReadFile(env.ScratchPath("argv")), "--trust --force --approve-mcps\n", "--trust --mode ask\n")
	assertContains(t, "log", env.Run("logs", "1").Stdout, "step.txt", "Write it")
}

func TestRovoDevAgent_CompletesLaneOverHTTP(t *testing.T) {
	env := newParallelEnv(t, "")
	env.WriteUserConfig(allowScratchConfig)
	env.DisableNamespaces() // The test serves the stub's port, so both need the same loopback.
	env.StubProgram("acli", `[ "$NIGHTLANE_ROLE" = review ] || write_step_file; echo "$*" >"$SCRATCH/argv"; wait_at_barrier "$NIGHTLANE_ROLE"`)
	server := http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		env.WriteFile(env.ScratchPath("requests"), fmt.Sprintln(env.ReadFile(env.ScratchPath("requests")), r.Method, r.URL, r.Header.Get("X-Session-Id"), string(body)))
		_, _ = io.WriteString(out, map[string]string{"/v3/sessions/create": `{"session_id":"r1"}`, "/v3/stream_chat": `event: text
data: {"content":"{\"success\":false,\"summary\":\"Too soon\"}"}

event: on_call_tools_start
data: {"parts":[{"tool_name":"grep","tool_call_id":"a"},{"tool_name":"bash","tool_call_id":"b","args":"make it"}]}

event: request-usage
data: {"input_tokens":5,"output_tokens":1}

data: {"event_kind":"part_start","part":{"part_kind":"text","content":"{\"success\":true,\"done\":true,"}}

event: part_delta
data: {"delta":{"part_delta_kind":"text","content_delta":"\"summary\":\"Make it\",\"verdict\":\"approve\"}"}}

event: request-usage
data: {"input_tokens":6,"cache_read_tokens":4}`}[r.URL.Path])
	})
	env.StartLane("Trim it", "--agent", "rovodev")
	for _, role := range []string{"work", "review"} {
		env.WaitForBarrier(role)
		port := strings.TrimPrefix(strings.TrimSpace(env.ReadFile(env.ScratchPath("argv"))), "rovodev serve --disable-session-token ")
		listener, err := net.Listen("tcp", "127.0.0.1:"+port)
		if err != nil {
			t.Fatal(err)
		}
		s := &httptest.Server{Listener: listener, Config: &http.Server{Handler: server}} //nolint:gosec // only the lane connects to this server
		s.Start()
		t.Cleanup(s.Close)
	}
	lane := waitForTrace(t, env, goalMetTrace)
	assertEqual(t, "usage", lane.Iterations[0].Usage, ledger.Usage{Input: 11, Output: 1, CacheRead: 4})
	assertContains(t, "received requests", env.ReadFile(env.ScratchPath("requests")), "Trim it", "pause_on_call_tools_start=false r1", "pause_on_call_tools_start=true r1",
		`"a","deny_message":null`, `"b","deny_message":"This call is read-only."`, "DELETE /v3/sessions/r1")
	assertContains(t, "log", env.Run("logs", "1").Stdout, "make it")
}
