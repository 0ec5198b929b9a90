package ledger

import (
	"fmt"
	"slices"
	"time"
)

// Check is the result of one run of a setup, verify, check or metric command.
type Check struct {
	Command  string        `json:"command"`
	Passed   bool          `json:"passed"`
	ExitCode int           `json:"exit"`
	TimedOut bool          `json:"timed_out,omitempty"`
	Duration time.Duration `json:"took"`
	// Log is the name of the file in the lane's directory that contains the output.
	Log string `json:"log"`
	// Denials are the accesses that the sandbox denied to the command. A lane stores them only for a failed check.
	Denials []Denial `json:"denials,omitempty"`
}

// DescribeFailure returns how a failed check failed.
func (c Check) DescribeFailure() string {
	if c.TimedOut {
		return fmt.Sprintf("`%s` timed out", c.Command)
	}
	return fmt.Sprintf("`%s` failed with exit %d", c.Command, c.ExitCode)
}

// FailedChecks returns the checks that did not pass.
func FailedChecks(checks []Check) []Check {
	return slices.DeleteFunc(slices.Clone(checks), func(check Check) bool { return check.Passed })
}

// Evidence is the result of verifying an agent's claim that the goal is met.
type Evidence struct {
	Commit string `json:"commit"`
	// AfterIteration is the number of iterations that had finished.
	AfterIteration int `json:"after"`
	// Missing describes each unmet requirement. It is empty if the claim is accepted.
	Missing []string `json:"missing,omitempty"`
	Flags   []Flag   `json:"flags,omitempty"`
	// Checks are the checks that ran in addition to the verify commands.
	Checks []Check `json:"checks,omitempty"`
}

// IsHead reports whether commit is the lane's head commit. Evidence and reviews apply only to the commit that they name.
func (l *LaneState) IsHead(commit string) bool { return commit != "" && commit == l.Head }

// HeadEvidence returns the evidence for the head commit, or the zero value and false if there is none.
func (l *LaneState) HeadEvidence() (Evidence, bool) {
	if !l.IsHead(l.Evidence.Commit) {
		return Evidence{}, false
	}
	return l.Evidence, true
}

// BestMetric returns the metric of the latest commit that has one, else that of the base, or nil if neither exists.
func (l *LaneState) BestMetric() *float64 {
	for i := len(l.Iterations) - 1; i >= 0; i-- {
		if it := &l.Iterations[i]; it.IsOnBranch() && it.Metric != nil {
			return it.Metric
		}
	}
	return l.BaseMetric
}
