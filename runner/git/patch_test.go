package git_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/git/gittest"
)

// commitFiles writes files, which maps paths to contents, and commits all changes.
func commitFiles(t *testing.T, g git.Git, files map[string]string) {
	t.Helper()
	for name, content := range files {
		gittest.WriteFile(t, filepath.Join(g.Dir, name), content)
	}
	gittest.RunShell(t, g, "git add -A; git commit -qm change")
}

func readHeadPatch(t *testing.T, g git.Git, maxLines int) git.Patch {
	t.Helper()
	patch, err := g.ReadPatch(t.Context(), "HEAD^", "HEAD", maxLines)
	gittest.Must(t, err)
	return patch
}

func TestReadPatch_ListsEveryFileEvenIfTruncated(t *testing.T) {
	g := gittest.NewRepo(t, map[string]string{"a R": "one\ntwo\n", "old": "renamed\n"})
	gittest.RunShell(t, g, "rm old")
	commitFiles(t, g, map[string]string{
		"a R":    "one\n++two\nthree",
		"blob":   "\x00",
		"new\t夜": "renamed\n",
		"z":      strings.Repeat("line\n", 50),
	})
	expected := []git.PatchFile{
		{Path: "a R", Added: 2, Removed: 1},
		{Path: "blob", Binary: true, Note: "new"},
		{Path: "new\t夜", From: "old"},
		{Path: "z", Added: 50, Note: "new"},
	}
	if patch := readHeadPatch(t, g, 1000); patch.Truncated || !slices.Equal(patch.Files, expected) {
		t.Errorf("files = %+v, truncated %v; expected %+v", patch.Files, patch.Truncated, expected)
	}
	if patch := readHeadPatch(t, g, 8); !patch.Truncated || len(patch.Files) != len(expected) || patch.Files[0] != expected[0] {
		t.Errorf("patch = %+v, expected it to be truncated with %d files", patch, len(expected))
	}
}

func TestReadPatch_NumbersLines(t *testing.T) {
	g := gittest.NewRepo(t, map[string]string{"a": "one\ntwo\n"})
	commitFiles(t, g, map[string]string{"a": "one\n2\n"})
	expected := []git.PatchLine{
		{Kind: git.FileLine},
		{Kind: git.HunkLine, Text: "@@ -1,2 +1,2 @@"},
		{Kind: git.ContextLine, Text: "one", Old: 1, New: 1},
		{Kind: git.RemovedLine, Text: "two", Old: 2, New: 1},
		{Kind: git.AddedLine, Text: "2", Old: 2, New: 2},
	}
	if actual := readHeadPatch(t, g, 1000).Lines; !slices.Equal(actual, expected) {
		t.Errorf("lines = %+v, expected %+v", actual, expected)
	}
}

func TestReadPatch_TruncatesLongLineAtRuneBoundary(t *testing.T) {
	g := gittest.NewRepo(t, nil)
	commitFiles(t, g, map[string]string{"long": "x" + strings.Repeat("夜", 50_000) + "\nnext\n"})
	lines := readHeadPatch(t, g, 1000).Lines
	if actual := lines[2].Text; len(actual) > 4<<10 || !strings.HasSuffix(actual, "夜…") {
		t.Errorf("the line has %d bytes and ends in %q, expected at most 4 KB and an ellipsis", len(actual), actual[len(actual)-9:])
	}
	if actual := lines[3].Text; actual != "next" {
		t.Errorf(`the following line is %q, expected "next"`, actual)
	}
}
