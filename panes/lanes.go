package panes

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/status"
	"github.com/nightlane/nightlane/runner/text"
	"github.com/nightlane/nightlane/themes"
)

// Lanes is the table of lanes.
type Lanes struct {
	Rows     []LaneRow
	Selected int
	Now      time.Time
	// Conflicts maps a lane's ID to the conflicts that landing it would cause.
	Conflicts map[string][]status.PredictedConflict
	// Headings shows the column headings. Without them, cells include their units.
	Headings bool
}

// Draw returns the page of rows that contains the selection.
func (p Lanes) Draw(t *themes.Theme, size Size) []string {
	byRow := func(toCell func(*themes.Theme, *LaneRow) cell) func(int) cell {
		return func(i int) cell { return toCell(t, &p.Rows[i]) }
	}
	nameCell := func(i int) cell {
		lane := &p.Rows[i]
		name := sanitizeLine(joinNonEmpty("/", lane.Repository, lane.ID))
		return newCell(truncate(name, max(size.Width/4, 14)+len(lane.Repository)), t.Strong)
	}
	columns := []column{
		{heading: "LANE", cell: nameCell},
		{heading: "STATE", cell: byRow(stateCell)},
		{heading: "ITER", minPaneWidth: 30, cell: byRow(iterationCountCell)},
		{heading: "COMMITS", minPaneWidth: minWidthForCommits, cell: byRow(p.commitCountCell)},
		{heading: "GATES", minPaneWidth: 44, cell: byRow(gateStatusCell)},
		{heading: "COST", minPaneWidth: 54, cell: byRow(costCell)},
		{heading: "TIME", minPaneWidth: 104, cell: byRow(p.durationCell)},
		{heading: "AGENT", minPaneWidth: 150, cell: byRow(agentCell)},
		{heading: "RECENT", minPaneWidth: minWidthForMarkers, cell: byRow(recentMarkersCell)},
		{heading: "DETAIL", width: fillWidth, cell: byRow(p.detailCell)},
	}
	return table{columns: columns, rowCount: len(p.Rows), selected: p.Selected, showHeadings: p.Headings}.draw(t, size)
}

// The narrowest panes that show the commit count and the markers of the recent iterations.
const (
	minWidthForCommits = 62
	minWidthForMarkers = 96
)

// FormatLegend returns text for the status of the pane's frame. If Draw shows iteration markers at size,
// it explains those that occur in Rows. Otherwise it names the columns, unless they have headings.
func (p Lanes) FormatLegend(size Size) string {
	switch {
	case size.Width >= minWidthForMarkers:
		return p.formatMarkerLegend()
	case size.Width >= minWidthForCommits && !p.Headings:
		return "state, iterations, commits, gates, cost"
	}
	return ""
}

func (p Lanes) formatMarkerLegend() string {
	used := map[marker]bool{}
	for i := range p.Rows {
		for _, m := range listRecentMarkers(&p.Rows[i]) {
			used[m] = true
		}
	}
	var entries []string
	for _, entry := range markerLegend {
		if used[entry.marker] {
			entries = append(entries, string(entry.marker)+" "+entry.label)
		}
	}
	return strings.Join(entries, ", ")
}

func (p Lanes) commitCountCell(t *themes.Theme, lane *LaneRow) cell {
	count := 0
	for i := range lane.Iterations {
		if lane.Iterations[i].IsOnBranch() {
			count++
		}
	}
	if p.Headings {
		return newCell(strconv.Itoa(count), t.Text)
	}
	return newCell(text.Pluralize(count, "commit"), t.Text)
}

func (p Lanes) durationCell(t *themes.Theme, lane *LaneRow) cell {
	return newCell(text.FormatDuration(lane.ActiveDurationAt(p.Now)), t.Muted)
}

func agentCell(t *themes.Theme, lane *LaneRow) cell {
	return newCell(sanitizeLine(lane.Settings.Agent), t.Muted)
}

// detailCell shows a pending command. Without one, it shows the landing status or a predicted conflict, then the activity.
func (p Lanes) detailCell(t *themes.Theme, lane *LaneRow) cell {
	if lane.Pending != "" {
		return newCell(lane.Pending+"…", t.Warning)
	}
	prefix := landingStatusCell(t, lane)
	if conflicts := p.Conflicts[lane.ID]; prefix == nil && len(conflicts) > 0 {
		prefix = newCell(sanitizeLine(conflicts[0].String()), t.Warning)
		if len(conflicts) > 1 {
			prefix = append(prefix, newSpan(fmt.Sprintf(" (and %d more)", len(conflicts)-1), t.Warning))
		}
	}
	if prefix != nil {
		prefix = append(prefix, newSpan(" · ", t.Muted))
	}
	return append(prefix, p.activityCell(t, lane)...)
}

// idleWarningThreshold is the time without agent output after which a row shows that time.
const idleWarningThreshold = 30 * time.Second

func (p Lanes) activityCell(t *themes.Theme, lane *LaneRow) cell {
	detail := sanitizeLine(lane.describeState())
	switch {
	case lane.State == ledger.StateFailed || lane.State == ledger.StateCrashed:
		return newCell(detail, t.Error)
	case lane.State == ledger.StateAsking:
		return newCell(detail, t.Warning)
	case lane.State != ledger.StateRunning:
		return newCell(detail, t.Muted)
	case detail != "":
		return newCell(detail, t.Text)
	}
	c := newCell(cmp.Or(sanitizeLine(lane.Activity), "the agent is starting"), t.Text)
	// A paused agent has no output either, so the idle time starts no earlier than the lane's latest event.
	if idle := min(p.Now.Sub(lane.LastOutputAt), p.Now.Sub(lane.UpdatedAt)); idle >= idleWarningThreshold {
		c = slices.Insert(c, 0, newSpan("no output for "+text.FormatDuration(idle)+" · ", t.Warning))
	}
	return c
}
