// Package tui is the workstation: one Bubble Tea model over a [runner.Runner].
//
// This package contains the layout, the key dispatch and the modal stack. Each subpackage
// implements one feature against the contracts of package ui, and declares the interfaces
// that it needs from the root model and from the runner.
//
// Update does no I/O. Every read or action runs as a command, which returns an
// [async.Msg] that changes the model on the update loop.
//
//   - To add an action, add a binding in package keymap, and a handler to the Handlers method of its feature.
//   - To add a tab, implement [ui.Content] and list it in [newModel].
//   - To add a modal, implement [ui.Modal] and give it a [keymap.ModalScope].
//   - To add a form, build it in package forms and open it with [ui.FormOpener].
package tui

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/nightlane/nightlane/runner"
	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/text"
)

const (
	// frameRate is Bubble Tea's maximum. A change is not displayed before the next frame.
	frameRate = 120
	// gcPercent is below the default because most of the heap is lane records, which stay live.
	// The default would let garbage grow to the size of those records.
	gcPercent = 50
)

// Options configure [Run].
type Options struct {
	// Select is the ID of the initially selected lane. The default is the first active lane, or else the newest.
	Select string
	// Wizard opens the form for a new lane at startup. Cancelling that form quits.
	Wizard bool
	// Flags are the initial values of the form for a new lane.
	Flags []config.Override
	// At and After queue the lane of the startup form, as in [runner.StartRequest].
	At, After string
	// Banner is a short label that is always in the header.
	Banner string
	// QuitHelp replaces the help text of the quit key, for a caller that does not leave the lanes running.
	QuitHelp string
	// Appearance, if non-nil and valid, replaces the runner's config as the source of the theme, keys and terminal settings.
	Appearance *config.Config
}

// Run shows the workstation until the user quits or ctx is done. Lanes keep running afterwards.
// An invalid theme or key returns a [runner.UsageError] before the screen is changed.
func Run(ctx context.Context, r *runner.Runner, options Options) error {
	cfg, err := r.LoadConfig()
	if err != nil {
		return err
	}
	prefs, err := loadPreferences(cfg)
	if options.Appearance != nil {
		if override, overrideErr := loadPreferences(*options.Appearance); overrideErr == nil {
			prefs, err = override, nil
		}
	}
	if err != nil {
		return err
	}
	previousGCPercent := debug.SetGCPercent(gcPercent)
	defer debug.SetGCPercent(previousGCPercent)
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	m := newModel(ctx, r, options, prefs, cfg.Budget)

	// Xterm, tmux and most other terminals keep a stack of window titles.
	const pushTitle, popTitle = 22, 23
	fmt.Print(ansi.WindowOp(pushTitle, 0))
	defer fmt.Print(ansi.WindowOp(popTitle, 0))
	_, err = tea.NewProgram(m, tea.WithContext(ctx), tea.WithFPS(frameRate), tea.WithFilter(newWindowSizeFilter())).Run()
	interrupted := isInterrupted(ctx, err)
	cancel()
	m.lander.Close()
	m.inbox.Close()
	if request, ok := m.wizard.UnstartedRequest(); ok {
		fmt.Fprintln(os.Stderr, "No lane was started. To start it:\n  "+text.Clean(request.CommandLine()))
	}
	if err == nil || interrupted {
		return nil
	}
	return fmt.Errorf("run the workstation: %w", err)
}

// isInterrupted reports whether a program that returned err was ended by a signal or by ctx.
func isInterrupted(ctx context.Context, err error) bool {
	return ctx.Err() != nil || errors.Is(err, tea.ErrInterrupted)
}

// newWindowSizeFilter returns a message filter that answers a form's request for the window size with the
// last reported size. Bubble Tea would measure the window on a new goroutine, which races with a real resize.
func newWindowSizeFilter() func(tea.Model, tea.Msg) tea.Msg {
	var lastSize tea.Msg
	return func(_ tea.Model, msg tea.Msg) tea.Msg {
		if _, ok := msg.(tea.WindowSizeMsg); ok {
			lastSize = msg
		} else if msg == tea.RequestWindowSize() {
			return lastSize
		}
		return msg
	}
}
