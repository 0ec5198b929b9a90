package tui

import (
	"cmp"
	"fmt"

	tea "charm.land/bubbletea/v2"

	"github.com/nightlane/nightlane/keymap"
	"github.com/nightlane/nightlane/panes"
	"github.com/nightlane/nightlane/tui/lanelist"
	"github.com/nightlane/nightlane/tui/ui"
)

// dispatcher maps keys to handlers while no modal is open, and builds the footer hints from the same bindings.
type dispatcher struct {
	keys keymap.Map
	// handlers has an entry for the action of every pane binding.
	handlers ui.Handlers
	notifier ui.Notifier
	lanes    *lanelist.List
	focus    *ui.Focus
	// quitHelp is [Options.QuitHelp].
	quitHelp string
}

func (d *dispatcher) handleKey(key string) tea.Cmd {
	if key == keymap.Interrupt {
		return d.RunAction(keymap.Quit)
	}
	binding, isBound := d.keys.Lookup(key, d.focus.Scope())
	if !isBound {
		return d.notifier.ShowNotice(panes.NoticeWarning, fmt.Sprintf("%s is not bound; %s lists the keys", key, d.keys.Key(keymap.Help)))
	}
	return d.runBinding(binding)
}

// RunAction runs the handler of action without checking whether it is enabled.
func (d *dispatcher) RunAction(action keymap.Action) tea.Cmd { return d.handlers[action].Run() }

// runBinding runs the action of binding, or shows why it is disabled.
func (d *dispatcher) runBinding(binding keymap.Binding) tea.Cmd {
	if reason := d.checkBinding(binding); reason != "" {
		return d.notifier.ShowNotice(panes.NoticeWarning, reason)
	}
	return d.RunAction(binding.Action)
}

// checkBinding returns why binding is disabled, or "" if it is enabled.
func (d *dispatcher) checkBinding(binding keymap.Binding) string {
	handler := d.handlers[binding.Action]
	switch {
	case !handler.LaneOptional && d.lanes.Selected() == nil:
		return "There is no lane yet; start one with " + cmp.Or(d.keys.Key(keymap.NewLane), "nightlane run")
	case !binding.AppliesTo(d.focus.Scope()):
		return fmt.Sprintf("%s works in the %s pane", d.keys.Key(binding.Action), binding.Scope)
	case handler.DisabledReason != nil:
		return handler.DisabledReason()
	}
	return ""
}

func (d *dispatcher) describeBinding(binding keymap.Binding) string {
	if binding.Action == keymap.Quit {
		return cmp.Or(d.quitHelp, binding.Help)
	}
	return binding.Help
}

// findBindingByHintKey returns the binding that the footer shows with displayKey.
func (d *dispatcher) findBindingByHintKey(displayKey string) (keymap.Binding, bool) {
	for _, binding := range d.keys.Bindings() {
		if d.keys.IsReachable(binding, d.focus.Scope()) && d.keys.Key(binding.Action) == displayKey {
			return binding, true
		}
	}
	return keymap.Binding{}, false
}

// buildHints returns the footer hints of the focused pane. Its own keys are first, so that a narrow footer keeps them.
func (d *dispatcher) buildHints(compact bool) (hints, pinned []panes.Hint) {
	var global []panes.Hint
	scope := d.focus.Scope()
	for _, binding := range d.keys.Bindings() {
		if binding.Label == "" || !d.keys.IsReachable(binding, scope) {
			continue
		}
		hint := panes.Hint{Key: d.keys.Key(binding.Action), Label: binding.Label, Disabled: d.checkBinding(binding) != ""}
		if label := d.handlers[binding.Action].Label; label != nil && !hint.Disabled {
			hint.Label = label()
		}
		switch {
		case binding.Action == keymap.Allow && hint.Disabled:
			// Most sessions have no denial, and the footer is short of space.
		case binding.Essential || binding.Action == keymap.Palette && !compact:
			pinned = append(pinned, hint)
		case binding.Scope != keymap.ScopeGlobal:
			hints = append(hints, hint)
		case scope == keymap.ScopeReview && isHiddenInReview(binding.Action):
		case d.lanes.Selected() != nil || !hint.Disabled:
			global = append(global, hint)
		}
	}
	return append(hints, global...), pinned
}

// isHiddenInReview reports whether the review's footer omits action, to leave space for the keys that land commits.
func isHiddenInReview(action keymap.Action) bool {
	switch action {
	case keymap.NewLane, keymap.Answer, keymap.Allow, keymap.Pause, keymap.Steer, keymap.ShowReview, keymap.Stop, keymap.Kill:
		return true
	default:
		return false
	}
}
