package proc

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestCheckInhibitorInstalled_FailsWithoutProgram(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	if CheckInhibitorInstalled() == nil {
		t.Error("CheckInhibitorInstalled succeeded, expected an error")
	}
}

func TestInhibitSleep_ReportsStderrWhenProgramExits(t *testing.T) {
	binDir := t.TempDir()
	t.Setenv("PATH", binDir)
	program := filepath.Join(binDir, inhibitorArgv("")[0])
	for script, expected := range map[string]string{
		"echo no bus >&2":             "no bus",
		"/bin/cat; echo released >&2": "released",
	} {
		requireNoError(t, os.WriteFile(program, []byte("#!/bin/sh\n"+script+"\n"), 0o700))
		inhibitor := InhibitSleep("test")
		inhibitor.Release()
		if err := <-inhibitor.Lost; !strings.Contains(err.Error(), expected) {
			t.Errorf("error = %q, expected it to contain %q", err, expected)
		}
	}
}
