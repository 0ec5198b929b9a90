package panes

import (
	"fmt"
	"math"
	"strings"

	"github.com/nightlane/nightlane/themes"
)

type metricPoint struct {
	value float64
	// symbol is styled.
	symbol string
}

// listMetricPoints returns the metric of the base, then that of each iteration that has one.
func listMetricPoints(t *themes.Theme, lane *LaneRow) []metricPoint {
	var points []metricPoint
	if lane.BaseMetric != nil {
		points = append(points, metricPoint{value: *lane.BaseMetric, symbol: t.Muted.Render("o")})
	}
	for i := range lane.Iterations {
		it := &lane.Iterations[i]
		switch {
		case it.Metric == nil:
		case it.IsOnBranch():
			points = append(points, metricPoint{value: *it.Metric, symbol: t.Success.Render("+")})
		default:
			points = append(points, metricPoint{value: *it.Metric, symbol: t.Error.Render("x")})
		}
	}
	return points
}

// drawMetricPlot plots the latest points that fit, oldest first, above a legend.
func drawMetricPlot(t *themes.Theme, lane *LaneRow, size Size) []string {
	const axisWidth = 9
	points := listMetricPoints(t, lane)
	rowCount, columnCount := size.Height-1, size.Width-axisWidth-1
	if len(points) == 0 || rowCount < 2 {
		return nil
	}
	points = points[max(len(points)-columnCount, 0):]
	low, high := points[0].value, points[0].value
	for _, point := range points {
		low, high = min(low, point.value), max(high, point.value)
	}
	if low == high {
		rowCount = 1
	}
	gap := spaces(min(columnCount/len(points), 3) - 1)
	var lines []string
	for y := range rowCount {
		var label string
		switch y {
		case 0:
			label = fmt.Sprintf("%.5g", high)
		case rowCount - 1:
			label = fmt.Sprintf("%.5g", low)
		}
		var line strings.Builder
		line.WriteString(t.Muted.Render(fitWidth(label, axisWidth)) + t.Faint.Render(t.Border.Left))
		for _, point := range points {
			symbol := " "
			if rowCount == 1 || int(math.Round((high-point.value)/(high-low)*float64(rowCount-1))) == y {
				symbol = point.symbol
			}
			line.WriteString(gap + symbol)
		}
		lines = append(lines, line.String())
	}
	legend := "o base  + kept  x shelved"
	if best := lane.BestMetric(); best != nil {
		legend = fmt.Sprintf("best %g · %s", *best, legend)
	}
	return append(lines, t.Muted.Render(truncate(legend, size.Width)))
}
