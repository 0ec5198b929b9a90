package panes

import (
	"strings"
	"testing"
)

func TestExtractConflictHunks_KeepsThreeContextLines(t *testing.T) {
	const conflict = "<<<<<<< ours\na\n=======\nb\n>>>>>>> theirs\n"
	for content, expected := range map[string]string{
		"1\n2\n": "1\n2\n",
		"1\n2\n3\n4\n" + conflict + "5\n6\n7\n8\n": "…\n2\n3\n4\n" + conflict + "5\n6\n7\n",
		conflict + "1\n" + conflict:                conflict + "1\n" + conflict,
	} {
		if actual := strings.Join(ExtractConflictHunks(content), "\n") + "\n"; actual != expected {
			t.Errorf("hunks of %q = %q, expected %q", content, actual, expected)
		}
	}
}
