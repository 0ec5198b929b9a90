package agent

import (
	"github.com/nightlane/nightlane/runner/bridge"
	"github.com/nightlane/nightlane/runner/ledger"
)

// rovodev is the adapter for Atlassian's Rovo Dev, which package bridge drives through a local HTTP server.
type rovodev struct{}

func (rovodev) Name() string                    { return "rovodev" }
func (rovodev) NewParser() Parser               { return &bridgeParser{} }
func (rovodev) Capabilities() Capabilities      { return Capabilities{ReportsTokens: true} }
func (rovodev) InteractiveArgs(string) []string { return []string{"rovodev", "run"} }

func (rovodev) StatePaths() StatePaths {
	return StatePaths{Dirs: []string{joinHomeDir(".rovodev")}}
}

func (rovodev) Command(call Call) (Command, error) {
	options := bridge.Options{Protocol: bridge.ProtocolRovoDev, Model: call.Model, ReadOnly: call.ReadOnly}
	wrapper, err := options.BuildArgv()
	args := append([]string{"rovodev", "serve", "--disable-session-token"}, call.Args...)
	return Command{Wrapper: wrapper, Args: args}, err
}

func (rovodev) Remedy(failure ledger.Failure) string {
	return map[ledger.Failure]string{
		ledger.FailureAuth:    "run `acli rovodev auth login`",
		ledger.FailureBilling: "check the credits of your Rovo Dev subscription",
		ledger.FailureConfig:  "check agents.rovodev in your config, and that `acli rovodev run` works",
	}[failure]
}
