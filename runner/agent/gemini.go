package agent

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/text"
)

// gemini is the adapter for Gemini CLI.
type gemini struct{}

func (gemini) Name() string      { return "gemini" }
func (gemini) NewParser() Parser { return &geminiParser{} }

func (gemini) Capabilities() Capabilities {
	return Capabilities{ReportsTokens: true, SupportsResume: true}
}

func (gemini) StatePaths() StatePaths {
	return StatePaths{Dirs: []string{filepath.Join(resolveDir("GEMINI_CLI_HOME", ""), ".gemini")}}
}

// geminiReadOnlyPolicy allows only the tools that read. No approval mode is
// read-only, because in a non-interactive call the model can exit plan mode.
const geminiReadOnlyPolicy = `[[rule]]
toolName = ["read_file", "read_many_files", "list_directory", "glob", "grep_search"]
decision = "allow"
priority = 999

[[rule]]
toolName = ["enter_plan_mode", "exit_plan_mode", "write_file", "replace", "run_shell_command"]
decision = "deny"
priority = 999

[[rule]]
toolName = "*"
decision = "deny"
priority = 998
`

func (gemini) Command(call Call) (Command, error) {
	// --skip-trust is required because every worktree is a new, untrusted directory.
	command := Command{Args: []string{"--output-format", "stream-json", "--skip-trust"}, ParseStderr: parseGeminiStderr}
	command.Args = append(command.Args, buildResumeArgs("--resume", call.Session)...)
	if call.Sandboxed {
		command.Env = []string{"GEMINI_SANDBOX=false"}
		// The file tools reject a path outside the workspace, and the brief names the notes file in TempDir.
		// The flag splits its value at commas.
		if call.TempDir != "" && !strings.Contains(call.TempDir, ",") {
			command.Args = append(command.Args, "--include-directories="+call.TempDir)
		}
	}
	permissionFlags := []string{"--approval-mode", "--yolo", "-y", "--allowed-tools", "--policy"}
	switch {
	case call.ReadOnly:
		policyPath := filepath.Join(call.TempDir, "reader.toml")
		if strings.Contains(policyPath, ",") {
			return Command{}, fmt.Errorf(
				"use Gemini CLI policy %s: --policy does not accept a path with a comma; choose another agent for this role", policyPath)
		}
		if err := os.WriteFile(policyPath, []byte(geminiReadOnlyPolicy), 0o600); err != nil {
			return Command{}, fmt.Errorf("write Gemini CLI read-only policy: %w", err)
		}
		call.Args = removeFlags(call.Args, append(permissionFlags, "--admin-policy")...)
		command.Args = append(command.Args, "--policy", policyPath, "--approval-mode", "default")
	case !hasFlag(call.Args, permissionFlags...):
		command.Args = append(command.Args, "--approval-mode", "yolo")
	}
	command.Args = append(command.Args, call.buildUserArgs("--model", "-m")...)
	return command, nil
}

var geminiRetryPattern = text.LazyRegexp(`^(?:Attempt \d+ failed|Suggested retry after )`)

// parseGeminiStderr converts a retry message to an event. Retries can take minutes and appear only on stderr.
func parseGeminiStderr(line []byte) []byte {
	if !geminiRetryPattern().Match(line) {
		return nil
	}
	return formatRetryEvent(string(line))
}

func (gemini) InteractiveArgs(session string) []string { return buildResumeArgs("--resume", session) }

func (gemini) Remedy(failure ledger.Failure) string {
	return map[ledger.Failure]string{
		ledger.FailureAuth:    "run `gemini` and sign in with /auth, or correct GEMINI_API_KEY",
		ledger.FailureBilling: "check the billing of your Google project, or run `gemini` and choose another sign-in with /auth",
		ledger.FailureConfig:  "check the model (resume takes --model) and agents.gemini in your config, and that `gemini -p hello` works",
	}[failure]
}
