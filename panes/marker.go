package panes

import (
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/themes"
)

// marker is the character that represents an iteration in the lanes table and in the timeline.
type marker rune

const (
	markerCommitted marker = '+'
	markerRepairing marker = '!'
	markerShelved   marker = 'x'
	markerUnchanged marker = '='
	markerRetrying  marker = '~'
	markerQuestion  marker = '?'
	markerRunning   marker = '.'
	// markerIdle fills the timeline where no iteration ran.
	markerIdle marker = '·'
)

// outcomeMarker returns markerRunning for an empty outcome.
func outcomeMarker(outcome ledger.Outcome) marker {
	switch outcome {
	case ledger.OutcomeCommitted:
		return markerCommitted
	case ledger.OutcomeRepairing:
		return markerRepairing
	case ledger.OutcomeShelved:
		return markerShelved
	case ledger.OutcomeUnchanged:
		return markerUnchanged
	case ledger.OutcomeRetrying:
		return markerRetrying
	}
	return markerRunning
}

// iterationMarker gives a question precedence over the outcome.
func iterationMarker(it *ledger.IterationSummary) marker {
	if it.HasQuestion {
		return markerQuestion
	}
	return outcomeMarker(it.Outcome)
}

func (m marker) span(t *themes.Theme) span {
	style := t.Info
	switch m {
	case markerCommitted:
		style = t.Success
	case markerRepairing, markerRetrying, markerQuestion:
		style = t.Warning
	case markerShelved:
		style = t.Error
	case markerUnchanged:
		style = t.Muted
	case markerIdle:
		style = t.Faint
	case markerRunning:
	}
	return newSpan(string(m), style)
}

// markerRuns builds a cell with one span for each run of equal markers, because rendering a span is slow.
type markerRuns struct {
	cell cell
	last marker
}

// add appends text in the style of m.
func (r *markerRuns) add(t *themes.Theme, m marker, text string) {
	if m != r.last {
		r.cell = append(r.cell, newSpan("", m.span(t).style))
		r.last = m
	}
	r.cell[len(r.cell)-1].text += text
}

// markerLegend lists the meaning of each marker, in display order. It is never modified.
var markerLegend = []struct {
	marker marker
	label  string
}{
	{marker: markerCommitted, label: "committed"},
	{marker: markerRepairing, label: "repairing"},
	{marker: markerShelved, label: "shelved"},
	{marker: markerRetrying, label: "retrying"},
	{marker: markerUnchanged, label: "unchanged"},
	{marker: markerQuestion, label: "question"},
	{marker: markerRunning, label: "in progress"},
}

// drawMarkerLegend returns each marker with its meaning.
func drawMarkerLegend(t *themes.Theme) []string {
	var entries []string
	for _, entry := range markerLegend {
		entries = append(entries, cell{entry.marker.span(t), newSpan(" "+entry.label, t.Muted)}.String())
	}
	return entries
}

// listRecentMarkers returns the markers of the latest ten iterations, oldest first.
func listRecentMarkers(lane *LaneRow) []marker {
	const maxCount = 10
	var markers []marker
	for i := max(len(lane.Iterations)-maxCount, 0); i < len(lane.Iterations); i++ {
		markers = append(markers, iterationMarker(&lane.Iterations[i]))
	}
	if lane.Current != nil {
		markers = append(markers, markerRunning)
	}
	return markers[max(len(markers)-maxCount, 0):]
}

func recentMarkersCell(t *themes.Theme, lane *LaneRow) cell {
	var runs markerRuns
	for _, m := range listRecentMarkers(lane) {
		runs.add(t, m, string(m))
	}
	return runs.cell
}
