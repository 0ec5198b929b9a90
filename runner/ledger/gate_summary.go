package ledger

import "strings"

// GateStatus is the result of the verify commands on a lane's latest work.
type GateStatus string

// The values of [GateStatus].
const (
	GatesUnverified GateStatus = "unverified" // the lane has no verify command
	GatesPending    GateStatus = "pending"    // no verify command has run on the head commit
	GatesPass       GateStatus = "pass"
	GatesFail       GateStatus = "fail"
)

// GateStatus returns the status of the changes that await repair if there are any, and otherwise of the head commit.
func (l *LaneState) GateStatus() GateStatus {
	switch {
	case len(l.Settings.Verify) == 0:
		return GatesUnverified
	case len(l.PendingRepairs()) > 0 || len(FailedChecks(l.Checks)) > 0:
		return GatesFail
	case len(l.Checks) == 0:
		return GatesPending
	}
	return GatesPass
}

// GateSummary is a [GateStatus] together with the commands that it applies to.
type GateSummary struct {
	Status GateStatus
	// Commands are the failed commands if Status is [GatesFail], and otherwise all verify commands.
	Commands []string
	// Failure is the gate that rejected the changes that await repair, if there are any.
	// If it is not [FailureVerify], Commands is empty.
	Failure Failure
}

// GateSummary returns the lane's [GateStatus] and its cause.
func (l *LaneState) GateSummary() GateSummary {
	summary := GateSummary{Status: l.GateStatus()}
	if summary.Status != GatesFail {
		summary.Commands = l.Settings.Verify
		return summary
	}
	checks := l.Checks
	if repairs := l.PendingRepairs(); len(repairs) > 0 {
		summary.Failure = repairs[len(repairs)-1].Failure
		if summary.Failure != FailureVerify {
			return summary
		}
		checks = l.RepairChecks
	}
	for _, check := range FailedChecks(checks) {
		summary.Commands = append(summary.Commands, check.Command)
	}
	return summary
}

// String formats the summary on one line, such as "fail: go test ./...".
func (s GateSummary) String() string {
	switch {
	case len(s.Commands) > 0:
		return string(s.Status) + ": " + strings.Join(s.Commands, "; ")
	case s.Failure != "":
		return string(s.Status) + ": " + string(s.Failure)
	}
	return string(s.Status)
}
