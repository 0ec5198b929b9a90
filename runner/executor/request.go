package executor

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/nightlane/nightlane/runner/agent"
	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/store"
	"github.com/nightlane/nightlane/runner/transcript"
)

// stderrExcerptBytes is how much of an agent's standard error is searched for the cause of a failure.
const stderrExcerptBytes = 8 << 10

// Request describes one call of an agent. It is stored as calling/*/request.json, so its JSON keys must not change.
type Request struct {
	Settings config.Settings `json:"Settings"`
	Role     ledger.Role     `json:"Role"`
	config.AgentModel
	// ReadOnly is set for an agent that only reviews or plans.
	ReadOnly bool `json:"ReadOnly"`
	// Lane and Iteration are passed to the agent as environment variables. They are zero for a call without a lane.
	Lane      string `json:"Lane"`
	Iteration int    `json:"N"`
	// Session is the conversation to resume, if any, and SessionUsage is the usage of its earlier calls.
	Session      string       `json:"Session"`
	SessionUsage ledger.Usage `json:"Earlier"`
	// Schema is the JSON schema of the answer.
	Schema string `json:"Schema"`
	// Hook is passed on in [agent.Call].
	Hook string `json:"Hook"`
	// Dir contains the brief, the transcript and the standard error of the call. Their names start with FilePrefix.
	Dir        store.Dir `json:"Folder"`
	FilePrefix string    `json:"Stem"`
}

func (r Request) filePath(suffix string) string { return r.Dir.Path(r.FilePrefix + "." + suffix) }

// WriteBrief writes the file that [Executor.RunAgent] passes to the agent as its standard input.
func (r Request) WriteBrief(brief []byte) error {
	return os.WriteFile(r.filePath(store.BriefSuffix), brief, 0o600)
}

// Adapter returns the adapter for r.Agent.
func (r Request) Adapter() (agent.Adapter, error) {
	adapter, ok := agent.ForSettings(r.Settings, r.Agent)
	if !ok {
		return nil, fmt.Errorf("agent %q is unknown to this build; upgrade Nightlane", r.Agent)
	}
	return adapter, nil
}

// Replay reconstructs the outcome of a call from its transcript, after the calling process has died.
func (r Request) Replay() (agent.Outcome, error) {
	adapter, err := r.Adapter()
	if err != nil {
		return agent.Outcome{}, err
	}
	parser := adapter.NewParser()
	err = transcript.Replay(os.DirFS(string(r.Dir)), r.FilePrefix+"."+store.TranscriptSuffix, parser)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return agent.Outcome{}, err
	}
	return r.buildOutcome(parser, -1), nil
}

// buildOutcome combines the output that parser has read with the agent's exit code and standard error.
func (r Request) buildOutcome(parser agent.Parser, exitCode int) agent.Outcome {
	stderr := store.ReadExcerpt(r.filePath(store.StderrSuffix), stderrExcerptBytes)
	outcome := parser.Outcome(agent.Exit{Code: exitCode, Stderr: stderr, At: time.Now()})
	outcome.Usage = r.computeUsage(outcome.Usage)
	// The CLI may have lost the resumed conversation, so retry with a new one.
	if r.Session != "" && (outcome.Failure == ledger.FailureConfig || outcome.Failure == ledger.FailureContextTooLong) {
		outcome.Failure = ledger.FailureTransient
		outcome.Session = ""
	}
	// A successful call that reports no usage has an unknown cost, not a cost of zero.
	if outcome.Failure == "" && outcome.Usage == (ledger.Usage{}) {
		outcome.Usage.Partial = true
	}
	return outcome
}

// computeUsage converts the usage that the CLI reported to the usage of this call alone,
// and estimates its cost if a price is configured.
func (r Request) computeUsage(reported ledger.Usage) ledger.Usage {
	if r.Session != "" {
		if adapter, err := r.Adapter(); err == nil && adapter.Capabilities().CumulativeUsage {
			reported = reported.Sub(r.SessionUsage)
		}
	}
	return reported.WithPrice(r.Settings.PriceOf(r.AgentModel))
}
