package agent

import (
	_ "embed"
	"fmt"
	"os"
	"path/filepath"

	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/text"
)

// pi is the adapter for Pi, which never asks for approval and therefore has no permission flags.
type pi struct{}

//go:embed pi_extension.js
var piExtension string

func (pi) Name() string      { return "pi" }
func (pi) NewParser() Parser { return &piParser{} }

// Capabilities omits ReportsCost, because Pi reports a cost only for models whose prices it knows.
func (pi) Capabilities() Capabilities { return Capabilities{ReportsTokens: true, SupportsResume: true} }

func (pi) StatePaths() StatePaths {
	dirs := []string{resolveDir("PI_CODING_AGENT_DIR", ".pi/agent")}
	if sessionDir := os.Getenv("PI_CODING_AGENT_SESSION_DIR"); sessionDir != "" {
		dirs = append(dirs, sessionDir)
	}
	return StatePaths{Dirs: dirs}
}

func (pi) Command(call Call) (Command, error) {
	extensionPath := filepath.Join(call.TempDir, "pi-extension.js")
	source := fmt.Appendf(nil, "%s\nconst hookCommand = %s, usageLimitThresholdSeconds = %.0f;\n",
		piExtension, text.QuoteJSON(call.Hook), UsageLimitWaitThreshold.Seconds())
	if err := os.WriteFile(extensionPath, source, 0o600); err != nil {
		return Command{}, fmt.Errorf("write Pi extension: %w", err)
	}
	args := []string{"-p", "--mode", "json", "--extension", extensionPath}
	args = append(args, buildResumeArgs("--session", call.Session)...)
	args = append(args, call.buildUserArgs("--model")...)
	if call.ReadOnly {
		// Pi uses the last --tools flag, so this one must follow the user's arguments.
		args = append(args, "--tools", "read,grep,find,ls")
	}
	return Command{Args: args}, nil
}

func (pi) InteractiveArgs(session string) []string { return buildResumeArgs("--session", session) }

func (pi) Remedy(failure ledger.Failure) string {
	return map[ledger.Failure]string{
		ledger.FailureAuth:    "run `pi` and sign in with /login, or correct the API key of the provider",
		ledger.FailureBilling: "add credit with the provider that Pi uses, or choose another model (resume takes --model)",
		ledger.FailureConfig:  "check the model (resume takes --model PROVIDER/MODEL) and agents.pi in your config, and that `pi -p hello` works",
	}[failure]
}
