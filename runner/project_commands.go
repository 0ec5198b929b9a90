package runner

import (
	"fmt"

	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/gate"
	"github.com/nightlane/nightlane/runner/text"
)

// ApplyDetectedCommands sets the setup and verify commands that the user has not configured.
func ApplyDetectedCommands(settings *config.Settings, detected gate.Commands) {
	applyDetectedSetup(settings, detected)
	if settings.NoVerify {
		settings.Verify = nil
	} else if settings.Verify == nil {
		settings.Verify = detected.Verify
	}
}

func applyDetectedSetup(settings *config.Settings, detected gate.Commands) {
	if settings.Setup == nil {
		settings.Setup = detected.Setup
	}
}

// CheckVerifyPrograms returns an error if the program of a verify command does not exist. Such a command would
// fail on the base, and so never block a commit. The check is skipped if a setup command might install the program.
func CheckVerifyPrograms(settings config.Settings) error {
	if settings.NoVerify || len(settings.Setup) > 0 {
		return nil
	}
	for _, command := range settings.Verify {
		if program := gate.FindMissingProgram(command); program != "" {
			return fmt.Errorf("the verify command `%s` cannot run, since %q was not found; fix the command, or install the program", text.SingleLine(command, 200), program)
		}
	}
	return nil
}
