// Package bridge is the client for agents that run as servers. It runs as a separate process that reads a brief
// on stdin and prints JSON lines like any agent CLI, so it uses the same PTY and sandbox as they do.
package bridge

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"
	"time"
)

// Subcommand is the hidden command that calls [Run].
const Subcommand = "__bridge"

// The values of [Options.Protocol].
const (
	ProtocolACP     = "acp"
	ProtocolRovoDev = "rovodev"
)

// readOnlyDenial is the output of a tool call that was denied because of [Options.ReadOnly].
const readOnlyDenial = "This call is read-only."

var errAgentExited = errors.New("the agent exited before it returned an answer")

// Options are the parameters of a call other than the brief.
type Options struct {
	Protocol string `json:"protocol"`
	Model    string `json:"model,omitempty"`
	Mode     string `json:"mode,omitempty"`
	ReadOnly bool   `json:"read_only,omitempty"`
}

// BuildArgv returns the bridge's command line, to which the caller appends the agent's command line.
func (o Options) BuildArgv() ([]string, error) {
	executable, err := os.Executable()
	optionsJSON, _ := json.Marshal(o)
	return []string{executable, Subcommand, string(optionsJSON)}, err
}

// Run starts an agent, sends it the brief read from in, and writes each event to out as a [Line].
// args[0] is the JSON-encoded [Options], and the remaining arguments are the agent's command line.
func Run(ctx context.Context, args []string, in io.Reader, out io.Writer) error {
	var options Options
	if len(args) < 2 || json.Unmarshal([]byte(args[0]), &options) != nil {
		return fmt.Errorf("%s is an internal command: expected JSON options and an agent command, got %q", Subcommand, args)
	}
	brief, err := io.ReadAll(in)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	cmd := exec.CommandContext(ctx, args[1], args[2:]...)
	cmd.Stderr = os.Stderr
	cmd.WaitDelay = time.Second
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	runClient := runACP
	if options.Protocol == ProtocolRovoDev {
		runClient = runRovoDev
	}
	err = runClient(ctx, options, cmd, string(brief), &lineWriter{encoder: json.NewEncoder(out)})
	cancel()
	if cmd.Process != nil {
		_ = cmd.Wait()
	}
	if errors.Is(err, errAgentExited) {
		return fmt.Errorf("%w (%v)", err, cmd.ProcessState)
	}
	return err
}
