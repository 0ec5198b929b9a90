package review

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/nightlane/nightlane/panes"
	"github.com/nightlane/nightlane/tui/ui"
)

const maxDetailWidth = 64

// Layout divides body into the review's panes. If compact is true, the detail and the diff share one pane.
func (s *Screen) Layout(body panes.Size, compact bool) []ui.Pane {
	if s.Focus.Zoomed || body.Height < ui.MinStackedHeight {
		return []ui.Pane{newSingleTabPane(s.Focus.Current(), body)}
	}
	const borderAndHeadingLines = 3
	rows, _ := s.selection.listRows(s.Lanes.Selected())
	listHeight := min(max(len(rows), 1)+borderAndHeadingLines, body.Height*2/5+1)
	list := newSingleTabPane(s.listTab, panes.Size{Width: body.Width, Height: listHeight})
	lowerSize := panes.Size{Width: body.Width, Height: body.Height - listHeight}
	if compact || s.showsRace() {
		tabs := s.Tabs()[1:]
		recent := s.Focus.FindMostRecent(func(tab *ui.Tab) bool { return slices.Contains(tabs, tab) })
		return []ui.Pane{list, {Tabs: tabs, Active: cmp.Or(recent, s.changesTab()), Size: lowerSize, Y: listHeight}}
	}
	detailSize := panes.Size{Width: min(body.Width/3, maxDetailWidth), Height: lowerSize.Height}
	diffSize := panes.Size{Width: body.Width - detailSize.Width, Height: lowerSize.Height}
	return []ui.Pane{
		list,
		newSingleTabPane(s.detailTab, detailSize).At(0, listHeight),
		newSingleTabPane(s.diffTab, diffSize).At(detailSize.Width, listHeight),
	}
}

func newSingleTabPane(tab *ui.Tab, size panes.Size) ui.Pane {
	return ui.Pane{Tabs: []*ui.Tab{tab}, Active: tab, Size: size}
}

// FrameTitle returns the tab titles and the subject for the frame of a pane from [Screen.Layout].
func (s *Screen) FrameTitle(pane ui.Pane) (tabs []panes.Tab, subject string) {
	lane := s.Lanes.Selected()
	names := map[*ui.Tab]string{s.listTab: "Review " + lane.ID, s.detailTab: "Detail", s.diffTab: "Diff", s.raceTab: "Race"}
	for _, tab := range pane.Tabs {
		tabs = append(tabs, panes.Tab{Name: names[tab]})
	}
	if pane.Active == s.listTab || pane.Active == s.raceTab {
		subject = panes.JoinPhrases(string(lane.State), panes.FormatReview(lane), lane.Title)
	} else if n := s.SelectedIteration(); n > 0 {
		subject = fmt.Sprintf("iteration %d", n)
	}
	return tabs, subject
}
