package runner

import (
	"context"
	"encoding/json"
	"errors"
	"reflect"
	"slices"
	"strings"

	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/gate"
	"github.com/nightlane/nightlane/runner/host"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/status"
	"github.com/nightlane/nightlane/runner/store"
	"github.com/nightlane/nightlane/runner/text"
)

// MaxInstructionBytes limits an instruction or an answer, because every later brief contains it.
const MaxInstructionBytes = 8 << 10

// Controller changes the state of existing lanes.
type Controller struct {
	repo   *Repository
	host   host.Host
	finder *Finder
}

// Pause suspends lane id and every process that it runs.
func (c *Controller) Pause(ctx context.Context, id string) error {
	return c.host.SendCommand(ctx, id, store.Command{Type: store.CommandPause})
}

// Stop ends lane id after its current iteration.
func (c *Controller) Stop(ctx context.Context, id string) error {
	return c.host.SendCommand(ctx, id, store.Command{Type: store.CommandStop})
}

// Suspend is like [Controller.Stop], but records the reason "interrupted", so that the next crew resumes the lane.
func (c *Controller) Suspend(ctx context.Context, id string) error {
	return c.host.SendCommand(ctx, id, store.Command{Type: store.CommandStop, Text: string(ledger.FailureInterrupted)})
}

// Kill ends lane id immediately, and shelves its unfinished changes.
func (c *Controller) Kill(ctx context.Context, id string) error {
	return c.host.SendCommand(ctx, id, store.Command{Type: store.CommandKill})
}

// Steer adds a standing instruction to lane id. If interrupt is set, the running agent is ended and its changes are kept.
func (c *Controller) Steer(ctx context.Context, id, instruction string, interrupt bool) error {
	instruction, err := NormalizeInstruction(instruction)
	if err != nil {
		return err
	}
	return c.host.SendCommand(ctx, id, store.Command{Type: store.CommandSteer, Text: instruction, Interrupt: interrupt})
}

// RecordEvent appends event to the ledger of lane id, whether or not the lane has a process.
func (c *Controller) RecordEvent(ctx context.Context, id string, event ledger.Event) error {
	encoded, err := json.Marshal(event)
	if err != nil {
		return err
	}
	return c.host.SendCommand(ctx, id, store.Command{Type: store.CommandRecord, Event: string(encoded)})
}

// Resume continues lane id, and starts a process if the lane has none. overrides replace the lane's settings.
func (c *Controller) Resume(ctx context.Context, id string, overrides []config.Override) error {
	lane := c.host.ReadLane(id)
	cfg := config.Config{Settings: lane.Settings}
	if err := cfg.Apply(overrides); err != nil {
		return NewUsageError(err)
	}
	if lane.LedgerErr == nil && !lane.State.IsActive() {
		if err := c.reloadSettings(lane, &cfg.Settings); err != nil {
			return NewUsageError(err)
		}
		if err := errors.Join(ResolveAgents(&cfg.Settings), host.CheckBranchUnused(c.host, lane.Spec)); err != nil {
			return NewUsageError(err)
		}
	}
	command := store.Command{Type: store.CommandResume}
	if !reflect.DeepEqual(cfg.Settings, lane.Settings) {
		command.Settings = &cfg.Settings
	}
	return c.host.SendCommand(ctx, id, command)
}

// reloadSettings updates settings from the config files, for the keys that are not specific to one lane
// and for those that made lane fail. Editing the config is the remedy for such a failure.
func (c *Controller) reloadSettings(lane status.Lane, settings *config.Settings) error {
	setupFailed := lane.Reason == ledger.Reason(ledger.FailureSetup)
	agentUnusable := lane.Reason == ledger.Reason(ledger.FailureConfig) || !slices.Contains(ListInstalledAgents(*settings), settings.Agent)
	current, err := c.repo.LoadConfig()
	if err != nil {
		if setupFailed || agentUnusable {
			return err
		}
		// The lane can run with its stored settings.
		return nil
	}
	settings.Budget = current.Budget
	settings.AllowOverage = current.AllowOverage
	settings.Sandbox = mergeSandbox(settings.Sandbox, current.Sandbox)
	if len(current.Prices) > 0 {
		settings.Prices = current.Prices
	}
	if agentUnusable {
		settings.Agents = current.Agents
	}
	if !setupFailed {
		return nil
	}
	detected, err := gate.Detect(c.repo.git.Git, lane.BaseCommit)
	settings.Setup = current.Setup
	applyDetectedSetup(settings, detected)
	return err
}

// NormalizeInstruction removes control sequences and surrounding white space from input.
// It returns a [UsageError] if the result is empty or longer than [MaxInstructionBytes].
func NormalizeInstruction(input string) (string, error) {
	instruction := strings.TrimSpace(text.Clean(input))
	if instruction == "" {
		return "", UsageErrorf("the text is empty; describe what the agent should do")
	}
	if len(instruction) > MaxInstructionBytes {
		return "", UsageErrorf("the text is %d bytes, and the limit is 8 KB; put the text in a file and give its path", len(instruction))
	}
	return instruction, nil
}
