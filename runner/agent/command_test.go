package agent

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func buildCommandLine(t *testing.T, adapter Adapter, call Call) string {
	t.Helper()
	command, err := adapter.Command(call)
	if err != nil {
		t.Fatal(err)
	}
	return strings.Join(command.Args, " ")
}

func TestCommand_UserPermissionFlagsReplaceDefaults(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	for _, test := range []struct {
		adapter      Adapter
		defaultFlags string
		// keep contains user arguments that keep defaultFlags, and drop those that replace them.
		keep, drop []string
	}{
		{
			adapter: claude{}, defaultFlags: "--permission-mode acceptEdits", keep: []string{"--max-turns 9"},
			drop: []string{"--permission-mode=plan", "--dangerously-skip-permissions", "--allowedTools Read"},
		},
		{
			adapter: codex{}, defaultFlags: "--sandbox workspace-write",
			keep: []string{"-c model_verbosity=low", "--skip-git-repo-check"},
			drop: []string{"-s read-only", "-sread-only", "--sandbox=read-only", "-c sandbox_mode=x", "--yolo"},
		},
	} {
		for _, args := range slices.Concat(test.keep, test.drop) {
			actual := buildCommandLine(t, test.adapter, Call{Args: strings.Fields(args)})
			if !strings.Contains(actual, args) || strings.Contains(actual, test.defaultFlags) != slices.Contains(test.keep, args) {
				t.Errorf("with %q: %s", args, actual)
			}
		}
	}
}

func TestCommand_PassesModelAndSchema(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	for _, name := range Names() {
		if name == "rovodev" { // Rovo Dev has no model flag and cannot resume a session.
			continue
		}
		adapter, _ := Lookup(name)
		tempDir := t.TempDir()
		args := []string{"--model", "stale", "--model=stale", "--other"}
		actual := buildCommandLine(t, adapter, Call{Model: "new", Args: args, Schema: ResultSchema, TempDir: tempDir})
		file, _ := os.ReadFile(filepath.Join(tempDir, "schema.json"))
		acceptsSchema := name == "claude" || name == "codex"
		if !strings.Contains(actual, "--model new --other") || acceptsSchema && !strings.Contains(actual+string(file), ResultSchema) {
			t.Errorf("%s: %s", name, actual)
		}
		if !slices.Contains(adapter.InteractiveArgs("s1"), "s1") || len(adapter.InteractiveArgs("")) != 0 {
			t.Errorf("%s: resume arguments = %q", name, adapter.InteractiveArgs("s1"))
		}
	}
}

func TestPrepareBuildCacheDirs_ExcludesHomeAndRelativePaths(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("GOCACHE", t.TempDir())
	t.Setenv("GOMODCACHE", home)
	t.Setenv("CARGO_TARGET_DIR", ".")
	actual := PrepareBuildCacheDirs()
	if !slices.Contains(actual, os.Getenv("GOCACHE")) || slices.Contains(actual, home) || slices.Contains(actual, ".") {
		t.Errorf("PrepareBuildCacheDirs() = %q", actual)
	}
}

func TestFilterEnv_RemovesOnlySessionVariables(t *testing.T) {
	keep := []string{"PATH=/bin", "ANTHROPIC_API_KEY=k", "CLAUDE_CODE_OAUTH_TOKEN=t", "CLAUDE_CODE_USE_BEDROCK=1",
		"CLAUDE_CONFIG_DIR=d", "CODEX_HOME=h", "COPILOT_HOME=h", "PI_CODING_AGENT_DIR=d", "X=CLAUDECODE"}
	drop := []string{"CLAUDECODE=1", "CLAUDE_CODE_ENTRYPOINT=cli", "CLAUDE_CODE_SESSION_ID=s", "CODEX_THREAD_ID=t",
		"CODEX_SANDBOX_NETWORK_DISABLED=1", "COPILOT_CLI=1", "PI_CODING_AGENT=true"}
	if actual := FilterEnv(slices.Concat(drop, keep)); !slices.Equal(actual, keep) {
		t.Errorf("FilterEnv() = %q", actual)
	}
}

func TestCommand_SandboxedAndReadOnlyModes(t *testing.T) {
	for _, test := range []struct {
		adapter              Adapter
		call                 Call
		expected, unexpected string
	}{
		{
			adapter:  codex{},
			call:     Call{Sandboxed: true, Args: []string{"-s", "read-only", "-c", "sandbox_mode=read-only"}},
			expected: "--sandbox danger-full-access", unexpected: "read-only",
		},
		{
			adapter: codex{}, call: Call{ReadOnly: true, Args: []string{"--yolo"}}, expected: "--sandbox read-only",
			unexpected: "--yolo",
		},
		{adapter: claude{}, call: Call{Sandboxed: true, TempDir: t.TempDir()}, expected: `{"sandbox":{"enabled":false}}`, unexpected: "--tools"},
		{
			adapter: claude{}, call: Call{ReadOnly: true}, expected: "--tools=Read,Grep,Glob --permission-mode dontAsk",
			unexpected: "Bash",
		},
	} {
		actual := buildCommandLine(t, test.adapter, test.call)
		if !strings.Contains(actual, test.expected) || strings.Contains(actual, test.unexpected) {
			t.Errorf("%+v: command line = %s", test.call, actual)
		}
	}
}

func TestCursorStatePaths_IncludeXDGConfigDir(t *testing.T) {
	t.Setenv("XDG_CONFIG_HOME", "/settings")
	if dirs := (cursor{}).StatePaths().Dirs; !slices.Contains(dirs, "/settings/cursor") {
		t.Errorf("Dirs = %q, expected to contain /settings/cursor", dirs)
	}
}
