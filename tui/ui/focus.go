package ui

import (
	"slices"

	"github.com/nightlane/nightlane/keymap"
	"github.com/nightlane/nightlane/panes"
)

// Slot identifies a pane of the full layout. Tabs with the same slot share that pane.
type Slot int

// The slots.
const (
	SlotTop Slot = iota
	SlotMain
	SlotSide
	// SlotInbox is above SlotSide, and only as tall as its content.
	SlotInbox
	// SlotWide replaces SlotMain, SlotSide and SlotInbox while one of its tabs is in use.
	SlotWide
	// SlotReview contains the tabs of the review screen, which has a separate layout.
	SlotReview
)

// MinStackedHeight is the smallest body height at which two panes are shown, one above the other.
const MinStackedHeight = 10

// Tab is a [Content] with its key scope and its position in the layout.
type Tab struct {
	Content Content
	Scope   keymap.Scope
	// ShowAction is the action that focuses the tab.
	ShowAction keymap.Action
	Slot       Slot
}

// Pane is a frame on the screen, and the tabs in it.
type Pane struct {
	Tabs   []*Tab
	Active *Tab
	Size   panes.Size
	// X and Y are the top left corner, relative to the body of the screen.
	X, Y int
}

// At returns p with its top left corner at x, y.
func (p Pane) At(x, y int) Pane {
	p.X, p.Y = x, y
	return p
}

// Focus tracks which tab has the keyboard focus, and the order in which the others last had it.
type Focus struct {
	// Zoomed is true if the focused tab fills the screen.
	Zoomed bool
	tabs   []*Tab
	// history lists tabs by most recent focus. It contains a review tab only after that tab was focused.
	history []*Tab
}

// SetTabs sets the tabs of the main screen in cycling order, and focuses the first.
func (f *Focus) SetTabs(tabs ...*Tab) {
	f.tabs = tabs
	f.history = slices.Clone(tabs)
}

// Tabs returns the tabs of the main screen in cycling order.
func (f *Focus) Tabs() []*Tab { return f.tabs }

// Current returns the focused tab.
func (f *Focus) Current() *Tab { return f.history[0] }

// Scope returns the key scope of the focused tab.
func (f *Focus) Scope() keymap.Scope { return f.Current().Scope }

// Set focuses tab.
func (f *Focus) Set(tab *Tab) {
	others := slices.DeleteFunc(f.history, func(other *Tab) bool { return other == tab })
	f.history = slices.Insert(others, 0, tab)
}

// SetScope focuses the tab of the main screen that has scope.
func (f *Focus) SetScope(scope keymap.Scope) {
	f.Set(f.FindMostRecent(func(tab *Tab) bool { return tab.Scope == scope }))
}

// FindMostRecent returns the most recently focused tab that satisfies match, or nil.
func (f *Focus) FindMostRecent(match func(*Tab) bool) *Tab {
	if i := slices.IndexFunc(f.history, match); i >= 0 {
		return f.history[i]
	}
	return nil
}

// Cycle moves the focus by step positions within tabs, and wraps at both ends.
func (f *Focus) Cycle(tabs []*Tab, step int) {
	index := slices.Index(tabs, f.Current())
	f.Set(tabs[(index+step+len(tabs))%len(tabs)])
}

// LowerTab returns the most recently focused tab below the lane list.
func (f *Focus) LowerTab() *Tab {
	return f.FindMostRecent(func(tab *Tab) bool { return tab.Slot != SlotTop && tab.Slot != SlotReview })
}

// ToggleWideTab focuses the [SlotWide] tab that has scope, or hides that slot if it already shows the tab.
func (f *Focus) ToggleWideTab(scope keymap.Scope) {
	if f.LowerTab().Scope == scope {
		f.HideWideSlot()
	} else {
		f.SetScope(scope)
	}
}

// HideWideSlot moves the [SlotWide] tabs to the end of the focus history, which restores the panes that they replaced.
func (f *Focus) HideWideSlot() {
	var narrow, wide []*Tab
	for _, tab := range f.history {
		if tab.Slot == SlotWide {
			wide = append(wide, tab)
		} else {
			narrow = append(narrow, tab)
		}
	}
	f.history = slices.Concat(narrow, wide)
}
