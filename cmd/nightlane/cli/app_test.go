package cli

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nightlane/nightlane/runner"
)

// testApp is an App with in-memory streams and an empty repository.
type testApp struct {
	*App
	t              *testing.T
	repoDir        string
	stdout, stderr bytes.Buffer
}

func newTestApp(t *testing.T) *testApp {
	t.Helper()
	home := t.TempDir()
	for _, name := range []string{"HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME"} {
		t.Setenv(name, home)
	}
	app := &testApp{t: t, repoDir: initRepository(t)}
	app.App = &App{
		Stdin:   strings.NewReader(""),
		Stdout:  &app.stdout,
		Stderr:  &app.stderr,
		Open:    func() (*runner.Runner, error) { return runner.Open(app.repoDir) },
		Version: "1.2.3",
	}
	return app
}

func initRepository(t *testing.T) (dir string) {
	t.Helper()
	dir = t.TempDir()
	if output, err := exec.Command("git", "init", "--quiet", dir).CombinedOutput(); err != nil {
		t.Fatalf("git init: %v\n%s", err, output)
	}
	return dir
}

// run executes commandLine, checks its exit code, and returns its output.
func (a *testApp) run(expectedCode int, commandLine string) (stdout, stderr string) {
	a.t.Helper()
	a.stdout.Reset()
	a.stderr.Reset()
	if actualCode := a.ReportError(a.Execute(a.t.Context(), strings.Fields(commandLine))); actualCode != expectedCode {
		a.t.Errorf("%s: expected exit code %d, actual %d\n%s%s", commandLine, expectedCode, actualCode, &a.stdout, &a.stderr)
	}
	return a.stdout.String(), a.stderr.String()
}

// writeStateFile writes a file in the store of the repository at repoDir.
func writeStateFile(t *testing.T, repoDir, name, content string) {
	t.Helper()
	path := filepath.Join(repoDir, ".git", "nightlane", name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func assertContains(t *testing.T, label, actual string, substrings ...string) {
	t.Helper()
	for _, substring := range substrings {
		if !strings.Contains(actual, substring) {
			t.Errorf("%s: expected substring %q in:\n%s", label, substring, actual)
		}
	}
}

func assertEqual[T comparable](t *testing.T, label string, actual, expected T) {
	t.Helper()
	if actual != expected {
		t.Errorf("%s: expected %#v, actual %#v", label, expected, actual)
	}
}

func TestExecute_PrintsVersion(t *testing.T) {
	stdout, _ := newTestApp(t).run(0, "--version")
	assertEqual(t, "stdout", stdout, "nightlane version 1.2.3\n")
}

func TestExecute_WorkstationRequiresTerminal(t *testing.T) {
	_, stderr := newTestApp(t).run(2, "")
	assertContains(t, "stderr", stderr, "nightlane status")
}

func TestReportError_MapsErrorToExitCode(t *testing.T) {
	for _, tc := range []struct {
		err            error
		expectedCode   int
		expectedStderr string
	}{
		{err: nil},
		{err: exitAsking, expectedCode: 3},
		{err: errors.New("disk \x1b[31mfull"), expectedCode: 1, expectedStderr: "nightlane: disk full\n"},
		{err: runner.UsageErrorf("bad flag"), expectedCode: 2, expectedStderr: "nightlane: bad flag\n"},
	} {
		var stderr bytes.Buffer
		app := &App{Stderr: &stderr}
		assertEqual(t, fmt.Sprint("exit code of ", tc.err), app.ReportError(tc.err), tc.expectedCode)
		assertEqual(t, fmt.Sprint("stderr of ", tc.err), stderr.String(), tc.expectedStderr)
	}
}

func TestPackage_ReadsLanesOnlyThroughRunner(t *testing.T) {
	output, err := exec.Command("go", "list", "-f", `{{join .Imports "\n"}}`).Output()
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range strings.Fields(string(output)) {
		if strings.HasSuffix(path, "runner/store") || strings.HasSuffix(path, "runner/proc") {
			t.Errorf("unexpected import of %s", path)
		}
	}
}
