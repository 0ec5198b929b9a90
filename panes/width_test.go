package panes

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
)

func TestStringWidth_FastPathMatchesLibrary(t *testing.T) {
	pieces := []string{"a", "word", "word", " ", "─", "▌", "…", "字", "e\u0301", "👩‍💻", "\x1b[1;38:5:9m", "\x1b[m", "\x1b[2J"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		var b strings.Builder
		for range random.IntN(10) {
			b.WriteString(pieces[random.IntN(len(pieces))])
		}
		s, width := b.String(), random.IntN(12)
		if stringWidth(s) != ansi.StringWidth(s) || sanitizeToWidth(s, width) != truncate(sanitizeLine(s), width) {
			t.Fatalf("%q is %d wide, and %q when clipped to %d", s, stringWidth(s), sanitizeToWidth(s, width), width)
		}
	}
}
