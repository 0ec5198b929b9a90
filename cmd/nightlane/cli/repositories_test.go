package cli

import (
	"strings"
	"testing"

	"github.com/nightlane/nightlane/runner"
)

const oneProposal = `{"count":1,"open":[{"id":"p1","goal":"Export","candidates":[{"title":"Add CSV export"}]}]}`

func TestUnreadableStateFile_IsNotShownAsEmpty(t *testing.T) {
	app := newTestApp(t)
	writeStateFile(t, app.repoDir, "proposals.json", "")
	for _, commandLine := range []string{"inbox", "inbox --json", "status", "status --json", "report", "report --json", "propose"} {
		stdout, stderr := app.run(1, commandLine)
		assertContains(t, commandLine, stderr, "proposals.json")
		if strings.Count(stderr, "\n") != 1 || strings.Contains(stdout, "nothing to report") {
			t.Errorf("%s: expected the error and no message about an empty result, actual:\n%s%s", commandLine, stdout, stderr)
		}
	}
}

func TestUnreadableStateFile_ReadableDataIsPrinted(t *testing.T) {
	app := newTestApp(t)
	writeStateFile(t, app.repoDir, "proposals.json", oneProposal)
	writeStateFile(t, app.repoDir, "seen.json", "{")
	for _, commandLine := range []string{"inbox", "report"} {
		stdout, stderr := app.run(1, commandLine)
		assertContains(t, commandLine+" stdout", stdout, "nightlane propose --proposal p1")
		assertContains(t, commandLine+" stderr", stderr, "seen.json")
	}
}

func TestUnreadableStateFile_TmuxStatusAndCompletionSucceed(t *testing.T) {
	app := newTestApp(t)
	writeStateFile(t, app.repoDir, "proposals.json", "")
	stdout, stderr := app.run(0, "status --tmux")
	assertEqual(t, "status --tmux", stdout+stderr, "#[reverse] READ ERROR #[noreverse]\n")

	// A regular file at this path makes the list of lanes unreadable.
	writeStateFile(t, app.repoDir, "lanes", "")
	stdout, _ = app.run(0, "__complete show 1")
	assertEqual(t, "completion", stdout, ":4\n")
}

func TestAllRepositories_ErrorInOneDoesNotSkipOthers(t *testing.T) {
	app := newTestApp(t)
	otherDir := initRepository(t)
	writeStateFile(t, otherDir, "lanes", "")
	other, err := runner.Open(otherDir)
	if err != nil {
		t.Fatal(err)
	}
	other.RegisterRepository()
	writeStateFile(t, app.repoDir, "proposals.json", oneProposal)

	stdout, stderr := app.run(1, "report --all")
	assertContains(t, "stdout", stdout, "nightlane propose --proposal p1")
	assertContains(t, "stderr", stderr, other.Root()+": ")
}
