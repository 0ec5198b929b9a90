package panes

import (
	"fmt"
	"strings"
	"testing"
)

func TestCursor_VisitsEveryLineThenUnpins(t *testing.T) {
	heights := []int{1, 9, 2, 1, 5, 1}
	blocks := Blocks{Count: len(heights), Draw: func(i int) (lines []string) {
		for y := range heights[i] {
			lines = append(lines, fmt.Sprintf("%d.%d", i, y))
		}
		return lines
	}}
	position := Cursor{}.Move(Top, blocks, 4)
	shown := map[string]bool{}
	for steps := 0; position.Pinned; steps++ {
		if page := stripStyles(position.Draw(darkTheme(t), blocks, 4, "")); steps > 30 || !strings.Contains(page, "▌") {
			t.Fatalf("after %d steps, at %+v:\n%s", steps, position, page)
		}
		for _, line := range position.Window(blocks, 4) {
			shown[line] = true
		}
		position = position.Move(Down, blocks, 4)
	}
	if len(shown) != 19 {
		t.Errorf("visited lines = %v, expected all 19", shown)
	}
}
