package review

import (
	"cmp"
	"fmt"
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/nightlane/nightlane/keymap"
	"github.com/nightlane/nightlane/panes"
	"github.com/nightlane/nightlane/tui/async"
	"github.com/nightlane/nightlane/tui/ui"
)

const noRowsMessage = "This lane has no commit and no shelved attempt"

// Handlers returns the handlers of the review's actions.
func (s *Screen) Handlers() ui.Handlers {
	toggleAllPicks := func() { s.selection.toggleAllPicks(s.Lanes.Selected()) }
	togglePick := func() { s.selection.togglePick(s.Lanes.Selected().ID, s.SelectedIteration()) }
	return ui.Handlers{
		keymap.ShowReview:   {Run: async.Apply(s.toggleOpen)},
		keymap.Pick:         {Run: async.Apply(togglePick), DisabledReason: s.checkPick, Label: s.pickLabel},
		keymap.PickAll:      {Run: async.Apply(toggleAllPicks), DisabledReason: s.checkHasRows},
		keymap.ShowDiff:     {Run: async.Apply(s.toggleDiffZoom), DisabledReason: s.checkHasRows, Label: s.diffLabel},
		keymap.Transcript:   {Run: s.toggleTranscript, DisabledReason: s.checkTranscript},
		keymap.NextFile:     {Run: func() tea.Cmd { return s.stepFile(1) }, DisabledReason: s.checkHasRows},
		keymap.PreviousFile: {Run: func() tea.Cmd { return s.stepFile(-1) }, DisabledReason: s.checkHasRows},
		keymap.SideBySide:   {Run: async.Apply(s.diff.toggleSplit), DisabledReason: s.checkHasRows},
		keymap.Compare:      {Run: async.Apply(func() { s.comparing = !s.comparing }), DisabledReason: s.checkRace},
	}
}

func (s *Screen) checkHasRows() string {
	if s.SelectedIteration() == 0 {
		return noRowsMessage
	}
	return ""
}

func (s *Screen) checkRace() string {
	if !s.isRace() {
		return "This lane is not in a race; start one with nightlane run --agent A --agent B"
	}
	return ""
}

func (s *Screen) checkTranscript() string {
	switch {
	case s.IsOpen():
		return s.checkHasRows()
	case s.returnTab == nil:
		return "Open the review first, with " + cmp.Or(s.Keys.Key(keymap.ShowReview), "its command")
	}
	return ""
}

func (s *Screen) checkPick() string {
	if n := s.SelectedIteration(); s.Lanes.Selected().HasLanded(n) {
		return fmt.Sprintf("Iteration %d has already landed", n)
	}
	return s.checkHasRows()
}

func (s *Screen) pickLabel() string {
	if slices.Contains(s.selection.picks[s.Lanes.Selected().ID], s.SelectedIteration()) {
		return "unpick"
	}
	return "pick"
}

func (s *Screen) toggleOpen() {
	if s.IsOpen() {
		s.close()
	} else {
		s.Open()
	}
}

func (s *Screen) isDiffZoomed() bool { return s.Focus.Zoomed && s.Focus.Current() != s.listTab }

func (s *Screen) diffLabel() string {
	if s.isDiffZoomed() {
		return "list"
	}
	return "diff"
}

// toggleDiffZoom shows the diff on the whole screen, or returns to the list.
func (s *Screen) toggleDiffZoom() {
	if s.isDiffZoomed() {
		s.focusList()
		return
	}
	s.Focus.Zoomed = true
	s.Focus.Set(s.changesTab())
}

func (s *Screen) stepFile(step int) tea.Cmd {
	stepFile := s.diff.reader.StepFile
	if s.showsRace() {
		stepFile = s.race.stepFile
	}
	if !stepFile(step) {
		return s.Host.ShowNotice(panes.NoticeWarning, "There are no more files in that direction")
	}
	return nil
}

// toggleTranscript shows the stream at the selected iteration, or returns from the stream to the review.
func (s *Screen) toggleTranscript() tea.Cmd {
	if !s.IsOpen() {
		s.returnFromTranscript()
		return nil
	}
	s.returnTab = s.Focus.Current()
	s.returnZoomed = s.Focus.Zoomed
	s.ShowTranscript(s.SelectedIteration())
	message := panes.JoinPhrases("The iteration's transcript", s.Keys.Hint(keymap.Transcript, "returns to the review"))
	return s.Host.ShowNotice(panes.NoticeSuccess, message)
}

func (s *Screen) returnFromTranscript() {
	s.Focus.Set(s.returnTab)
	s.Focus.Zoomed = s.returnZoomed
	s.returnTab = nil
}

// GoBack moves one level up: from a transcript to the review, from the diff to the list, or from
// the list to the lanes. It returns false if none of these applies.
func (s *Screen) GoBack() bool {
	switch {
	case !s.IsOpen() && (s.returnTab == nil || s.Focus.Scope() == keymap.ScopeLanes):
		return false
	case !s.IsOpen():
		s.returnFromTranscript()
	case s.Focus.Zoomed || s.Focus.Current() != s.listTab:
		s.focusList()
	default:
		s.close()
	}
	return true
}
