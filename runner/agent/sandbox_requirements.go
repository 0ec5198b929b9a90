package agent

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/tidwall/gjson"

	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/sandbox"
)

// requirements is what one agent needs from the sandbox.
type requirements = sandbox.AgentRequirements

// sandboxedCLI is implemented by every built-in adapter.
type sandboxedCLI interface {
	Adapter
	// describeRequirements returns the CLI's requirements other than its [StatePaths]. stateDir is the first of those.
	describeRequirements(stateDir string) requirements
}

// DescribeSandboxRequirements returns what the agent called name needs from the sandbox.
// An agent that runs no known CLI may use any model provider, and has no state directory.
func DescribeSandboxRequirements(settings config.Settings, name string) sandbox.AgentRequirements {
	program := settings.AgentProgram(name)
	var result requirements
	if cli, ok := findUnderlyingCLI(name, program); ok {
		statePaths := cli.StatePaths()
		result = cli.describeRequirements(statePaths.Dirs[0])
		result.Dirs = append(result.Dirs, statePaths.Dirs...)
		result.TempVariables = statePaths.TempVariables
	} else {
		addAllProviders(&result)
	}
	addConfiguredProviders(&result, strings.Join(program.Args, "\n"))
	for _, entry := range os.Environ() {
		// A variable such as ANTHROPIC_BASE_URL counts only if it matches the agent's own variables.
		if variable, value, _ := strings.Cut(entry, "="); isEndpointVariable(variable) && result.HasVariable(variable) {
			result.Endpoints = append(result.Endpoints, value)
		}
	}
	return result
}

// findUnderlyingCLI returns the built-in CLI that an agent runs: the one that its name or its output format names,
// or else the first one that its command line names, as claude-code-acp and @scope/codex-acp do.
func findUnderlyingCLI(name string, program config.Agent) (sandboxedCLI, bool) {
	candidates := []string{strings.TrimPrefix(name, config.ACPPrefix), program.Format}
	for _, arg := range append([]string{program.Command}, program.Args...) {
		if strings.HasPrefix(arg, "-") {
			if arg == "-y" || arg == "--yes" { // These are options of npx.
				continue
			}
			break
		}
		firstWord, _, _ := strings.Cut(filepath.Base(arg), "-")
		candidates = append(candidates, firstWord)
	}
	for _, candidate := range candidates {
		if adapter, ok := Lookup(candidate); ok {
			cli, ok := adapter.(sandboxedCLI)
			return cli, ok
		}
	}
	return nil, false
}

// ListStateStores returns the paths in which the known agent CLIs store credentials and conversations.
func ListStateStores() []string {
	// The default directories belong to another account if a variable such as CODEX_HOME is set.
	stores := joinNames(joinHomeDir(""), ".claude .claude.json .claude.json.backup .codex .gemini .copilot .pi/agent .cursor "+
		".qwen .factory .continue .codeium .aider.conf.yml .local/share/amp .config/goose .config/acli")
	stores = append(stores, getAnthropicConfigDir())
	for _, adapter := range listBuiltinAdapters() {
		stores = append(stores, adapter.StatePaths().Dirs...)
	}
	// macOS reads the keychains to verify certificates, and they are encrypted.
	return slices.DeleteFunc(stores, func(path string) bool { return filepath.Base(path) == "Keychains" })
}

// joinNames joins dir with each of names, which white space separates.
func joinNames(dir, names string) []string {
	var joined []string
	for name := range strings.FieldsSeq(names) {
		joined = append(joined, filepath.Join(dir, name))
	}
	return joined
}

// readFiles returns the concatenated content of the readable files among paths.
func readFiles(paths ...string) string {
	var content []byte
	for _, path := range paths {
		data, _ := os.ReadFile(path)
		content = append(append(content, data...), '\n')
	}
	return string(content)
}

func isEnabled(value string) bool { return value != "" && value != "0" && value != "false" }

func getAnthropicConfigDir() string {
	return cmp.Or(os.Getenv("ANTHROPIC_CONFIG_DIR"), filepath.Join(resolveDir("XDG_CONFIG_HOME", ".config"), "anthropic"))
}

