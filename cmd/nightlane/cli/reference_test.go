package cli

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/nightlane/nightlane/keymap"
	"github.com/nightlane/nightlane/runner/config"
)

var rewrite = flag.Bool("rewrite", false, "rewrite the generated parts of the docs")

const generatedMarker = "<!-- The rest is generated: go test ./cmd/nightlane/cli -run TestReference -rewrite -->\n"

// assertGeneratedDocs compares the text after generatedMarker in page with expected. With -rewrite, it replaces that text.
func assertGeneratedDocs(t *testing.T, page, expected string) {
	t.Helper()
	path := filepath.Join("..", "..", "..", "docs", page)
	data, err := os.ReadFile(path)
	head, actual, hasMarker := strings.Cut(string(data), generatedMarker)
	switch {
	case err != nil || !hasMarker:
		t.Fatalf("%s has no generated part: %v", page, err)
	case *rewrite:
		if err := os.WriteFile(path, []byte(head+generatedMarker+expected), 0o644); err != nil {
			t.Fatal(err)
		}
	case actual != expected:
		t.Errorf("docs/%s is out of date; run this test with -rewrite", page)
	}
}

func TestReference_Commands(t *testing.T) {
	var page strings.Builder
	var writeCommands func(*cobra.Command)
	writeCommands = func(parent *cobra.Command) {
		for _, cmd := range parent.Commands() {
			if !cmd.IsAvailableCommand() {
				continue
			}
			fmt.Fprintf(&page, "\n## %s\n\n%s.\n\n```text\n%s\n", strings.TrimPrefix(cmd.CommandPath(), "nightlane "), cmd.Short, cmd.UseLine())
			fmt.Fprintf(&page, "%s```\n", cmd.LocalFlags().FlagUsages())
			writeCommands(cmd)
		}
	}
	root := newRootCommand(&App{})
	writeCommands(root)
	assertGeneratedDocs(t, "commands.md", page.String())
}

func TestReference_Config(t *testing.T) {
	page := "\n| Key | Value | Default | Where | Meaning |\n| --- | --- | --- | --- | --- |\n"
	defaults := config.Defaults()
	scopeLabels := []string{
		config.ScopeFiles:    "files",
		config.ScopeRun:      "files, `run`",
		config.ScopeResume:   "files, `run`, `resume`",
		config.ScopeUserFile: "your own file",
		config.ScopeFlagOnly: "`run`, `resume`",
	}
	for _, key := range config.Keys() {
		value := key.ValueIn(&defaults)
		kind := strings.NewReplacer("|", " or ", "bool", "on or off").Replace(value.Type())
		page += fmt.Sprintf("| `%s` | %s | %s | %s | %s |\n", key.Name, kind, value, scopeLabels[key.Scope], key.Help)
	}
	assertGeneratedDocs(t, "config.md", page)
}

func TestReference_Keys(t *testing.T) {
	keys, err := keymap.New(nil)
	if err != nil {
		t.Fatal(err)
	}
	var page, group string
	for _, b := range keys.Bindings() {
		if b.Group != group {
			group = b.Group
			page += "\n## " + group + "\n\n| Keys | Action | Pane | Meaning |\n| --- | --- | --- | --- |\n"
		}
		page += fmt.Sprintf("| `%s` | `%s` | %s | %s |\n", strings.Join(b.Keys, "` `"), b.Action, b.Scope, b.Help)
	}
	assertGeneratedDocs(t, "keys.md", page)
}
