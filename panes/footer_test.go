package panes

import (
	"testing"

	"github.com/charmbracelet/x/ansi"
)

func TestFooterHintAt_MatchesDrawnColumns(t *testing.T) {
	f := Footer{Hints: []Hint{{Key: "a", Label: "aa"}, {Key: "b", Label: "bbb"}}, Pinned: []Hint{{Key: "c", Label: "c"}, {Key: "d", Label: "dd"}}}
	for width := 14; width < 40; width++ {
		for x, r := range ansi.Strip(f.Draw(darkTheme(t), width)[0]) {
			if actual := f.HintAt(darkTheme(t), width, x).Key; r != ' ' && actual != string(r) {
				t.Errorf("at %d columns, a click on %q gives %q", width, r, actual)
			}
		}
	}
}