func (claude) describeRequirements(stateDir string) requirements {
	settingsPath := filepath.Join(stateDir, "settings.json")
	projectsDir := filepath.Join(stateDir, "projects")
	result := requirements{
		Caches: []string{joinCacheDir("", "claude-cli-nodejs"), joinXDGCacheDir("", "claude")},
		Settings: joinNames(stateDir, "settings.json settings.local.json CLAUDE.md keybindings.json "+
			"rules skills agents commands hooks output-styles"),
		Placeholders:   map[string]string{settingsPath: "{}\n", filepath.Join(stateDir, "CLAUDE.md"): ""},
		ReadOnly:       append(joinNames(stateDir, "plugins local history.jsonl agent-memory"), projectsDir),
		FindProjectDir: func(worktree string) string { return filepath.Join(projectsDir, encodeClaudeProjectName(worktree)) },
		Variables:      []string{"ANTHROPIC_*", "CLAUDE_CODE_*"},
		Readable:       []string{joinHomeDir(".claude.json")},
		TokenCaches:    []string{getAnthropicConfigDir()},
		Endpoints:      strings.Fields(anthropicHosts),
	}
	for _, dir := range joinNames(stateDir, "rules skills agents commands") {
		result.Placeholders[dir+"/"] = ""
	}
	// To renew the token of a profile, the CLI creates a lock beside these.
	result.Settings = append(result.Settings, joinNames(getAnthropicConfigDir(), "configs active_config")...)
	userSettings := readFiles(settingsPath)
	getVariable := func(name string) string {
		return cmp.Or(gjson.Get(userSettings, "env."+name).String(), os.Getenv(name))
	}
	if isEnabled(getVariable("CLAUDE_CODE_USE_BEDROCK")) {
		addAWS(&result, getVariable)
	}
	if isEnabled(getVariable("CLAUDE_CODE_USE_VERTEX")) {
		addGoogleCloud(&result, getVariable)
	}
	if isEnabled(getVariable("CLAUDE_CODE_USE_FOUNDRY")) {
		addAzure(&result)
	}
	addConfiguredProviders(&result, userSettings+readFiles("/etc/claude-code/managed-settings.json"))
	return result
}

// encodeClaudeProjectName returns the name of the directory in which Claude Code stores the sessions of worktree.
// The CLI shortens a long name with a hash of its own. The result is then "", which leaves all projects writable.
func encodeClaudeProjectName(worktree string) string {
	const maxLength = 200
	var name []byte
	for _, unit := range utf16.Encode([]rune(worktree)) {
		if 'a' <= unit && unit <= 'z' || 'A' <= unit && unit <= 'Z' || '0' <= unit && unit <= '9' {
			name = append(name, byte(unit))
		} else {
			name = append(name, '-')
		}
	}
	if len(name) > maxLength {
		return ""
	}
	return string(name)
}

func (codex) describeRequirements(stateDir string) requirements {
	configPath := filepath.Join(stateDir, "config.toml")
	result := requirements{
		Settings:     joinNames(stateDir, "config.toml hooks.json AGENTS.md AGENTS.override.md .env rules prompts skills agents"),
		Placeholders: map[string]string{configPath: ""},
		ReadOnly:     joinNames(stateDir, "plugins packages history.jsonl"),
		Variables:    []string{"OPENAI_*", "CODEX_*"},
		Endpoints:    strings.Fields(openAIHosts),
	}
	profiles, _ := filepath.Glob(filepath.Join(stateDir, "*.config.toml"))
	result.Settings = append(result.Settings, profiles...)
	userConfig := readFiles(append(profiles, configPath, "/etc/codex/config.toml")...)
	addConfiguredProviders(&result, userConfig)
	return result
}

func (opencode) describeRequirements(stateDir string) requirements {
	configDir := filepath.Join(resolveDir("XDG_CONFIG_HOME", ".config"), "opencode")
	configFiles := joinNames(configDir, "opencode.json opencode.jsonc config.json")
	result := requirements{
		Settings: append(joinNames(configDir, "AGENTS.md tui.json agent agents command commands mode modes "+
			"plugin plugins skill skills tool tools"), configFiles...),
		Variables: []string{"OPENCODE_*"},
		// OpenCode also loads the instructions and skills of Claude Code.
		Readable:  joinNames(joinHomeDir(".claude"), "CLAUDE.md skills"),
		Endpoints: []string{"opencode.ai", "*.opencode.ai", "models.dev"},
	}
	addAllProviders(&result)
	userConfig := readFiles(append(configFiles, os.Getenv("OPENCODE_CONFIG"))...) + os.Getenv("OPENCODE_CONFIG_CONTENT")
	addConfiguredProviders(&result, userConfig)
	addCopilotSignIn(&result, filepath.Join(stateDir, "auth.json"))
	return result
}

