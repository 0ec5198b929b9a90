package lanetest

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

// BuildKillable builds the binary with its kill points, for [Env.Binary].
func BuildKillable(t testing.TB) string {
	t.Helper()
	binary := filepath.Join(t.TempDir(), "nightlane")
	if err := compileBinary(binary, "-tags=killpoints"); err != nil {
		t.Fatal(err)
	}
	return binary
}

// SetKillPoint starts counting durable steps across all processes. The process that performs step n kills itself; if n is 0,
// no process does. The returned function stops the counting and returns the recorded steps.
func (env *Env) SetKillPoint(n int) (stopCounting func() []string) {
	env.t.Helper()
	steps := env.ScratchPath("steps")
	env.WriteFile(steps, "")
	env.Vars = append(env.Vars, "NIGHTLANE_KILL_STEPS="+steps, "NIGHTLANE_KILL_AT="+strconv.Itoa(n))
	return func() []string {
		env.t.Helper()
		done := env.ReadFile(steps)
		env.requireNoError(os.Remove(steps))
		return strings.FieldsFunc(done, func(r rune) bool { return r == '\n' })
	}
}
