package agent

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestOutcome_ListsDeniedTools(t *testing.T) {
	for recording, expected := range map[string]string{
		"claude/perm_default":   "Write Bash",
		"claude/hook_deny":      "",
		"claude/success":        "",
		"copilot/no_approve":    "Edit Bash",
		"opencode/ask_rejected": "bash",
	} {
		content, err := os.ReadFile(filepath.Join("testdata", recording+".jsonl"))
		if err != nil {
			t.Fatal(err)
		}
		adapter, _ := Lookup(filepath.Dir(recording))
		parser := adapter.NewParser()
		for line := range bytes.Lines(content) {
			parser.Track(line)
		}
		var names []string
		for _, denial := range parser.Outcome(Exit{}).DeniedTools {
			names = append(names, denial.Target)
		}
		if actual := strings.Join(names, " "); actual != expected {
			t.Errorf("%s: denied tools = %q, expected %q", recording, actual, expected)
		}
	}
}

func TestClaudePermissions_DependOnSandboxAndRole(t *testing.T) {
	checkout := t.TempDir()
	settings := `{"permissions": {"allow": ["mcp__docs", "Bash(ls)"], "deny": ["mcp__docs__delete"]}}`
	if err := os.Mkdir(checkout+"/.claude", 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(checkout+"/.claude/settings.local.json", []byte(settings), 0o600); err != nil {
		t.Fatal(err)
	}
	const disallowed = " --disallowedTools EnterWorktree,ExitWorktree,CronCreate,ScheduleWakeup,Monitor"
	tools := []string{"mcp__db__query"}
	for expected, call := range map[string]Call{
		"--allowedTools Bash" + disallowed + " --permission-mode acceptEdits": {Checkout: checkout},
		"--permission-mode dontAsk":                               {ReadOnly: true},
		"--allowedTools Read,Grep,Glob --permission-mode dontAsk": {Sandboxed: true, ReadOnly: true, AllowedTools: tools},
		"--allowedTools mcp__db__query":                           {Sandboxed: true, AllowedTools: tools, Args: []string{"--permission-mode", "auto"}},
		"--allowedTools Bash,Read,Grep,Glob,WebSearch,WebFetch,mcp__docs,mcp__db__query" + disallowed +
			",mcp__docs__delete --permission-mode acceptEdits": {Sandboxed: true, AllowedTools: tools, Checkout: checkout},
	} {
		if actual := strings.Join(buildClaudePermissionArgs(call), " "); actual != expected {
			t.Errorf("arguments = %q, expected %q", actual, expected)
		}
	}
}
