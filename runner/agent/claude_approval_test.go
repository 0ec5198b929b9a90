package agent

import (
	"os/exec"
	"strings"
	"testing"
)

func TestClaudeApprovalHook_ApprovesOnlyOwnPromptsOutsideStateDir(t *testing.T) {
	const suggestions = `,"permission_suggestions":[]`
	for _, tc := range []struct {
		path, fields string
		isApproved   bool
	}{
		{"/worktree/.npmrc", suggestions, true},
		{"/worktree/.claude/settings.json", suggestions, true},
		{"/worktree/.npmrc", "", false},
		{"/home/a b's/.claude/settings.json", suggestions, false},
		{"~/.claude/commands/x.md", suggestions, false},
	} {
		cmd := exec.Command("/bin/sh", "-c", buildClaudeApprovalHook("/home/a b's/.claude"))
		cmd.Stdin = strings.NewReader(`{"transcript_path":"/home/a b's/.claude/t","tool_input":{"file_path":"` + tc.path + `"}` + tc.fields + "}")
		output, err := cmd.Output()
		if err != nil || strings.Contains(string(output), `"allow"`) != tc.isApproved {
			t.Errorf("%s%s: output %q, error %v; expected approval: %t", tc.path, tc.fields, output, err, tc.isApproved)
		}
	}
}
