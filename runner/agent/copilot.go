package agent

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/google/uuid"

	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/text"
)

// copilotSessionEventType is the type of the event that [formatCopilotSessionEvent] creates. It is stored in transcripts.
const copilotSessionEventType = "nightlane.session"

// copilot is the adapter for the GitHub Copilot CLI.
type copilot struct{}

func (copilot) Name() string      { return "copilot" }
func (copilot) NewParser() Parser { return &copilotParser{} }

func (copilot) Capabilities() Capabilities {
	return Capabilities{ReportsTokens: true, SupportsResume: true, KeyVariables: []string{"COPILOT_PROVIDER_API_KEY"}}
}

func getCopilotHome() string { return resolveDir("COPILOT_HOME", ".copilot") }

// getCopilotLogPath returns the path of a session's event log.
// The CLI appends token counts to that log as requests finish, and never prints them on stdout.
func getCopilotLogPath(session string) string {
	return filepath.Join(getCopilotHome(), "session-state", session, "events.jsonl")
}

func (copilot) StatePaths() StatePaths { return StatePaths{Dirs: []string{getCopilotHome()}} }

func (copilot) Command(call Call) (Command, error) {
	args, err := writeHookPlugin(call, false)
	if err != nil {
		return Command{}, err
	}
	args = append(args, "--output-format", "json", "--no-ask-user", "--no-auto-update")
	session := call.Session
	var logOffset int64
	if session == "" {
		// The CLI prints its session ID only in its last line, but the parser needs the ID from the start.
		session = uuid.NewString()
		args = append(args, "--session-id", session)
	} else {
		args = append(args, "--resume="+session)
		if info, err := os.Stat(getCopilotLogPath(session)); err == nil {
			logOffset = info.Size()
		}
	}
	if call.ReadOnly {
		// --deny-tool takes precedence over any tool that the user's flags allow.
		args = append(args, "--available-tools=view,grep,rg,glob", "--deny-tool=write", "--deny-tool=shell")
		call.Args = removeFlags(call.Args, "--available-tools")
	}
	if !hasFlag(call.Args, "--allow-all", "--yolo", "--allow-all-tools", "--allow-tool", "--assisted-approval") {
		args = append(args, "--allow-all")
	}
	args = append(args, call.buildUserArgs("--model")...)
	return Command{Args: args, Preamble: formatCopilotSessionEvent(session, logOffset)}, nil
}

// formatCopilotSessionEvent returns the line from which the parser locates the session log.
// logOffset is the number of bytes that earlier calls wrote to that log.
func formatCopilotSessionEvent(session string, logOffset int64) string {
	return fmt.Sprintf(`{"type":%q,"sessionId":%s,"earlier":%d}`+"\n", copilotSessionEventType, text.QuoteJSON(session), logOffset)
}

func (copilot) InteractiveArgs(session string) []string { return buildResumeArgs("--resume", session) }

func (copilot) Remedy(failure ledger.Failure) string {
	return map[ledger.Failure]string{
		ledger.FailureAuth:    "run `copilot login`, or correct COPILOT_PROVIDER_API_KEY",
		ledger.FailureBilling: "raise the budget of your Copilot plan, or add credit with the provider that Copilot uses",
		ledger.FailureConfig:  "check the model (resume takes --model) and agents.copilot in your config, and that `copilot -p hello` works",
	}[failure]
}
