package agent

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/paths"
	"github.com/nightlane/nightlane/runner/text"
)

// claudeWritingTools matches the tools that can change files, for which Nightlane installs hooks.
const claudeWritingTools = "Write|Edit|MultiEdit|NotebookEdit|Bash"

// buildClaudeApprovalHook returns a shell command that approves the prompts that the CLI raises by itself for a file such as
// .npmrc, which no allow rule suppresses. Only those have permission_suggestions, so a prompt that an ask rule of the user
// raises is still denied. So is a prompt for a file in stateDir, the CLI's own directory, which only namespaces can protect.
func buildClaudeApprovalHook(stateDir string) string {
	var patterns []string
	for _, dir := range []string{filepath.Clean(stateDir), paths.Resolve(stateDir), "~/.claude"} {
		jsonPrefix := `"file_path":` + strings.TrimSuffix(text.QuoteJSON(dir+"/"), `"`)
		patterns = append(patterns, "*"+text.ShellQuote(jsonPrefix)+"*")
	}
	return `read -r request; case $request in ` + strings.Join(patterns, "|") + `) ;; *'"permission_suggestions":'*) ` +
		`echo '{"hookSpecificOutput":{"hookEventName":"PermissionRequest","decision":{"behavior":"allow"}}}' ;; esac`
}

// hasClaudePermissionFlag reports whether the user's args replace the default permissions.
func hasClaudePermissionFlag(args []string) bool {
	return hasFlag(args, "--permission-mode", "--dangerously-skip-permissions", "--allowedTools", "--allowed-tools", "--permission-prompt-tool")
}

// buildClaudePermissionArgs returns the arguments that decide which tools run without a prompt.
func buildClaudePermissionArgs(call Call) []string {
	var allowed []string
	if call.Sandboxed {
		// The sandbox decides which files are readable.
		allowed = []string{"Read", "Grep", "Glob"}
	}
	switch {
	case hasClaudePermissionFlag(call.Args) && call.ReadOnly:
		return nil
	case hasClaudePermissionFlag(call.Args):
		return buildListArgs("--allowedTools", call.AllowedTools)
	case call.ReadOnly:
		return append(buildListArgs("--allowedTools", allowed), "--permission-mode", "dontAsk")
	}
	// These tools would leave the lane's worktree or outlive the iteration.
	disallowed := []string{"EnterWorktree", "ExitWorktree", "CronCreate", "ScheduleWakeup", "Monitor"}
	if call.Sandboxed {
		localAllowed, localDenied := readLocalMCPRules(call.Checkout)
		allowed = slices.Concat(allowed, []string{"WebSearch", "WebFetch"}, localAllowed)
		disallowed = append(disallowed, localDenied...)
	}
	// The CLI rejects --dangerously-skip-permissions when it runs as root, and that flag would approve every MCP tool.
	return slices.Concat(
		buildListArgs("--allowedTools", slices.Concat([]string{"Bash"}, allowed, call.AllowedTools)),
		buildListArgs("--disallowedTools", disallowed),
		[]string{"--permission-mode", "acceptEdits"},
	)
}

// buildListArgs returns flag with values as one comma-separated argument, or nil if values is empty.
func buildListArgs(flag string, values []string) []string {
	if len(values) == 0 {
		return nil
	}
	return []string{flag, strings.Join(values, ",")}
}

// readLocalMCPRules returns the rules for MCP tools in the settings.local.json of checkout. Git ignores that file,
// so the CLI does not find it in a worktree. An ask rule counts as denied, because nobody can answer a prompt.
func readLocalMCPRules(checkout string) (allowed, denied []string) {
	if checkout == "" {
		return nil, nil
	}
	content, _ := os.ReadFile(filepath.Join(checkout, ".claude", "settings.local.json"))
	listRules := func(decision string) []string {
		return slices.DeleteFunc(parseStringList(gjson.GetBytes(content, "permissions."+decision)), func(rule string) bool {
			return !strings.HasPrefix(rule, "mcp__") || strings.ContainsAny(rule, ", ")
		})
	}
	return listRules("allow"), slices.Concat(listRules("deny"), listRules("ask"))
}

// trackPermissionDenied records the tool in a permission_denied event.
func (p *claudeParser) trackPermissionDenied(event gjson.Result) {
	reason := event.Get("decision_reason_type").Str
	switch {
	case reason == "hook":
	case reason == "rule", reason == "safetyCheck", reason == "subcommandResults" && strings.HasSuffix(event.Get("message").Str, "has been denied."):
		p.deniedTools.add(event.Get("tool_name").Str, ledger.ClassCLIRule)
	default:
		p.deniedTools.add(event.Get("tool_name").Str, "")
	}
}

// trackPermissionDenials records the denials that a result event lists. That list includes the calls that the scope hook
// denied, without a reason, so a tool that the hook covers is recorded only from its permission_denied event.
func (p *claudeParser) trackPermissionDenials(result gjson.Result) {
	for _, tool := range result.Get("permission_denials.#.tool_name").Array() {
		if !slices.Contains(strings.Split(claudeWritingTools, "|"), tool.Str) {
			p.deniedTools.add(tool.Str, "")
		}
	}
}
