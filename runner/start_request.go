package runner

import (
	"strings"

	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/text"
)

// StartRequest describes a lane to start.
type StartRequest struct {
	Goal      string
	Overrides []config.Override
	// At queues the lane until a time, in a format of [config.ParseTime].
	At string
	// After queues the lane until the named lane has met its goal.
	After string

	// The crew sets the remaining fields. [ledger.Spec] describes the first four.
	Item, Backlog, Rules string
	Hours                config.Hours
	// Dependencies are the lanes on whose commits the new lane is based.
	Dependencies []*ledger.LaneState
}

// CommandLine returns the shell command that starts the same lane.
func (r StartRequest) CommandLine() string {
	words := []string{"nightlane", "run"}
	defaults := config.Defaults()
	for _, override := range r.Overrides {
		key, _ := config.LookupKey(override.Key)
		flag := "--" + key.Flag()
		for _, value := range override.Values {
			switch {
			case key.Name == "" || key.ValueIn(&defaults).Type() != "bool":
				words = append(words, flag, text.ShellQuote(value))
			case value == "true":
				words = append(words, flag)
			default:
				words = append(words, text.ShellQuote(flag+"="+value))
			}
		}
	}
	if r.At != "" {
		words = append(words, "--at", text.ShellQuote(r.At))
	}
	if r.After != "" {
		words = append(words, "--after", text.ShellQuote(r.After))
	}
	if strings.HasPrefix(r.Goal, "-") {
		words = append(words, "--")
	}
	return strings.Join(append(words, text.ShellQuote(r.Goal)), " ")
}
