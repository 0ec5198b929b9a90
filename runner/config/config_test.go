package config

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"
)

func writeFile(t *testing.T, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func loadFiles(t *testing.T, user, repo string) (Config, error) {
	t.Helper()
	t.Setenv("HOME", "/home/me")
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	root := t.TempDir()
	writeFile(t, UserFile(), user)
	writeFile(t, filepath.Join(root, ".nightlane", "config.yaml"), repo)
	return Load(root)
}

func TestLoad_MergesFilesAndFlags(t *testing.T) {
	for name, tc := range map[string]struct {
		user, repo string
		flags      []Override
		// modify changes the defaults into the expected result.
		modify func(*Config)
	}{
		"nothing set": {user: "# later\n", repo: "verify:\n", modify: func(*Config) {}},
		"BOM, CRLF and mixed case": {repo: "\uFEFFMax-Iterations: 5\r\nAGENT: Codex\r\nstop_when: 测试通过\r\n", modify: func(c *Config) {
			c.Limits.Iterations, c.Agent, c.StopWhen = 5, "codex", "测试通过"
		}},
		"precedence": {
			user: "model: u\nbase: u\nagent: u\nverify: [u1, u2]", repo: "base: r\nagent: r\nverify: r", flags: []Override{{Key: "agent", Values: []string{"f"}}},
			modify: func(c *Config) { c.Model, c.Base, c.Agent, c.Verify = "u", "r", "f", List{"r"} },
		},
		"verify cancels no_verify": {user: "no_verify: yes", flags: []Override{{Key: "verify", Values: []string{"x"}}}, modify: func(c *Config) { c.Verify = List{"x"} }},
		"an empty list is set":     {user: "setup: [x]", repo: "setup: []", modify: func(c *Config) { c.Setup = List{} }},
		"aliases":                  {repo: "setup: [&b build]\nverify: [*b, test]", modify: func(c *Config) { c.Setup, c.Verify = List{"build"}, List{"build", "test"} }},
		"units": {repo: "max_tokens: 1.5M\nmax_cost: $2.50\nmax_time: 1h 30m\nmax_failures: None\nworktree: off", modify: func(c *Config) {
			c.Limits.Tokens, c.Limits.Cost, c.Limits.Time, c.Limits.Failures, c.CurrentBranch = 1_500_000, 2.5, Duration(90*time.Minute), 0, true
		}},
		"user-only keys": {user: "agents: {Claude: {command: ~/c, args: [-x]}}\nkeys: {pause: [P, space]}\nworktrees: {dir: ~/w}", modify: func(c *Config) {
			c.Agents["claude"], c.Keys["pause"], c.WorktreeDir = &Agent{Command: "/home/me/c", Args: List{"-x"}}, &List{"P", "space"}, "/home/me/w"
		}},
	} {
		actual, err := loadFiles(t, tc.user, tc.repo)
		if err == nil {
			err = actual.Apply(tc.flags)
		}
		expected := Defaults()
		tc.modify(&expected)
		if err != nil || !reflect.DeepEqual(actual, expected) {
			t.Errorf("%s: %v\n actual %+v\nwant %+v", name, err, actual, expected)
		}
	}
}

func TestLoad_ErrorNamesLineAndRemedy(t *testing.T) {
	for source, expected := range map[string]string{
		"\uFEFF# c\r\n\r\nmax_iteratons: 3": `:3: unknown key "max_iteratons"; did you mean "max_iterations"?`,
		"tokens: 3":                         `:1: unknown key "tokens"; did you mean "max_tokens"?`,
		"agents:\n  x:\n    comand: y":      `:3: unknown key "agents.x.comand"; did you mean "command"?`,
		"agents: {x: {command: y}}":         ":1: a repository cannot set agents.x.command; move it to /",
		"worktrees: {dir: /x}":              ":1: a repository cannot set worktrees.dir",
		"push: on\nPUSH: off":               ":2: push is already set on line 1",
		"push: on\n---\nmoddel: x":          `:3: unknown key "moddel"`,
		"push: maybe":                       `:1: push cannot be "maybe": expected on or off`,
		"max_time: 30":                      `:1: max_time cannot be "30": expected a duration with a unit`,
		"max_cost: NaN":                     `:1: max_cost cannot be "NaN"`,
		"max_iterations: 0":                 `:1: max_iterations cannot be "0"`,
		"model: [a, b]":                     ":1: model takes one value",
		"verify:\n  - echo a: b":            ":2: verify takes scalar values; put quotes",
		"verify:\n  - ! grep -r TODO .":     ":2: verify starts with !",
		"verify: ! grep -r TODO .":          ":1: verify starts with !",
		"commit_message: '{title}'":         `:1: commit_message cannot be "{title}"`,
		"just words":                        `:1: expected keys with values here, such as "agent: …"`,
		"keys: p":                           `:1: expected keys with values here, such as "NAME: …"`,
		"verify: [a":                        " is not valid YAML",
	} {
		if _, err := loadFiles(t, "", source); err == nil || !strings.Contains(err.Error(), ".nightlane/config.yaml"+expected) {
			t.Errorf("%q:\n actual %v\nwant %s", source, err, expected)
		}
	}
}

func TestLoad_RejectsYmlExtension(t *testing.T) {
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	writeFile(t, filepath.Join(filepath.Dir(UserFile()), "config.yml"), "push: on")
	if _, err := Load(""); err == nil || !strings.Contains(err.Error(), "rename it") {
		t.Errorf("error = %v, expected advice to rename the file", err)
	}
}

func TestValue_RoundTrips(t *testing.T) {
	for value, inputs := range map[Value][]string{
		new(Duration): {"none", "10s", "10m", "1m30s", "8h", "1h30m", "1h0m5s"},
		new(Count):    {"none", "2000000"},
		new(Dollars):  {"none", "0.05"},
	} {
		for _, s := range inputs {
			if err := value.Set(s); err != nil || value.String() != s {
				t.Errorf("Set(%q) then String() = %q, %v", s, value, err)
			}
		}
	}
}

func TestFormatSubject_ExpandsTemplate(t *testing.T) {
	for _, tc := range []struct{ template, commitType, summary, expected string }{
		{"", "", "keep {n} as text", "nightlane #3: keep {n} as text"},
		{"[{lane}] {type} {summary}", "Fix", "x", "[7-a] fix x"},
		{conventionalCommits, "nonsense", "note: x", "chore: note: x"},
		{conventionalCommits, "fix", "feat(ui)!: x", "feat(ui)!: x"},
	} {
		if actual := (Settings{CommitMessage: tc.template}).FormatSubject("7-a", 3, tc.commitType, tc.summary); actual != tc.expected {
			t.Errorf("actual %q, expected %q", actual, tc.expected)
		}
	}
}
