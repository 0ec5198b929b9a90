package sandbox

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nightlane/nightlane/runner/paths"
)

// createDenialFixture creates a home directory with a checkout and a worktree, and returns its path with a policy for that worktree.
func createDenialFixture(t *testing.T) (home string, policy *Policy, layout Layout) {
	t.Helper()
	home = paths.Resolve(t.TempDir())
	t.Setenv("HOME", home)
	t.Setenv("XDG_CONFIG_HOME", "")
	t.Setenv("XDG_STATE_HOME", "")
	t.Setenv("PATH", home+"/.local/bin")
	for _, name := range []string{".aws/credentials", ".bashrc", "src/repo/.env", "src/repo/.git/config", "tools/run.sh", ".claude/settings.json"} {
		path := filepath.Join(home, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	layout = Layout{Worktree: home + "/lanes/1", WorktreesDir: home + "/lanes", Checkout: home + "/src/repo", CommonDir: home + "/src/repo/.git"}
	policy = &Policy{
		Write:    []string{layout.Worktree, home + "/.claude"},
		ReadOnly: []string{home + "/.claude/settings.json"},
		Hidden:   []string{home + "/.aws", layout.Checkout},
		Readable: []string{layout.CommonDir},
	}
	return home, policy, layout
}

func TestFindPathDenials_ClassifiesErrors(t *testing.T) {
	home, policy, layout := createDenialFixture(t)
	for output, expected := range map[string]string{
		"Error: EACCES: permission denied, mkdir '~/.sdk/a/b'":                 "write ~/.sdk",
		"mkdir: cannot create directory ‘~/sdk’: Read-only file system":        "write ~/sdk",
		"open ~/.cache/tool/v1/x.lock: read-only file system":                  "write ~/.cache/tool",
		"PermissionError: [Errno 13] Permission denied: '~/My Data/out.csv'":   "write ~/My Data",
		"\x1b[31mopen ~/.local/share/tool/db\x1b[0m: permission denied":        "write ~/.local/share/tool",
		"/bin/sh: 1: cannot create ~/.local/bin/x: Permission denied":          "write ~/.local/bin shared",
		"/bin/sh: 1: cannot create ~/.bashrc: Permission denied":               "write ~/.bashrc shared",
		"/bin/sh: 1: cannot create ~/.toolrc: Permission denied":               "write ~/.toolrc new_file",
		"touch: cannot touch '~/src/notes.txt': Permission denied":             "write ~/src/notes.txt new_file",
		"mkdir: cannot create directory '~/.cache': Permission denied":         "write ~/.cache too_broad",
		"cannot create directory in '~': Permission denied":                    "write ~ too_broad",
		"cat: ~/.aws/credentials: Permission denied":                           "read ~/.aws/credentials credential",
		"touch: cannot touch '~/.aws/credentials': Permission denied":          "write ~/.aws/credentials credential",
		"cat: ~/src/repo/.env: Permission denied":                              "read ~/src/repo checkout",
		"could not lock config file ~/src/repo/.git/config: Permission denied": "write ~/src/repo/.git git",
		"open ~/src/repo/.git/nightlane/x: permission denied":                  "write ~/src/repo/.git/nightlane records",
		"open ~/lanes/2/x: permission denied":                                  "write ~/lanes records",
		"open ~/.config/nightlane/config.yaml: permission denied":              "write ~/.config/nightlane records",
		"EROFS: read-only file system, open '~/.claude/settings.json'":         "write ~/.claude/settings.json read_only",
		"open ~/lanes/1/file: permission denied\nopen ~/x: not a file":         "",
		"/bin/sh: 1: ./test.sh: Permission denied":                             "",
		"sh: 1: ~/tools/run.sh: Permission denied":                             "",
		"~/lib/net.py:12: Operation not permitted":                             "",
		"open /proc/1/mem: permission denied":                                  "",
	} {
		var actual []string
		for _, denial := range policy.FindPathDenials(layout, strings.ReplaceAll(output, "~", home)) {
			actual = append(actual, strings.TrimSpace(fmt.Sprintln(denial.Kind, strings.Replace(denial.Target, home, "~", 1), denial.Class)))
		}
		if strings.Join(actual, "; ") != expected {
			t.Errorf("FindPathDenials(%q) = %q, expected %q", output, actual, expected)
		}
	}
}

func TestFindPathDenials_IgnoresFilePermissions(t *testing.T) {
	if os.Geteuid() == 0 {
		t.Skip("file permissions do not apply to root")
	}
	home, policy, layout := createDenialFixture(t)
	if err := os.Mkdir(home+"/locked", 0o500); err != nil {
		t.Fatal(err)
	}
	if denials := policy.FindPathDenials(layout, "open "+home+"/locked/x: permission denied"); len(denials) > 0 {
		t.Errorf("denials = %v, expected none", denials)
	}
}

func TestExplainNestedSandbox_RecognizesSeatbeltError(t *testing.T) {
	if actual := new(Policy).ExplainNestedSandbox("sandbox-exec: sandbox_apply: Operation not permitted"); !strings.Contains(actual, "nested sandboxes") {
		t.Errorf("message = %q, expected one about nested sandboxes", actual)
	}
}
