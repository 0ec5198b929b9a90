package config

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestAppendListItem_PreservesFile(t *testing.T) {
	const block = "sandbox:\n  allow_hosts:\n    - \"h:1\"\n"
	for name, tc := range map[string]struct{ before, after string }{
		"empty":             {"", block},
		"only a comment":    {"# mine", "# mine\n" + block},
		"other keys":        {"agent: codex # mine\n\n# end\n", "agent: codex # mine\n\n# end\n" + block},
		"document markers":  {"---\nagent: codex\n...\n", "---\nagent: codex\n" + block + "...\n"},
		"empty document":    {"---\n", "---\n" + block},
		"BOM and CRLF":      {"\uFEFFagent: codex\r\n", "\uFEFFagent: codex\r\n" + strings.ReplaceAll(block, "\n", "\r\n")},
		"BOM and flow":      {"\uFEFFsandbox: {}", "\uFEFFsandbox: {allow_hosts: [\"h:1\"]}"},
		"empty section":     {"sandbox: # mine\nagent: codex\n", "sandbox: # mine\n  allow_hosts:\n    - \"h:1\"\nagent: codex\n"},
		"other sandbox key": {"Sandbox:\n    # mine\n    network: open\n", "Sandbox:\n    allow_hosts:\n      - \"h:1\"\n    # mine\n    network: open\n"},
		"block list":        {"sandbox:\n  allow_hosts:\n  - a # mine\n  network: open", "sandbox:\n  allow_hosts:\n  - a # mine\n  - \"h:1\"\n  network: open"},
		"no final newline":  {"sandbox:\n  allow_hosts:\n    - a", "sandbox:\n  allow_hosts:\n    - a\n    - \"h:1\"\n"},
		"flow list":         {"sandbox: {allow_read: [/é], allow_hosts: [a]} # mine\n", "sandbox: {allow_read: [/é], allow_hosts: [\"h:1\", a]} # mine\n"},
		"flow section":      {"sandbox: {network: open}\n", "sandbox: {allow_hosts: [\"h:1\"], network: open}\n"},
		"JSON":              {`{"agent": "codex"}`, `{sandbox: {allow_hosts: ["h:1"]}, "agent": "codex"}`},
		"scalar":            {"sandbox:\n  allow_hosts: 'a' # mine\n", "sandbox:\n  allow_hosts: [\"a\", \"h:1\"] # mine\n"},
		"null":              {"sandbox:\n  allow_hosts: ~\n", "sandbox:\n  allow_hosts: [\"h:1\"]\n"},
		"already present":   {"sandbox: {allow_hosts: ['h:1']}", "sandbox: {allow_hosts: ['h:1']}"},
	} {
		actual, err := AppendListItem([]byte(tc.before), "sandbox.allow_hosts", "h:1")
		if err != nil || string(actual) != tc.after {
			t.Errorf("%s: result = %q, %v; expected %q", name, actual, err, tc.after)
		}
	}
}

func TestAppendListItem_KeepsItemAsText(t *testing.T) {
	const item = `/a "b": [c], #d\n{e}`
	content, err := AppendListItem([]byte("\xff\xfe#\x00\r\x00\n\x00"), "sandbox.allow_read", item)
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "config.yaml")
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	loaded := Defaults()
	if err := loaded.mergeFile(path, true); err != nil || !slices.Equal(loaded.Sandbox.AllowRead, List{item}) {
		t.Errorf("allow_read = %q, %v; expected %q", loaded.Sandbox.AllowRead, err, item)
	}
}

func TestAppendListItem_RejectsAnchoredList(t *testing.T) {
	for _, content := range []string{"verify: &a [x]\nsandbox:\n  allow_hosts: *a\n", "sandbox:\n  allow_hosts: &a [x]\n", "verify: &a {}\nsandbox: *a\n"} {
		if _, err := AppendListItem([]byte(content), "sandbox.allow_hosts", "h"); err == nil || !strings.Contains(err.Error(), "in an editor") {
			t.Errorf("error for %q = %v, expected a remedy", content, err)
		}
	}
}
