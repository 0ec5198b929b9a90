package agent

import (
	"path/filepath"
	"slices"

	"github.com/nightlane/nightlane/runner/ledger"
)

// cursor is the adapter for the Cursor CLI.
type cursor struct{}

func (cursor) Name() string      { return "cursor" }
func (cursor) NewParser() Parser { return &cursorParser{} }

// Capabilities omits ReportsTokens, because not every version is documented to report token counts.
func (cursor) Capabilities() Capabilities { return Capabilities{SupportsResume: true} }

func (cursor) StatePaths() StatePaths {
	return StatePaths{Dirs: []string{
		resolveDir("CURSOR_CONFIG_DIR", ".cursor"),
		filepath.Join(resolveDir("XDG_CONFIG_HOME", ".config"), "cursor"),
	}}
}

func (cursor) Command(call Call) (Command, error) {
	args := []string{"-p", "--output-format", "stream-json", "--trust"}
	args = append(args, buildResumeArgs("--resume", call.Session)...)
	forceFlags := []string{"--force", "-f", "--yolo"}
	if call.ReadOnly {
		args = append(args, "--mode", "ask")
		call.Args = slices.DeleteFunc(slices.Clone(call.Args), func(arg string) bool { return isFlag(arg, forceFlags...) })
	} else if !hasFlag(call.Args, append(forceFlags, "--mode")...) {
		args = append(args, "--force", "--approve-mcps")
	}
	return Command{Args: append(args, call.buildUserArgs("--model")...)}, nil
}

func (cursor) InteractiveArgs(session string) []string { return buildResumeArgs("--resume", session) }

func (cursor) Remedy(failure ledger.Failure) string {
	return map[ledger.Failure]string{
		ledger.FailureAuth:    "run `cursor-agent login`, or correct CURSOR_API_KEY",
		ledger.FailureBilling: "check the plan and the spend limit of your Cursor account",
		ledger.FailureConfig:  "check the model (resume takes --model) and agents.cursor in your config, and that `cursor-agent -p hello` works",
	}[failure]
}
