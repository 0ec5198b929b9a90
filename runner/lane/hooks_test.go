package lane

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

func TestBuildArgv_RunsOnlyExecutableHook(t *testing.T) {
	hooks := hookSet{dir: t.TempDir()}
	script := []byte("#!/bin/sh\necho \"$1\"; cat\n")
	requireNoError(t, os.WriteFile(filepath.Join(hooks.dir, "pre-push"), script, 0o700))
	requireNoError(t, os.WriteFile(filepath.Join(hooks.dir, "pre-commit"), script, 0o600))
	for _, event := range []string{"pre-commit", "commit-msg"} {
		if argv := hooks.buildArgv(event, ""); argv != nil {
			t.Errorf("argv for %s = %q, expected nil", event, argv)
		}
	}
	argv := append(hooks.buildArgv("pre-push", "$HOME 100%\n"), "origin")
	output, err := exec.Command(argv[0], argv[1:]...).Output()
	if expected := "origin\n$HOME 100%\n"; err != nil || string(output) != expected {
		t.Errorf("hook printed %q (error: %v), expected %q", output, err, expected)
	}
}
