package gate

import (
	"os/exec"

	"github.com/nightlane/nightlane/runner/text"
)

var programNamePattern = text.LazyRegexp(`^([A-Za-z][\w.+-]*)(?:\s+[^\s(]|\s*$)`)

// FindMissingProgram returns the program name at the start of command if the shell cannot resolve it, and "" otherwise.
// It ignores a program that is given by path, because the lane may be expected to create that file.
func FindMissingProgram(command string) string {
	match := programNamePattern().FindStringSubmatch(command)
	if match == nil {
		return ""
	}
	program := match[1]
	if _, err := exec.LookPath(program); err == nil {
		return ""
	}
	// The name can also be a shell builtin or keyword.
	if exec.Command("/bin/sh", "-c", `command -v "$0"`, program).Run() == nil {
		return ""
	}
	return program
}
