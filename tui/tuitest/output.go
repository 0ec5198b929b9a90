package tuitest

import (
	"fmt"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"
)

// Output returns every byte that the program has written.
func (s *Screen) Output() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.output.String()
}

// WaitForOutput waits until the program has written expected.
func (s *Screen) WaitForOutput(expected string) {
	s.t.Helper()
	s.WaitUntil(fmt.Sprintf("%q to be written", expected), func(string) bool { return strings.Contains(s.Output(), expected) })
}

// TimeUntil is [Screen.WaitUntil] for measurements. It evaluates condition after every write,
// and returns the arrival time of the output that satisfied it.
func (s *Screen) TimeUntil(description string, condition func(text string) bool) time.Time {
	s.t.Helper()
	for timeout := time.After(waitTimeout); ; {
		s.mu.Lock()
		text, lastOutputAt := s.terminal.String(), s.lastOutputAt
		s.mu.Unlock()
		if condition(text) {
			return lastOutputAt
		}
		select {
		case <-s.outputWritten:
		case <-timeout:
			s.failWait(description, text)
		}
	}
}

// Cursor returns the position of the terminal's cursor, and whether it is visible.
func (s *Screen) Cursor() (x, y int, visible bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	position := s.terminal.CursorPosition()
	return position.X, position.Y, !s.terminal.CursorHidden()
}

// BellCount returns the number of times that the program rang the bell.
func (s *Screen) BellCount() int { return int(s.bellCount.Load()) }

// Click waits until text appears, and clicks its first cell.
func (s *Screen) Click(text string) {
	s.t.Helper()
	x, y := s.waitForPosition(text)
	s.Type(ansi.MouseSgr(0, x, y, false), ansi.MouseSgr(0, x, y, true))
}

// WheelUp waits until text appears, and scrolls the mouse wheel up one step over it.
func (s *Screen) WheelUp(text string) {
	s.t.Helper()
	x, y := s.waitForPosition(text)
	s.Type(ansi.MouseSgr(64, x, y, false))
}

func (s *Screen) waitForPosition(text string) (x, y int) {
	s.t.Helper()
	s.WaitUntil(fmt.Sprintf("%q to appear", text), func(screen string) bool {
		before, _, found := strings.Cut(screen, text)
		x = ansi.StringWidth(before[strings.LastIndex(before, "\n")+1:])
		y = strings.Count(before, "\n")
		return found
	})
	return x, y
}
