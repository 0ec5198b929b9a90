// Package gittest creates real repositories for tests, isolated from the user's git configuration.
package gittest

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nightlane/nightlane/runner/git"
)

// NewRepo creates a repository with one commit on branch main. files maps each path in the commit to its content.
func NewRepo(t testing.TB, files map[string]string) git.Git {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	Must(t, err)
	g := git.Git{Dir: dir, Env: git.Environ([]string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "GIT_CONFIG_NOSYSTEM=1", "GIT_EDITOR=true",
	})}
	for name, content := range files {
		WriteFile(t, filepath.Join(dir, name), content)
	}
	g = g.WithConfig("user.name", "Test").WithConfig("user.email", "test@example.com")
	RunShell(t, g, "git init -q -b main --template= && git add -Af && git commit -q --allow-empty -m base")
	return g
}

// T is the subset of methods that testing.T and rapid.T share.
type T interface {
	Helper()
	Fatalf(format string, args ...any)
}

// Must fails the test immediately if err is not nil.
func Must(t T, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

// WriteFile writes content to path, and creates the parent directories.
func WriteFile(t T, path, content string) {
	t.Helper()
	Must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	Must(t, os.WriteFile(path, []byte(content), 0o600))
}

// RunShell runs script with "sh -e" in the directory and environment of g, and returns its trimmed output.
func RunShell(t T, g git.Git, script string) string {
	t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = g.Dir
	cmd.Env = g.Env
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, output)
	}
	return strings.TrimSpace(string(output))
}
