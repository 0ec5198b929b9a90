package backlog

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

// formatTitles joins the titles in b with "|", and appends "!" to those that are checked.
func formatTitles(b Backlog) string {
	var titles []string
	for _, item := range b.Items {
		title := item.Title
		if item.Checked {
			title += "!"
		}
		titles = append(titles, title)
	}
	return strings.Join(titles, "|")
}

func writeTempFile(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "crew.md")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func encodeUTF16(s string) string {
	encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(s)
	return encoded
}

func TestFile_ListsMarksAndAddsItemsInEveryEncoding(t *testing.T) {
	for name, tc := range map[string]struct{ source, expected string }{
		"under the heading only": {"# Crew\n\n- [ ] a rule\n\n## BACKLOG\n\n- [ ] one\n\n### Later\n\n- [ ] two\n\n## Notes\n\n- [ ] no\n", "one|two"},
		"translated headings":    {"# 规则\n\n不要改接口\n\n# 待办\n\n- [ ] 精简代码\n", "精简代码"},
		"fences and comments":    {"```\n## Backlog\n- [ ] no\n```\n\n<!--\n- [ ] no\n-->\n\n    - [ ] no\n\n> - [ ] no\n\n- [ ] one\n", "one"},
		"nested and long":        {"- [ ] one\n  continued\n  - [ ] sub\n\n  ```\n  - [ ] no\n  ```\n- [ ] two\n", "one|two"},
		"numbered and checked":   {"1. [X] one\n2) [x] two\n* [ ] three\n+ [link](x)\n- [x](y)\n- [ ]\n", "one!|two!|three"},
		"underlined heading":     {"- [ ] no\n\nBacklog\n-------\n- [ ] one", "one"},
		"duplicate titles":       {"- [x] one\n- [ ] one\n", "one!|one"},
		"from a web page":        {"-\u00a0[ ]\u00a0one\n", "one"},
	} {
		crlf := strings.ReplaceAll(tc.source, "\n", "\r\n")
		for encoding, content := range map[string]string{"plain": tc.source, "CRLF and BOM": "\uFEFF" + crlf, "UTF-16": encodeUTF16(crlf)} {
			t.Run(name+", "+encoding, func(t *testing.T) {
				path := writeTempFile(t, content)
				b, err := File(path).List()
				if err != nil || formatTitles(b) != tc.expected {
					t.Fatalf("actual %q, expected %q: %v", formatTitles(b), tc.expected, err)
				}
				if err := File(path).MarkDone(b.Items[len(b.Items)-1].Key); err != nil {
					t.Fatal(err)
				}
				after, _ := os.ReadFile(path)
				changedBytes := 0
				for i := range after {
					if len(after) != len(content) || after[i] != content[i] {
						changedBytes++
					}
				}
				if b, _ = File(path).List(); changedBytes != 1 || formatTitles(b) != tc.expected+"!" {
					t.Errorf("%d bytes changed, and the items are %q", changedBytes, formatTitles(b))
				}
				if err := Add(path, "new\nwith a body"); err != nil {
					t.Fatal(err)
				}
				if b, _ = File(path).List(); formatTitles(b) != tc.expected+"!|new" || b.Items[len(b.Items)-1].Text != "new\nwith a body" {
					t.Errorf("after adding one, the items are %+v", b.Items)
				}
			})
		}
	}
}

func TestParse_SeparatesRulesTextAndOptions(t *testing.T) {
	b := Parse("Keep it small.\n<!-- a hint -->\n\n## Backlog\n\n- [ ] Parse dates (ISO only) (id: dates, Agent: codex)\n  Note: weeks too.\n  - max iterations: 5\n- [ ] Print (after: dates)\n- [ ] Ship\n  after: parse, Print\n  max_itrations: 2\n")
	if b.Rules != "Keep it small." || b.Items[0].Text != "Parse dates (ISO only)\nNote: weeks too." {
		t.Errorf("unexpected result %+v", b)
	}
	if actual, err := b.Items[0].Overrides(); fmt.Sprint(actual) != "[{agent [codex]} {max_iterations [5]}]" {
		t.Errorf("overrides: %v, %v", actual, err)
	}
	if actual, err := b.Predecessors(2); fmt.Sprint(actual) != "[0 1]" {
		t.Errorf("predecessors: %v, %v", actual, err)
	}
	if _, err := b.Items[2].Overrides(); err == nil || !strings.Contains(err.Error(), `"max_iterations"`) {
		t.Errorf("misspelled limit: error = %v, expected a suggestion", err)
	}
	if moved := Parse("- [ ] Print\n- [ ] Parse dates (ISO only)\n"); moved.Items[1].Key != b.Items[0].Key {
		t.Error("an item's key depends on its position or its options")
	}
}

func TestDefects_AddIsIdempotentAndRemoveRestoresFile(t *testing.T) {
	const source = "# QA\r\n\r\n- one\r\n  more\r\n- [x] fixed\r\n- two\r\n"
	path := writeTempFile(t, source)
	for _, expected := range []bool{true, false} {
		if added, err := AddDefect(path, "three", "```\n- not one\n```"); err != nil || added != expected {
			t.Fatal(added, err)
		}
	}
	if defects, _ := ReadDefects(path); len(defects) != 3 || defects[0].Text != "one\n  more" {
		t.Fatalf("unexpected result %+v", defects)
	}
	if err := RemoveDefect(path, "three"); err != nil {
		t.Fatal(err)
	}
	if after, _ := os.ReadFile(path); string(after) != source {
		t.Errorf("file = %q, expected %q", after, source)
	}
}
