package agent

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/text"
)

// claude is the adapter for Claude Code.
type claude struct{}

func (claude) Name() string      { return "claude" }
func (claude) NewParser() Parser { return &claudeParser{} }

func (claude) Capabilities() Capabilities {
	return Capabilities{
		ReportsTokens:  true,
		ReportsCost:    true,
		SupportsResume: true,
		SignInCheck:    []string{"auth", "status"},
		KeyVariables:   []string{"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"},
	}
}

func (claude) StatePaths() StatePaths {
	dirs := []string{resolveDir("CLAUDE_CONFIG_DIR", ".claude")}
	if runtime.GOOS == "darwin" {
		// The CLI refreshes a subscription's token during a long run, and stores the new token in the keychain.
		dirs = append(dirs, joinHomeDir("Library/Keychains"))
	}
	return StatePaths{Dirs: dirs, TempVariables: []string{"CLAUDE_CODE_TMPDIR"}}
}

func (claude) Command(call Call) (Command, error) {
	approvesEdits := call.Sandboxed && !call.ReadOnly && !hasClaudePermissionFlag(call.Args)
	args, err := writeHookPlugin(call, approvesEdits)
	if err != nil {
		return Command{}, err
	}
	args = append(args, "-p", "--verbose", "--output-format", "stream-json")
	args = append(args, buildResumeArgs("--resume", call.Session)...)
	if call.Schema != "" {
		args = append(args, "--json-schema", call.Schema)
	}
	if call.Sandboxed && !hasFlag(call.Args, "--settings") {
		args = append(args, "--settings", `{"sandbox":{"enabled":false}}`)
	}
	if call.ReadOnly {
		args = append(args, "--tools=Read,Grep,Glob")
	}
	args = append(args, buildClaudePermissionArgs(call)...)
	return Command{
		Args: append(args, call.buildUserArgs("--model")...),
		// A background task would keep the CLI running after its result, and start another turn.
		Env: []string{"CLAUDE_CODE_DISABLE_BACKGROUND_TASKS=1"},
	}, nil
}

// writeHookPlugin writes call.Hook as a plugin in call.TempDir, and returns the arguments that load it.
// A plugin leaves --settings available to the user. Copilot accepts the same plugin format.
// If approvesEdits is set, the plugin also contains the hook of [buildClaudeApprovalHook].
func writeHookPlugin(call Call, approvesEdits bool) ([]string, error) {
	var hooks []string
	addHook := func(event, command string) {
		hooks = append(hooks, fmt.Sprintf(`%q:[{"matcher":%q,"hooks":[{"type":"command","command":%s}]}]`, event, claudeWritingTools, text.QuoteJSON(command)))
	}
	if call.Hook != "" {
		addHook("PreToolUse", call.Hook)
	}
	if approvesEdits {
		addHook("PermissionRequest", buildClaudeApprovalHook(resolveDir("CLAUDE_CONFIG_DIR", ".claude")))
	}
	if len(hooks) == 0 {
		return nil, nil
	}
	pluginDir := filepath.Join(call.TempDir, "hook")
	manifestPath := filepath.Join(pluginDir, ".claude-plugin", "plugin.json")
	if err := os.MkdirAll(filepath.Dir(manifestPath), 0o700); err != nil {
		return nil, err
	}
	manifest := `{"name":"nightlane","hooks":{` + strings.Join(hooks, ",") + `}}`
	args := []string{"--plugin-dir", pluginDir}
	if existing, _ := os.ReadFile(manifestPath); string(existing) == manifest {
		return args, nil
	}
	return args, os.WriteFile(manifestPath, []byte(manifest), 0o600)
}

func (claude) InteractiveArgs(session string) []string { return buildResumeArgs("--resume", session) }

func (claude) Remedy(failure ledger.Failure) string {
	return map[ledger.Failure]string{
		ledger.FailureAuth:    "run `claude` and sign in with /login, or correct ANTHROPIC_API_KEY",
		ledger.FailureBilling: "add credit to your Anthropic account, or unset ANTHROPIC_API_KEY to use a subscription",
		ledger.FailureConfig:  "check the model (resume takes --model) and agents.claude in your config, and that `claude -p hello` works",
	}[failure]
}
