package backlog

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

// fuzzFile calls test with the path of each readable backlog file and its parsed content.
func fuzzFile(f *testing.F, test func(t *testing.T, path string, before Backlog)) {
	for _, seed := range []string{
		"", "Rules.\n\n## Backlog\n\n- [ ] one (id: a)\n  more\n- [x] two\n\n## Later\n- [ ] not this\n",
		"\ufeff1. [ ] 一\r\n2. [ ] 一 (after: 一)\r\n", "\xff\xfe-\x00 \x00[\x00 \x00]\x00 \x00a\x00",
		"```\n- [ ] code\n```\n<!-- note -->\n*\u00a0[ ] a", "Backlog\n===\n", "```\nnever closed",
		"\xff\xfe0", "\xff\xfe-\x00 \x00[\x00 \x00]\x00 \x00a\x000",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		path := filepath.Join(t.TempDir(), "crew.md")
		if err := os.WriteFile(path, data, 0o600); err != nil {
			t.Fatal(err)
		}
		if before, err := File(path).List(); err == nil {
			test(t, path, before)
		}
	})
}

func haveSameKeyAndMark(a, b Item) bool { return a.Key == b.Key && a.Checked == b.Checked }

func FuzzMarkDone(f *testing.F) {
	fuzzFile(f, func(t *testing.T, path string, expected Backlog) {
		for i, item := range expected.Items {
			expected.Items[i].Checked = true
			err := File(path).MarkDone(item.Key)
			if actual, _ := File(path).List(); err != nil || actual.Rules != expected.Rules || !slices.EqualFunc(actual.Items, expected.Items, haveSameKeyAndMark) {
				t.Fatalf("MarkDone(%q) gave %+v (%v), expected %+v", item.Title, actual, err, expected)
			}
		}
	})
}

// FuzzAdd requires that an item is either rejected with the file unchanged, or added once with all other items unchanged.
func FuzzAdd(f *testing.F) {
	const title = "A title that is new to the list"
	fuzzFile(f, func(t *testing.T, path string, before Backlog) {
		original, _ := os.ReadFile(path)
		if err := Add(path, title); err != nil {
			if current, _ := os.ReadFile(path); !slices.Equal(current, original) {
				t.Fatalf("Add failed (%v) but changed the file to %q", err, current)
			}
			return
		}
		err := Add(path, title)
		actual, _ := File(path).List()
		others := slices.DeleteFunc(slices.Clone(actual.Items), func(item Item) bool { return item.Title == title })
		if err != nil || len(actual.Items) != len(others)+1 || !slices.EqualFunc(others, before.Items, haveSameKeyAndMark) {
			t.Fatalf("adding to %+v gave %+v (%v)", before.Items, actual.Items, err)
		}
	})
}
