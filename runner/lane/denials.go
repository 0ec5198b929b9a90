package lane

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/nightlane/nightlane/runner/executor"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/policy"
)

// recordDenials records those of denials that are new to the lane.
func (r *recorder) recordDenials(denials []ledger.Denial) error {
	denials = r.state.SelectNewDenials(denials)
	if len(denials) == 0 {
		return nil
	}
	return r.recordEvent(ledger.Event{Type: ledger.EventDenied, Denials: denials})
}

// recordSandbox records the layers of the sandbox and the variables that it withholds.
func (p *programRunner) recordSandbox() error {
	if !p.isSandboxed() {
		return nil
	}
	info := executor.DescribeSandbox(p.sandbox)
	return p.recorder.recordEvent(ledger.Event{Type: ledger.EventSandboxOpened, Sandbox: &info})
}

// closeSandbox closes the current sandbox, which may have replaced the one that the process opened.
func (p *programRunner) closeSandbox() { p.sandbox.Close() }

// reopenSandboxIfChanged replaces the sandbox if the user has changed its settings since it was opened.
// The caller must not use an earlier [executor.Environment] afterwards.
func (p *programRunner) reopenSandboxIfChanged() error {
	if !p.isSandboxed() || reflect.DeepEqual(p.sandboxSettings, p.state.Settings.Sandbox) {
		return nil
	}
	reopened, err := executor.OpenSandbox(p.state.Settings, p.state.Checkout)
	if err != nil {
		return fmt.Errorf("reopen the sandbox with the new settings: %w", err)
	}
	p.sandbox.Close()
	p.sandbox = reopened
	p.sandboxSettings = p.state.Settings.Sandbox
	return p.recordSandbox()
}

// askAboutDenials returns a [stopError] if one of checks, which ran on the base, failed with a denial that the user has not decided.
func (p *preparer) askAboutDenials(checks ...ledger.Check) error {
	if stop := policy.DenialStop(p.state, checks); stop != nil {
		return newStopError(stop)
	}
	return nil
}

// isFailureAccepted reports whether check failed with a denial that the user chose to continue without.
func (p *preparer) isFailureAccepted(check ledger.Check) bool {
	return slices.ContainsFunc(check.Denials, func(denial ledger.Denial) bool {
		record, _ := p.state.FindDenial(denial)
		return record.Status == ledger.DenialDismissed
	})
}
