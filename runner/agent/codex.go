package agent

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"

	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/text"
)

// codex is the adapter for the Codex CLI.
type codex struct{}

func (codex) Name() string      { return "codex" }
func (codex) NewParser() Parser { return &codexParser{} }

func (codex) Capabilities() Capabilities {
	return Capabilities{
		ReportsTokens:   true,
		SupportsResume:  true,
		CumulativeUsage: true,
		SignInCheck:     []string{"login", "status"},
		KeyVariables:    []string{"CODEX_API_KEY"},
	}
}

func (codex) StatePaths() StatePaths {
	return StatePaths{Dirs: []string{resolveDir("CODEX_HOME", ".codex")}}
}

func (codex) Command(call Call) (Command, error) {
	// By default Codex retries a lost connection indefinitely, and the lane cannot detect the cause.
	args := []string{"exec", "--json", "--color", "never", "-c", "features.unbounded_connection_retries=false"}
	args = append(args, buildCodexHookArgs(call.Hook)...)
	if call.Schema != "" {
		path := filepath.Join(call.TempDir, "schema.json")
		if err := os.WriteFile(path, []byte(call.Schema), 0o600); err != nil {
			return Command{}, fmt.Errorf("write Codex output schema: %w", err)
		}
		args = append(args, "--output-schema", path)
	}
	const neverAsk = `approval_policy="never"`
	switch otherArgs := removeCodexSandboxArgs(call.Args); {
	case call.Sandboxed:
		// This includes read-only calls: Codex's read-only mode is also a sandbox, and no command could start in it.
		args = append(args, "--sandbox", "danger-full-access", "-c", neverAsk)
		call.Args = otherArgs
	case call.ReadOnly:
		args = append(args, "--sandbox", "read-only", "-c", neverAsk)
		call.Args = otherArgs
	case len(otherArgs) == len(call.Args):
		// Without network access and the build caches, builds fail and tests cannot listen on loopback.
		args = append(args, "--sandbox", "workspace-write", "-c", neverAsk, "-c", "sandbox_workspace_write.network_access=true")
		for _, dir := range PrepareBuildCacheDirs() {
			args = append(args, "--add-dir", dir)
		}
	}
	args = append(args, call.buildUserArgs("--model", "-m")...)
	args = append(args, buildResumeArgs("resume", call.Session)...)
	return Command{Args: append(args, "-")}, nil
}

var codexSandboxKeyPattern = text.LazyRegexp(`^(?:-c=?|--config=)?\s*(?:sandbox_mode|default_permissions)\s*=`)

// removeCodexSandboxArgs returns args without the flags and config overrides that select a sandbox mode.
func removeCodexSandboxArgs(args []string) (remaining []string) {
	for i := 0; i < len(args); i++ {
		arg := args[i]
		nextArgIsSandboxKey := i+1 < len(args) && codexSandboxKeyPattern().MatchString(args[i+1])
		switch {
		case arg == "--sandbox", arg == "-s", (arg == "-c" || arg == "--config") && nextArgIsSandboxKey:
			i++ // Skip the flag's value too.
		case isFlag(arg, "--sandbox", "-s", "--approve-for-me", "--dangerously-bypass-approvals-and-sandbox", "--yolo"):
		case codexSandboxKeyPattern().MatchString(arg):
		default:
			remaining = append(remaining, arg)
		}
	}
	return remaining
}

// buildCodexHookArgs returns the arguments that install hookCommand and mark its hash as trusted.
// --dangerously-bypass-hook-trust would also enable every hook that the user has not reviewed.
func buildCodexHookArgs(hookCommand string) []string {
	if hookCommand == "" {
		return nil
	}
	const matcher = `"Bash|apply_patch"`
	// The hash matches only if QuoteJSON escapes the same characters as Codex does.
	command := text.QuoteJSON(hookCommand)
	hash := sha256.Sum256(fmt.Appendf(nil,
		`{"event_name":"pre_tool_use","hooks":[{"async":false,"command":%s,"timeout":30,"type":"command"}],"matcher":%s}`,
		command, matcher))
	return []string{
		"-c", fmt.Sprintf(`hooks.PreToolUse=[{matcher=%s,hooks=[{type="command",command=%s,timeout=30}]}]`, matcher, command),
		"-c", fmt.Sprintf(`hooks.state={"/<session-flags>/config.toml:pre_tool_use:0:0"={trusted_hash="sha256:%x"}}`, hash),
	}
}

func (codex) InteractiveArgs(session string) []string { return buildResumeArgs("resume", session) }

func (codex) Remedy(failure ledger.Failure) string {
	return map[ledger.Failure]string{
		ledger.FailureAuth:    "run `codex login`, or correct the API key that Codex uses",
		ledger.FailureBilling: "add credit to your OpenAI account, or run `codex login` to use a subscription",
		ledger.FailureConfig:  "check the model (resume takes --model) and agents.codex in your config, and that `codex exec hello` works",
	}[failure]
}
