package panes

import (
	"slices"
	"strings"
	"time"

	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/themes"
)

// maxTimelineSpan limits the time axis, so that lanes of earlier days do not compress the recent ones.
const maxTimelineSpan = 24 * time.Hour

// Timeline shows each lane's iterations over time, above a chart of the cumulative cost.
type Timeline struct {
	Rows     []LaneRow
	Selected int
	Now      time.Time
}

// timeAxis maps times to columns.
type timeAxis struct {
	start, end time.Time
	width      int
}

func (a timeAxis) columnAt(at time.Time) int {
	fraction := float64(at.Sub(a.start)) / float64(a.end.Sub(a.start))
	return max(min(int(fraction*float64(a.width)), a.width-1), 0)
}

// drawLabels labels the axis at the smallest round interval at which the labels do not overlap.
func (a timeAxis) drawLabels() string {
	const minLabelSpacing = 11
	minInterval := a.end.Sub(a.start) * minLabelSpacing / time.Duration(a.width)
	interval := 6 * time.Hour
	for _, seconds := range []time.Duration{1, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 7200, 10800} {
		if seconds*time.Second >= minInterval {
			interval = seconds * time.Second
			break
		}
	}
	layout := "15:04"
	if interval < time.Minute {
		layout = time.TimeOnly
	}
	var line string
	for at := a.start.Truncate(interval).Add(interval); at.Before(a.end); at = at.Add(interval) {
		if x := a.columnAt(at); x >= len(line) && x+len(layout) < a.width {
			line += spaces(x-len(line)) + "|" + at.Local().Format(layout)
		}
	}
	return line
}

func (p Timeline) laneEnd(lane *LaneRow) time.Time {
	if lane.State == ledger.StateRunning {
		return p.Now
	}
	return lane.UpdatedAt
}

// buildAxis returns an axis that ends at the latest activity, and covers the lanes that were active within maxTimelineSpan of it.
func (p Timeline) buildAxis(width int) timeAxis {
	axis := timeAxis{width: width}
	for i := range p.Rows {
		if end := p.laneEnd(&p.Rows[i]); end.After(axis.end) {
			axis.end = end
		}
	}
	axis.start = axis.end.Add(-time.Second)
	earliest := axis.end.Add(-maxTimelineSpan)
	for i := range p.Rows {
		if lane := &p.Rows[i]; p.laneEnd(lane).After(earliest) && lane.CreatedAt.Before(axis.start) {
			axis.start = lane.CreatedAt
		}
	}
	if axis.start.Before(earliest) {
		axis.start = earliest
	}
	return axis
}

// Draw returns the page of lanes that contains the selection, a legend, and the cost chart if it fits.
func (p Timeline) Draw(t *themes.Theme, size Size) []string {
	const chartLabel = "Cost"
	costWidth := 9
	nameWidth := len(chartLabel) + gutterWidth
	for i := range p.Rows {
		nameWidth = max(nameWidth, min(stringWidth(p.Rows[i].ID), size.Width/4)+2*gutterWidth)
		costWidth = max(costWidth, costCell(t, &p.Rows[i]).width()+1)
	}
	axis := p.buildAxis(size.Width - nameWidth - costWidth)
	if axis.width < 8 || size.Height < 3 {
		return Placeholder(t, "Too small for the timeline", size)
	}
	alignCost := func(cost string) string { return spaces(costWidth-stringWidth(cost)) + cost }

	pageHeight := max(size.Height-2-min(size.Height/3, 8), 1)
	first := PageStart(p.Selected, len(p.Rows), pageHeight)
	lines := []string{spaces(nameWidth) + t.Muted.Render(axis.drawLabels())}
	for i := first; i < min(first+pageHeight, len(p.Rows)); i++ {
		lane := &p.Rows[i]
		name := drawLaneTitle(t, lane, i == p.Selected)
		if i != p.Selected {
			name = spaces(gutterWidth) + name
		}
		name = fitWidth(name, nameWidth-gutterWidth) + spaces(gutterWidth)
		lines = append(lines, name+p.drawTrack(t, lane, axis)+alignCost(costCell(t, lane).String()))
		if 2*len(p.Rows) <= pageHeight {
			lines = append(lines, "")
		}
	}
	legend := joinWithinWidth(drawMarkerLegend(t), size.Width)
	lines = append(lines, spaces(min(nameWidth, size.Width-stringWidth(legend)))+legend)

	costs := p.sumCumulativeCosts(axis)
	total := costs[axis.width-1]
	chartHeight := min(size.Height-len(lines)-1, 12)
	if total == 0 || chartHeight < 1 {
		return lines
	}
	lines = append(lines, "")
	for y, bars := range drawBarChart(costs, chartHeight) {
		var label, amount string
		if y == 0 {
			label = spaces(gutterWidth) + t.Strong.Render(chartLabel)
			amount = t.Strong.Render(ledger.KnownCost(total).String())
		}
		lines = append(lines, fitWidth(label, nameWidth)+t.Accent.Render(bars)+alignCost(amount))
	}
	return lines
}

// drawTrack draws each iteration as a bar that ends in its marker.
// If several iterations end in one column, one that did not commit takes precedence.
func (p Timeline) drawTrack(t *themes.Theme, lane *LaneRow, axis timeAxis) string {
	byColumn := make([]*ledger.IterationSummary, axis.width)
	assignColumns := func(it *ledger.IterationSummary, endedAt time.Time) {
		if endedAt.Before(axis.start) {
			return
		}
		first, last := axis.columnAt(it.StartedAt), axis.columnAt(endedAt)
		for x := first; x <= last; x++ {
			if byColumn[x] == nil || x == last && byColumn[x].Outcome == ledger.OutcomeCommitted {
				byColumn[x] = it
			}
		}
	}
	for i := range lane.Iterations {
		assignColumns(&lane.Iterations[i], lane.Iterations[i].EndedAt)
	}
	if lane.Current != nil {
		assignColumns(&lane.Current.IterationSummary, p.laneEnd(lane))
	}
	var runs markerRuns
	for x := 0; x < axis.width; {
		start := x
		it := byColumn[start]
		for x < axis.width && byColumn[x] == it {
			x++
		}
		if it == nil {
			runs.add(t, markerIdle, strings.Repeat(string(markerIdle), x-start))
			continue
		}
		m := iterationMarker(it)
		runs.add(t, m, strings.Repeat("━", x-start-1)+string(m))
	}
	return runs.cell.String()
}

// sumCumulativeCosts returns the known cost of all lanes up to each column of axis.
func (p Timeline) sumCumulativeCosts(axis timeAxis) []float64 {
	costs := make([]float64, axis.width)
	for i := range p.Rows {
		for at, usage := range p.Rows[i].CallUsages() {
			if !at.Before(axis.start) {
				costs[axis.columnAt(at)] += usage.Cost.USD
			}
		}
	}
	for x := 1; x < axis.width; x++ {
		costs[x] += costs[x-1]
	}
	return costs
}

// drawBarChart draws a bar for each value, in steps of an eighth of a line, and returns the top line first.
func drawBarChart(values []float64, height int) []string {
	blocks := []rune(" ▁▂▃▄▅▆▇█")
	maxValue := slices.Max(values)
	lines := make([]string, height)
	for y := range lines {
		bars := make([]rune, len(values))
		for x, value := range values {
			eighths := int(value/maxValue*float64(8*height) + 0.5)
			bars[x] = blocks[max(min(eighths-8*(height-1-y), 8), 0)]
		}
		lines[y] = string(bars)
	}
	return lines
}
