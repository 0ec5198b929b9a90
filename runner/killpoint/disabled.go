//go:build !killpoints

// Package killpoint marks the steps that change durable state, so that crash tests can kill the process at each one.
// Its functions do nothing unless the program is built with the killpoints tag.
package killpoint

import "io"

// After marks the completion of a step.
func After(string) {}

// AfterGit marks the completion of a git command. Read-only commands are not steps.
func AfterGit([]string) {}

// BeforeLineWrite marks a pending write of a line. A kill at this step writes only a prefix of the line.
func BeforeLineWrite(io.Writer, []byte) {}
