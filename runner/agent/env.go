package agent

import (
	"slices"
	"strings"
)

// FilterEnv returns env without the variables that associate a process with an enclosing
// agent session. It keeps credentials and provider settings.
func FilterEnv(env []string) []string {
	return slices.DeleteFunc(slices.Clone(env), func(assignment string) bool {
		name, _, _ := strings.Cut(assignment, "=")
		return isSessionVariable(name)
	})
}

func isSessionVariable(name string) bool {
	switch name {
	case "AI_AGENT", "CLAUDECODE", "CLAUDE_EFFORT", "CLAUDE_ENV_FILE", "CLAUDE_JOB_DIR", "CLAUDE_PID",
		"CLAUDE_PROJECT_DIR", "CLAUDE_SESSION_ID", "CLAUDE_AGENT_SDK_VERSION",
		"CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_EXECPATH", "CLAUDE_CODE_SSE_PORT", "CLAUDE_CODE_TASK_LIST_ID",
		"CODEX_CI", "CODEX_SESSION_ID", "CODEX_THREAD_ID", "CODEX_TOOL_CALL_ID", "CODEX_VERSION",
		"CODEX_INTERNAL_ORIGINATOR_OVERRIDE",
		"COPILOT_AGENT_SESSION_ID", "COPILOT_CLI", "PI_CODING_AGENT",
		"CURSOR_AGENT", "GEMINI_CLI", "OPENCODE", "OPENCODE_PID":
		return true
	}
	prefixes := []string{"CLAUDE_CODE_CHILD_", "CLAUDE_CODE_MESSAGING_", "CLAUDE_CODE_SESSION_", "CLAUDE_CODE_STARTER_", "CODEX_SANDBOX"}
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}
