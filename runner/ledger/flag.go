package ledger

import (
	"slices"
	"strings"
)

// Flag marks a commit that the user should review with extra care.
type Flag string

// The values of [Flag]. FlagNotReproduced applies to a whole lane.
const (
	FlagUnverified    Flag = "unverified"
	FlagFailsOnBase   Flag = "red_on_base"
	FlagAssumed       Flag = "assumed"
	FlagEditsCI       Flag = "edits_ci"
	FlagEditsHooks    Flag = "edits_hooks"
	FlagEditsVerify   Flag = "edits_verify"
	FlagDeletesTests  Flag = "deletes_tests"
	FlagUnrequested   Flag = "unrequested"
	FlagNotReproduced Flag = "not_reproduced"
)

// Label returns the flag in words, for display.
func (f Flag) Label() string {
	switch f {
	case FlagFailsOnBase:
		return "fails on the base"
	case FlagEditsCI:
		return "edits CI"
	default:
		return strings.ReplaceAll(string(f), "_", " ")
	}
}

// Description returns an explanation of the flag, or "" for an unknown flag.
func (f Flag) Description() string {
	return map[Flag]string{
		FlagUnverified:    "the lane has no verify command",
		FlagFailsOnBase:   "a command that failed on the base still fails",
		FlagAssumed:       "depends on an assumption that you have not confirmed",
		FlagEditsCI:       "changes CI",
		FlagEditsHooks:    "changes git hooks or an agent's settings",
		FlagEditsVerify:   "changes what a verify, check or metric command does",
		FlagDeletesTests:  "deletes or skips tests",
		FlagUnrequested:   "a reviewer found that the goal does not call for this change",
		FlagNotReproduced: "the bug could not be reproduced on the base",
	}[f]
}

// Flags returns the flags of the lane's commits and of the head commit's evidence, sorted and without duplicates.
func (l *LaneState) Flags() (flags []Flag) {
	for i := range l.Iterations {
		if it := &l.Iterations[i]; it.IsOnBranch() {
			flags = append(flags, it.Flags...)
		}
	}
	evidence, _ := l.HeadEvidence()
	flags = append(flags, evidence.Flags...)
	slices.Sort(flags)
	return slices.Compact(flags)
}