func (gemini) describeRequirements(stateDir string) requirements {
	settingsPath := filepath.Join(stateDir, "settings.json")
	result := requirements{
		Settings:     joinNames(stateDir, "settings.json GEMINI.md .env trustedFolders.json policies commands skills agents hooks"),
		Placeholders: map[string]string{settingsPath: "{}\n"},
		ReadOnly:     joinNames(stateDir, "extensions"),
		Variables:    []string{"GEMINI_*", "GOOGLE_API_KEY", "GOOGLE_GEMINI_*", "GOOGLE_VERTEX_*", "CODE_ASSIST_ENDPOINT"},
		Endpoints:    strings.Fields(geminiHosts),
	}
	envPath := filepath.Join(stateDir, ".env")
	getVariable := func(name string) string {
		return cmp.Or(os.Getenv(name), strings.Trim(readSetting(envPath, name), `"'`))
	}
	authType := gjson.Get(readFiles(settingsPath), "security.auth.selectedType").String()
	if isEnabled(getVariable("GOOGLE_GENAI_USE_VERTEXAI")) || authType == "vertex-ai" {
		addGoogleCloud(&result, getVariable)
	}
	addConfiguredProviders(&result, readFiles(envPath))
	return result
}

func (copilot) describeRequirements(stateDir string) requirements {
	result := requirements{
		// The CLI extracts its own program into its cache.
		Dirs: []string{joinCacheDir("COPILOT_CACHE_HOME", "copilot")},
		// config.json is not among these, because the CLI stores its sign-in there.
		Settings: joinNames(stateDir, "settings.json mcp-config.json lsp-config.json permissions-config.json "+
			"copilot-instructions.md instructions agents skills hooks extensions"),
		ReadOnly:  joinNames(stateDir, "installed-plugins"),
		Variables: []string{"COPILOT_*"},
	}
	if os.Getenv("COPILOT_PROVIDER_BASE_URL") != "" {
		return result
	}
	result.Endpoints = strings.Fields(copilotHosts)
	if host := cmp.Or(os.Getenv("COPILOT_GH_HOST"), os.Getenv("GH_HOST")); host != "" {
		result.Endpoints = append(result.Endpoints, host, "*."+host)
	}
	// A general GitHub token can also push, so the CLI receives it only if it has no token of its own.
	if os.Getenv("COPILOT_GITHUB_TOKEN") == "" {
		result.Variables = append(result.Variables, "GH_TOKEN", "GITHUB_TOKEN")
	}
	return result
}

func (pi) describeRequirements(stateDir string) requirements {
	result := requirements{
		Settings: joinNames(stateDir, "settings.json models.json AGENTS.md CLAUDE.md SYSTEM.md APPEND_SYSTEM.md "+
			"extensions skills prompts"),
		Variables: []string{"PI_*"},
	}
	addAllProviders(&result)
	addConfiguredProviders(&result, readFiles(filepath.Join(stateDir, "models.json")))
	addCopilotSignIn(&result, filepath.Join(stateDir, "auth.json"))
	return result
}

func (cursor) describeRequirements(stateDir string) requirements {
	return requirements{
		Caches: []string{joinCacheDir("", "cursor-compile-cache")},
		// cli-config.json is not among these, because the CLI rewrites it when it starts.
		Settings:  joinNames(stateDir, "mcp.json hooks.json hooks rules commands skills agents"),
		ReadOnly:  joinNames(stateDir, "extensions plugins"),
		Variables: []string{"CURSOR_*"},
		Endpoints: []string{"cursor.com", "*.cursor.com", "*.cursor.sh", "*.cursorapi.com"},
	}
}

func (rovodev) describeRequirements(stateDir string) requirements {
	return requirements{
		Settings:    joinNames(stateDir, "mcp.json AGENTS.md prompts.yml subagents skills"),
		Variables:   []string{"ROVODEV_*", "ATLASSIAN_*", "USER_API_TOKEN"},
		TokenCaches: []string{joinHomeDir(".config/acli")},
		Endpoints:   []string{"*.atlassian.com", "*.atlassian.net"},
	}
}
