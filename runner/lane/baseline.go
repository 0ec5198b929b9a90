package lane

import (
	"cmp"
	"time"

	"github.com/nightlane/nightlane/runner/ledger"
)

// measureBaseline runs the verify, check and metric commands before any change, and records their results.
func (p *preparer) measureBaseline() error {
	settings := p.state.Settings
	if len(settings.Verify) > 0 || settings.Check != "" || settings.Metric != "" {
		if err := p.saveUncommitted(); err != nil {
			return err
		}
	}
	checks, err := p.verifyBase()
	if err != nil {
		return err
	}
	event := ledger.Event{Type: ledger.EventBaselined, Checks: checks}
	if settings.Check != "" {
		event.Evidence, err = p.reproduceBug(settings.Check)
		if err != nil {
			return err
		}
	}
	if settings.Metric != "" {
		event.Metric, err = p.measureBaseMetric()
		if err != nil {
			return err
		}
	}
	return p.recorder.recordEvent(event)
}

// verifyBase runs the verify commands, and records a notice for each one that fails.
func (p *preparer) verifyBase() ([]ledger.Check, error) {
	checks, err := p.verifier.verifyHead(0)
	if err != nil {
		return nil, err
	}
	if err := p.askAboutDenials(checks...); err != nil {
		return nil, err
	}
	for _, check := range ledger.FailedChecks(checks) {
		cause := "before any change"
		if len(check.Denials) > 0 {
			cause = "where the sandbox denies " + ledger.DescribeDenials(check.Denials)
		}
		err := p.recorder.recordNotice("%s on the base, %s; commits are flagged until the command passes", check.DescribeFailure(), cause)
		if err != nil {
			return nil, err
		}
	}
	return checks, nil
}

// reproduceBug runs the contract's check command, which is expected to fail on the base.
func (p *preparer) reproduceBug(command string) (*ledger.Evidence, error) {
	checks, err := p.verifier.runOnHead(0, ledger.StepCheck, []string{command})
	if err != nil {
		return nil, err
	}
	// A failure that a denial caused does not reproduce the bug.
	if err := p.askAboutDenials(checks...); err != nil {
		return nil, err
	}
	if checks[0].Passed {
		err = p.recorder.recordNotice("the check `%s` already passes on the base, so it does not reproduce the bug", command)
	}
	return &ledger.Evidence{Commit: p.state.Head, Checks: checks}, err
}

// measureBaseMetric returns the value that the first iteration must improve on. The lane fails if there is none.
func (p *preparer) measureBaseMetric() (*float64, error) {
	startedAt := time.Now()
	value, problem, runErr := p.verifier.measureMetric(0)
	resetErr := p.cleaner.resetWorktree(0, startedAt)
	if err := cmp.Or(resetErr, runErr); err != nil {
		return nil, err
	}
	if problem != "" {
		return nil, newFailureError(ledger.FailureSetup, problem+" on the base, so there is no baseline value; "+
			"fix the metric command and start the lane again")
	}
	return value, nil
}
