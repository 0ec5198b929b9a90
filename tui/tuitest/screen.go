// Package tuitest runs a program in a PTY that is connected to a terminal
// emulator, so that a test can send keys and read the rendered screen.
package tuitest

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"

	"github.com/nightlane/nightlane/runner/lanetest"
)

// Keys for [Screen.Type], as a terminal sends them.
const (
	Enter = "\r"
	Tab   = "\t"
	Up    = "\x1b[A"
	Down  = "\x1b[B"
	Left  = "\x1b[D"
	CtrlC = "\x03"
	// Esc uses the CSI u encoding, which cannot be parsed as the prefix of the next key.
	Esc = "\x1b[27u"
)

// waitTimeout limits every wait. Only a failing test reaches it.
const waitTimeout = time.Minute

// Screen is a running program and its terminal.
type Screen struct {
	t      lanetest.T
	cmd    *exec.Cmd
	pty    *os.File
	exited chan struct{}

	mu        sync.Mutex
	terminal  *vt.Emulator
	output    strings.Builder
	bellCount atomic.Int32
	// lastOutputAt is the time of the latest output. outputWritten wakes [Screen.TimeUntil] after each write.
	lastOutputAt  time.Time
	outputWritten chan struct{}
}

// Start runs cmd on a terminal of width by height cells. The test's cleanup terminates cmd.
func Start(t lanetest.T, cmd *exec.Cmd, width, height int) *Screen {
	t.Helper()
	cmd.Env = append(cmd.Environ(), "TERM=xterm-256color", "COLORTERM=truecolor")
	tty, err := pty.StartWithSize(cmd, newWinsize(width, height))
	if err != nil {
		t.Fatal(err)
	}
	s := &Screen{
		t:             t,
		cmd:           cmd,
		pty:           tty,
		exited:        make(chan struct{}),
		outputWritten: make(chan struct{}, 1),
		terminal:      vt.NewEmulator(width, height),
	}
	s.terminal.SetCallbacks(vt.Callbacks{Bell: func() { s.bellCount.Add(1) }})
	go func() {
		_, _ = io.Copy(tty, s.terminal)
		// The emulator blocks until its responses are read, even after the program has exited.
		_, _ = io.Copy(io.Discard, s.terminal)
	}()
	go func() {
		_, _ = io.Copy(outputWriter{Screen: s}, tty)
		_ = cmd.Wait()
		close(s.exited)
	}()
	t.Cleanup(s.close)
	return s
}

func newWinsize(width, height int) *pty.Winsize {
	return &pty.Winsize{Cols: uint16(width), Rows: uint16(height)}
}

// outputWriter copies the program's output to the emulator.
type outputWriter struct{ *Screen }

func (w outputWriter) Write(p []byte) (int, error) {
	now := time.Now()
	w.mu.Lock()
	defer w.mu.Unlock()
	w.lastOutputAt = now
	select {
	case w.outputWritten <- struct{}{}:
	default:
	}
	w.output.Write(p)
	return w.terminal.Write(p)
}

func (s *Screen) close() {
	_ = s.cmd.Process.Signal(syscall.SIGTERM)
	select {
	case <-s.exited:
	case <-time.After(waitTimeout):
		_ = s.cmd.Process.Kill()
		s.t.Error("the program did not exit after SIGTERM")
	}
	s.pty.Close()
	// Closing the emulator itself would race with the goroutine that reads its responses.
	if responses, ok := s.terminal.InputPipe().(io.Closer); ok {
		responses.Close()
	}
}

// Type sends keys or text.
func (s *Screen) Type(keys ...string) {
	s.t.Helper()
	if _, err := s.pty.WriteString(strings.Join(keys, "")); err != nil {
		s.t.Fatal(err)
	}
}

// Paste sends text as a bracketed paste. It writes through [Screen.Type], so later keys cannot interleave with it.
func (s *Screen) Paste(text string) {
	s.t.Helper()
	s.WaitForOutput(ansi.SetModeBracketedPaste)
	s.Type(ansi.BracketedPasteStart, text, ansi.BracketedPasteEnd)
}

// Resize changes the size of the terminal.
func (s *Screen) Resize(width, height int) {
	s.t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.terminal.Resize(width, height)
	if err := pty.Setsize(s.pty, newWinsize(width, height)); err != nil {
		s.t.Fatal(err)
	}
}

// Signal sends signal to the program.
func (s *Screen) Signal(signal syscall.Signal) {
	s.t.Helper()
	if err := s.cmd.Process.Signal(signal); err != nil {
		s.t.Fatal(err)
	}
}

// Text returns the screen's content without styles.
func (s *Screen) Text() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.terminal.String()
}

// IsRestored reports whether the terminal is on its normal screen, with its cursor shown.
func (s *Screen) IsRestored() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return !s.terminal.IsAltScreen() && !s.terminal.CursorHidden()
}

// WaitForMatch waits until the screen matches each regular expression, in order.
func (s *Screen) WaitForMatch(patterns ...string) {
	s.t.Helper()
	for _, pattern := range patterns {
		s.WaitUntil(fmt.Sprintf("%q to appear", pattern), regexp.MustCompile(pattern).MatchString)
	}
}

// WaitForNoMatch waits until the screen does not match a regular expression.
func (s *Screen) WaitForNoMatch(pattern string) {
	s.t.Helper()
	compiled := regexp.MustCompile(pattern)
	s.WaitUntil(fmt.Sprintf("%q to disappear", pattern), func(text string) bool { return !compiled.MatchString(text) })
}

// WaitForExit waits for the program to exit, and returns its exit code.
func (s *Screen) WaitForExit() int {
	s.t.Helper()
	s.WaitUntil("the program to exit", func(string) bool { return s.hasExited() })
	return s.cmd.ProcessState.ExitCode()
}

func (s *Screen) hasExited() bool {
	select {
	case <-s.exited:
		return true
	default:
		return false
	}
}

// WaitUntil waits until condition is true for the screen's text. description names the condition in the failure message.
func (s *Screen) WaitUntil(description string, condition func(text string) bool) {
	s.t.Helper()
	for deadline := time.Now().Add(waitTimeout); ; time.Sleep(10 * time.Millisecond) {
		isLastAttempt := s.hasExited() || time.Now().After(deadline)
		if condition(s.Text()) {
			return
		}
		if isLastAttempt {
			s.failWait(description, s.Text())
		}
	}
}

func (s *Screen) failWait(description, screenText string) {
	s.t.Helper()
	s.t.Fatalf("wait for %s: condition not met (program exited: %t); screen:\n%s", description, s.hasExited(), screenText)
}
