package runner_test

import (
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const modulePrefix = "github.com/nightlane/nightlane/"

// listImports maps each package that patterns match to its field Imports or Deps. Paths in this module are relative to its root.
func listImports(t *testing.T, field string, patterns ...string) map[string][]string {
	t.Helper()
	output, err := exec.Command("go", append([]string{"list", "-f", `{{.ImportPath}} {{join .` + field + ` " "}}`}, patterns...)...).Output()
	if err != nil || len(output) == 0 {
		t.Fatalf("go list %v: %v", patterns, err)
	}
	imports := map[string][]string{}
	for line := range strings.Lines(strings.ReplaceAll(string(output), modulePrefix, "")) {
		paths := strings.Fields(line)
		imports[paths[0]] = paths[1:]
	}
	return imports
}

func assertNoImport(t *testing.T, imports map[string][]string, forbidden string) {
	t.Helper()
	pattern := regexp.MustCompile(`^(` + forbidden + `)(/.*)?$`)
	for importer, paths := range imports {
		if index := slices.IndexFunc(paths, pattern.MatchString); index >= 0 {
			t.Errorf("%s imports %s", importer, paths[index])
		}
	}
}

func TestImports_RunnerDoesNotDependOnUserInterface(t *testing.T) {
	assertNoImport(t, listImports(t, "Deps", "./..."), `charm\.land|github\.com/charmbracelet|tui|panes|keymap|themes`)
}

func TestImports_UserInterfaceUsesNeitherStoreNorProc(t *testing.T) {
	assertNoImport(t, listImports(t, "Imports", "../tui/...", "../panes/...", "../cmd/nightlane/..."), `runner/store|runner/proc`)
}

func TestImports_PolicyPerformsNoIO(t *testing.T) {
	assertNoImport(t, listImports(t, "Imports", "./policy"), `os|io|net|syscall|runner/(store|proc|worktree|executor)`)
}

func TestImports_FollowArchitectureTable(t *testing.T) {
	page, err := os.ReadFile("../docs/architecture.md")
	if err != nil {
		t.Fatal(err)
	}
	var order []string
	for _, row := range regexp.MustCompile("(?m)^\\| `runner[^|]*").FindAllString(string(page), -1) {
		order = append(order, regexp.MustCompile(`runner[/\w]*`).FindAllString(row, -1)...)
	}
	for importer, paths := range listImports(t, "Imports", "./...") {
		importerIndex := slices.Index(order, importer)
		// The table omits nested packages, such as runner/git/gittest.
		if importerIndex < 0 && strings.Count(importer, "/") < 2 {
			t.Errorf("%s is not in the table", importer)
		}
		for _, path := range paths {
			if index := slices.Index(order, path); index >= 0 && index < importerIndex {
				t.Errorf("%s imports %s, which precedes it in the table", importer, path)
			}
		}
	}
}
