package agent

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/nightlane/nightlane/runner/config"
)

// setUpEmptyHome empties the environment of the test, and returns a new home directory with files in it.
func setUpEmptyHome(t *testing.T, files map[string]string) string {
	home := t.TempDir()
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		t.Setenv(name, "")
	}
	t.Setenv("HOME", home)
	for name, content := range files {
		path := filepath.Join(home, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	return home
}

func TestDescribeSandboxRequirements_CoversEveryBuiltinAgent(t *testing.T) {
	setUpEmptyHome(t, nil)
	for _, name := range Names() {
		actual := DescribeSandboxRequirements(config.Settings{}, name)
		if len(actual.Dirs) == 0 || len(actual.Settings) == 0 || len(actual.Variables) == 0 || len(actual.Endpoints) == 0 {
			t.Errorf("%s: incomplete requirements %+v", name, actual)
		}
		adapter, _ := Lookup(name)
		for _, variable := range adapter.Capabilities().KeyVariables {
			if !actual.HasVariable(variable) {
				t.Errorf("%s does not receive %s", name, variable)
			}
		}
	}
}

func TestDescribeSandboxRequirements_FollowsProviderConfiguration(t *testing.T) {
	for _, test := range []struct {
		name, agent, env string
		files            map[string]string
		// Each word is a variable, an endpoint, or a path relative to the home directory.
		granted, denied string
	}{
		{
			name: "default", agent: "claude", env: "ANTHROPIC_BASE_URL=http://localhost:1 OPENAI_BASE_URL=http://localhost:2",
			granted: "ANTHROPIC_API_KEY CLAUDE_CODE_OAUTH_TOKEN platform.claude.com http://localhost:1 .claude.json .config/anthropic",
			denied:  "OPENAI_API_KEY AWS_SECRET_ACCESS_KEY GITHUB_TOKEN http://localhost:2 .aws",
		},
		{
			name: "Bedrock in settings", agent: "claude",
			files: map[string]string{
				".claude/settings.json": `{"env":{"CLAUDE_CODE_USE_BEDROCK":"1","AWS_REGION":"eu-west-3","ANTHROPIC_BASE_URL":"https://gateway.example"}}`,
				".aws/config":           "sso_region = eu-north-1",
			},
			granted: "AWS_SECRET_ACCESS_KEY .aws bedrock-runtime.eu-west-3.amazonaws.com oidc.eu-north-1.amazonaws.com https://gateway.example",
		},
		{
			name: "Bedrock API key", agent: "claude", env: "CLAUDE_CODE_USE_BEDROCK=1 AWS_BEARER_TOKEN_BEDROCK=dummy",
			granted: "AWS_BEARER_TOKEN_BEDROCK", denied: "AWS_SECRET_ACCESS_KEY .aws",
		},
		{
			name: "Vertex", agent: "gemini", env: "GOOGLE_GENAI_USE_VERTEXAI=true GOOGLE_CLOUD_LOCATION=europe-west1",
			granted: "europe-west1-aiplatform.googleapis.com .config/gcloud/application_default_credentials.json", denied: ".config/gcloud",
		},
		{
			name: "custom provider", agent: "codex",
			files:   map[string]string{".codex/config.toml": "base_url = \"http://localhost:3/v1\"\nenv_key = \"LOCAL_KEY\""},
			granted: "LOCAL_KEY http://localhost:3/v1", denied: "ANTHROPIC_API_KEY",
		},
		{
			name: "key reference", agent: "opencode",
			files:   map[string]string{".config/opencode/opencode.json": `{"baseURL": "https://llm.example", "apiKey": "{env:LLM_KEY}"}`},
			granted: "LLM_KEY OPENAI_API_KEY https://llm.example", denied: "GITHUB_TOKEN",
		},
		{name: "GitHub token", agent: "copilot", granted: "GH_TOKEN *.githubcopilot.com"},
		{name: "own token", agent: "copilot", env: "COPILOT_GITHUB_TOKEN=dummy", granted: "COPILOT_GITHUB_TOKEN", denied: "GH_TOKEN"},
		{name: "ACP wrapper", agent: "acp:npx -y @scope/codex-acp", granted: "OPENAI_API_KEY .codex", denied: "ANTHROPIC_API_KEY"},
		{name: "unknown CLI", agent: "acp:other --model claude-x", granted: "OPENAI_API_KEY api.anthropic.com", denied: "GITHUB_TOKEN .claude"},
	} {
		t.Run(test.name, func(t *testing.T) {
			home := setUpEmptyHome(t, test.files)
			for entry := range strings.FieldsSeq(test.env) {
				name, value, _ := strings.Cut(entry, "=")
				t.Setenv(name, value)
			}
			r := DescribeSandboxRequirements(config.Settings{}, test.agent)
			for _, item := range strings.Fields(test.granted + " " + test.denied) {
				actual := r.HasVariable(item) || slices.Contains(r.Endpoints, item) ||
					slices.Contains(slices.Concat(r.Dirs, r.Readable, r.TokenCaches), filepath.Join(home, item))
				if expected := slices.Contains(strings.Fields(test.granted), item); actual != expected {
					t.Errorf("%s is granted: %t, expected %t", item, actual, expected)
				}
			}
		})
	}
}

func TestEncodeClaudeProjectName_ReplacesEachUTF16Unit(t *testing.T) {
	for worktree, expected := range map[string]string{"/home/a/.local/1-fix_b": "-home-a--local-1-fix-b", "/é/🌙": "-----", strings.Repeat("/a", 101): ""} {
		if actual := encodeClaudeProjectName(worktree); actual != expected {
			t.Errorf("encodeClaudeProjectName(%q) = %q, expected %q", worktree, actual, expected)
		}
	}
}

func TestPrepareBuildCaches_CreatesOnlyCachesOfUsedTools(t *testing.T) {
	home := setUpEmptyHome(t, map[string]string{"bin/cargo": "", "repo/.pre-commit-config.yaml": "", ".npm/index": "", ".cache/other/file": ""})
	t.Setenv("PATH", home+"/bin")
	expected := joinNames(home, ".cache/pre-commit .cargo/.global-cache .cargo/.package-cache .cargo/.package-cache-mutate .cargo/git .cargo/registry .npm")
	if actual := PrepareBuildCaches(home + "/repo"); !slices.Equal(actual, expected) {
		t.Errorf("PrepareBuildCaches() = %q, expected %q", actual, expected)
	}
}
