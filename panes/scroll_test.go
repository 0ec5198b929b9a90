package panes

import (
	"fmt"
	"testing"
)

func TestScroll_PinsAndUnpins(t *testing.T) {
	drawCount := 0
	blocks := Blocks{Count: 100_000, Draw: func(i int) []string {
		drawCount++
		return []string{fmt.Sprint(i, "a"), fmt.Sprint(i, "b")}
	}}
	var position Scroll
	for _, step := range []struct {
		motion Motion
		first  string
		pinned bool
	}{{Up, "99998a", true}, {PageUp, "99997a", true}, {PageDown, "99998a", true}, {Down, "99998b", false}, {Top, "0a", true}, {Up, "0a", true}, {Bottom, "99998b", false}} {
		position = position.Move(step.motion, blocks, 3)
		if lines := position.Window(blocks, 3); len(lines) != 3 || lines[0] != step.first || position.Pinned != step.pinned {
			t.Fatalf("%+v shows %q, pinned: %t", step, lines, position.Pinned)
		}
	}
	if drawCount > 100 {
		t.Errorf("%d blocks were drawn for a window of 3 lines", drawCount)
	}
}
