package panes

import (
	"time"

	"github.com/nightlane/nightlane/runner/text"
	"github.com/nightlane/nightlane/themes"
)

// RaceColumn is one lane of a race, with the diff of all its commits.
type RaceColumn struct {
	Lane     *LaneRow
	View     DiffView
	Selected bool
}

// Race compares lanes with the same goal side by side.
type Race struct {
	Columns []RaceColumn
	Now     time.Time
}

const (
	minRaceColumnWidth = 34
	// raceStatsHeight is the number of lines above each diff.
	raceStatsHeight = 5
	raceSeparator   = " │ "
)

// RaceLayout returns how many of laneCount lanes fit in size, and the size of each lane's diff.
func RaceLayout(laneCount int, size Size) (columnCount int, diffSize Size) {
	gap := stringWidth(raceSeparator)
	columnCount = max(min(laneCount, (size.Width+gap)/(minRaceColumnWidth+gap)), 1)
	return columnCount, Size{Width: (size.Width+gap)/columnCount - gap, Height: max(size.Height-raceStatsHeight, 0)}
}

// Draw returns a column for each lane, with its statistics above its diff.
func (p Race) Draw(t *themes.Theme, size Size) []string {
	_, diffSize := RaceLayout(len(p.Columns), size)
	columns := make([][]string, len(p.Columns))
	for x, column := range p.Columns {
		columns[x] = append(column.drawStats(t, diffSize.Width, p.Now), column.View.Draw(t, diffSize)...)
	}
	return joinColumns(columns, diffSize.Width, t.Faint.Render(raceSeparator))
}

// drawStats returns raceStatsHeight lines.
func (c RaceColumn) drawStats(t *themes.Theme, width int, now time.Time) []string {
	lane := c.Lane
	nameStyle := t.Strong
	if c.Selected {
		nameStyle = t.Title.Underline(true)
	}
	var added, removed int
	for _, file := range c.View.Files {
		added += file.Added
		removed += file.Removed
	}
	diffStat := diffStatCell(t, added, removed).String()
	if c.View.Truncated {
		diffStat = t.Muted.Render("at least ") + diffStat
	}
	dot := t.Muted.Render(" · ")
	return []string{
		justify(nameStyle.Render(sanitizeLine(lane.ID)), sanitizeLine(lane.Settings.Agent), width),
		joinNonEmpty(dot, stateCell(t, lane).String(), "gates "+gateStatusCell(t, lane).String(), landingStatusCell(t, lane).String()),
		joinNonEmpty(dot, text.Pluralize(len(lane.Commits()), "commit"), text.Pluralize(len(c.View.Files), "file"), diffStat),
		joinNonEmpty(dot, costCell(t, lane).String(), formatTokens(lane.Usage), text.FormatDuration(lane.ActiveDurationAt(now))),
		t.Muted.Render(JoinPhrases(text.Pluralize(lane.CountedIterations(), "iteration"), sanitizeLine(lane.describeState()))),
	}
}
