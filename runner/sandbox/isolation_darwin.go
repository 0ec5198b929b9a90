package sandbox

import (
	"errors"
	"os/exec"

	"github.com/nightlane/nightlane/runner/sandbox/namespace"
)

func detectLandlockABI() int { return 0 }

func (i *isolation) startProgram(*exec.Cmd, *Policy) (*namespace.Process, error) {
	return nil, errors.ErrUnsupported
}
