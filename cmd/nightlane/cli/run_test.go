package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestReadGoal_SelectsSource(t *testing.T) {
	file := filepath.Join(t.TempDir(), "goal.md")
	if err := os.WriteFile(file, []byte("from file"), 0o600); err != nil {
		t.Fatal(err)
	}
	for name, tc := range map[string]struct {
		argument *string
		file     string
		expected string
	}{
		"argument":       {argument: new("from argument"), expected: "from argument"},
		"empty argument": {argument: new(""), expected: ""},
		"file":           {file: file, expected: "from file"},
		"dash argument":  {argument: new("-"), expected: "from stdin"},
		"dash file":      {file: "-", expected: "from stdin"},
		"pipe":           {expected: "from stdin"},
	} {
		actual, err := readGoal(strings.NewReader("from stdin"), tc.argument, tc.file)
		assertEqual(t, name+": error", err, nil)
		assertEqual(t, name, actual, tc.expected)
	}
	if _, err := readGoal(nil, new("goal"), file); err == nil {
		t.Error("expected an error for an argument together with a file")
	}
}
