package agent

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/text"
)

// opencode is the adapter for OpenCode.
type opencode struct{}

func (opencode) Name() string      { return "opencode" }
func (opencode) NewParser() Parser { return &opencodeParser{} }

// Capabilities omits ReportsCost, because OpenCode reports a cost of 0 for a model whose prices it does not know.
func (opencode) Capabilities() Capabilities {
	return Capabilities{ReportsTokens: true, SupportsResume: true}
}

func (opencode) StatePaths() StatePaths {
	return StatePaths{Dirs: []string{
		filepath.Join(resolveDir("XDG_DATA_HOME", ".local/share"), "opencode"),
		filepath.Join(resolveDir("XDG_STATE_HOME", ".local/state"), "opencode"),
		filepath.Join(resolveDir("XDG_CACHE_HOME", ".cache"), "opencode"),
		filepath.Join(resolveDir("XDG_CONFIG_HOME", ".config"), "opencode"),
	}}
}

func (opencode) Command(call Call) (Command, error) {
	command := Command{Args: []string{"run", "--format", "json", "--print-logs"}, ParseStderr: parseOpencodeStderr}
	if !hasFlag(call.Args, "--log-level") {
		command.Args = append(command.Args, "--log-level", "ERROR")
	}
	if call.Session != "" {
		command.Args = append(command.Args, "--session", call.Session)
	} else if !hasFlag(call.Args, "--title") {
		// Without a title, OpenCode asks the model to generate one and does not report those tokens.
		command.Args = append(command.Args, "--title", "Nightlane")
	}
	permissionFlags := []string{"--auto", "--no-auto", "--yolo", "--dangerously-skip-permissions"}
	switch {
	case call.ReadOnly:
		configJSON, err := addOpencodeReadOnlyAgent(os.Getenv("OPENCODE_CONFIG_CONTENT"))
		if err != nil {
			return Command{}, fmt.Errorf("add read-only agent to OPENCODE_CONFIG_CONTENT: %w; set the variable to a JSON object, or unset it", err)
		}
		call.Args = removeFlags(call.Args, append(permissionFlags, "--agent")...)
		command.Args = append(command.Args, "--agent", opencodeReadOnlyAgent)
		command.Env = []string{"OPENCODE_CONFIG_CONTENT=" + configJSON, `OPENCODE_PERMISSION={"edit":"deny","bash":"deny"}`}
	case !hasFlag(call.Args, permissionFlags...):
		command.Args = append(command.Args, "--auto")
	}
	command.Args = append(command.Args, call.buildUserArgs("--model", "-m")...)
	return command, nil
}

const opencodeReadOnlyAgent = "nightlane-reader"

// addOpencodeReadOnlyAgent returns configJSON with an additional agent that can only read. The built-in plan
// agent is unsuitable: it has a shell, and the user's rules for that agent override any global permission.
func addOpencodeReadOnlyAgent(configJSON string) (string, error) {
	var fields map[string]json.RawMessage
	if err := json.Unmarshal([]byte(cmp.Or(configJSON, "{}")), &fields); err != nil {
		return "", err
	}
	agents := map[string]json.RawMessage{}
	if existing := fields["agent"]; existing != nil {
		if err := json.Unmarshal(existing, &agents); err != nil {
			return "", err
		}
	}
	if fields == nil || agents == nil {
		return "", errors.New(`the config or its "agent" field is null`)
	}
	agents[opencodeReadOnlyAgent] = json.RawMessage(`{"mode":"primary","permission":` +
		`{"*":"deny","read":"allow","grep":"allow","glob":"allow","list":"allow","external_directory":"allow"}}`)
	agentsJSON, err := json.Marshal(agents)
	if err != nil {
		return "", err
	}
	fields["agent"] = agentsJSON
	data, err := json.Marshal(fields)
	return string(data), err
}

var opencodeStreamErrorPattern = text.LazyRegexp(
	`^timestamp=\S+ level=ERROR \S+ message="stream error" .*? small=false .*?mode=(\w+) error[\w.]*=("(?:[^"\\]|\\.)*")`)

// parseOpencodeStderr converts a logged stream error to a retry event.
// The log is the only indication that OpenCode is sleeping for a Retry-After delay, which has no upper bound.
func parseOpencodeStderr(line []byte) []byte {
	match := opencodeStreamErrorPattern().FindSubmatch(line)
	if match == nil {
		return nil
	}
	mode, quotedMessage := string(match[1]), string(match[2])
	message, err := strconv.Unquote(quotedMessage)
	if err != nil {
		message = quotedMessage
	}
	// Ignore a subagent's short retry, because no event on stdout would show that the subagent has recovered.
	if mode == "subagent" && !newRequestError(message, 0, 0).requiresLongWait() {
		return nil
	}
	return formatRetryEvent(message)
}

func (opencode) InteractiveArgs(session string) []string {
	return buildResumeArgs("--session", session)
}

func (opencode) Remedy(failure ledger.Failure) string {
	return map[ledger.Failure]string{
		ledger.FailureAuth:    "run `opencode auth login`, or correct the provider's API key",
		ledger.FailureBilling: "add credit with the model's provider, or choose another model (resume takes --model)",
		ledger.FailureConfig:  "check that `opencode models` lists the model as provider/model (resume takes --model), and that `opencode run hello` works",
	}[failure]
}
