package main

import (
	"context"
	"os"

	"github.com/nightlane/nightlane/runner/bridge"
	"github.com/nightlane/nightlane/runner/demo"
	"github.com/nightlane/nightlane/runner/executor"
	"github.com/nightlane/nightlane/runner/hook"
	"github.com/nightlane/nightlane/runner/host"
	"github.com/nightlane/nightlane/runner/notify"
	"github.com/nightlane/nightlane/runner/privategit"
)

// runInternalSubcommand runs args if they are one of the subcommands with which the program invokes itself.
// These start often or run for a long time, so they do not build the command tree.
func runInternalSubcommand(args []string) (handled bool, err error) {
	switch {
	case len(args) == 3 && args[0] == host.LaneSubcommand:
		return true, host.RunLaneProcess(args[1], args[2])
	case len(args) == 3 && args[0] == hook.Subcommand:
		return true, hook.Run(args[1], args[2], os.Stdin, os.Stdout)
	case len(args) > 0 && args[0] == bridge.Subcommand:
		return true, bridge.Run(context.Background(), args[1:], os.Stdin, os.Stdout)
	case len(args) > 0 && args[0] == privategit.FilterSubcommand:
		return true, executor.RunGitFilter(args[1:])
	case len(args) == 1 && args[0] == notify.Subcommand:
		return true, notify.Deliver()
	case len(args) > 0 && args[0] == demo.AgentSubcommand:
		return true, demo.RunAgent(args[1:], os.Stdout)
	}
	return false, nil
}
