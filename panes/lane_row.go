package panes

import (
	"cmp"
	"fmt"
	"strconv"
	"time"

	"charm.land/lipgloss/v2"

	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/status"
	"github.com/nightlane/nightlane/themes"
)

// LaneRow is a lane with the live data that panes show beside it.
type LaneRow struct {
	status.Lane
	// Repository is set only in a list of several repositories.
	Repository string
	// Activity describes the agent's latest event. LastOutputAt is the time of its latest output.
	Activity     string
	LastOutputAt time.Time
	// These three change whenever the latest transcript, the notes or the log of a running gate changes.
	TranscriptVersion, NotesVersion, GateLogSize int64
	// Pending describes a user command that the lane has not acknowledged yet.
	Pending string
}

// describeState returns [status.Lane.StatusDetail], or the stop reason in words if there is no detail.
func (l *LaneRow) describeState() string {
	switch {
	case l.State == ledger.StateRunning:
		return l.StatusDetail()
	case l.Reason == ledger.ReasonUser:
		return cmp.Or(l.Detail, "at your request")
	}
	return cmp.Or(l.StatusDetail(), humanize(string(l.Reason)))
}

// drawLaneTitle returns the lane's ID, after a selection marker if selected is set.
func drawLaneTitle(t *themes.Theme, lane *LaneRow, selected bool) string {
	if !selected {
		return t.Strong.Render(sanitizeLine(lane.ID))
	}
	gutter, _ := styleSelection(t, true)
	return cell{gutter, newSpan(sanitizeLine(lane.ID), t.Title)}.String()
}

func stateCell(t *themes.Theme, lane *LaneRow) cell {
	return newCell(sanitizeLine(string(lane.State)), stateStyle(t, lane.State))
}

func stateStyle(t *themes.Theme, state ledger.State) lipgloss.Style {
	switch state {
	case ledger.StateRunning:
		return t.Info
	case ledger.StateDone:
		return t.Success
	case ledger.StatePaused, ledger.StateWaiting:
		return t.Warning
	case ledger.StateAsking:
		return t.Warning.Bold(true)
	case ledger.StateFailed, ledger.StateCrashed:
		return t.Error
	default:
		return t.Muted
	}
}

// iterationCountCell shows the number of iterations, including a running one, and the limit.
func iterationCountCell(t *themes.Theme, lane *LaneRow) cell {
	count := lane.CountedIterations()
	if lane.Current != nil {
		count++
	}
	c := newCell(strconv.Itoa(count), t.Text)
	if limit := lane.Settings.Limits.Iterations; limit > 0 {
		c = append(c, newSpan(fmt.Sprintf("/%d", limit), t.Muted))
	}
	return c
}

func gateStatusCell(t *themes.Theme, lane *LaneRow) cell {
	gateStatus := lane.GateStatus()
	style := t.Muted
	switch gateStatus {
	case ledger.GatesPass:
		style = t.Success
	case ledger.GatesFail:
		style = t.Error
	case ledger.GatesUnverified:
		style = t.Warning
	case ledger.GatesPending:
	}
	return newCell(string(gateStatus), style)
}

func costCell(t *themes.Theme, lane *LaneRow) cell {
	switch {
	case lane.Usage.Cost.Known:
		return newCell(lane.Usage.DescribeCost(), t.Text)
	case len(lane.Iterations) == 0:
		return newCell("-", t.Muted)
	}
	return newCell(lane.Usage.DescribeCost(), t.Muted)
}

// landingStatusCell shows how many commits have landed and whether the lane is archived. It is nil if neither applies.
func landingStatusCell(t *themes.Theme, lane *LaneRow) cell {
	var c cell
	if lane.AllCommitsLanded() {
		c = newCell("landed", t.Success)
	} else if count := len(lane.LandedIterations); count > 0 {
		c = newCell(fmt.Sprintf("%d landed", count), t.Success)
	}
	switch {
	case !lane.IsArchived():
		return c
	case c == nil:
		return newCell("archived", t.Muted)
	}
	return append(c, newSpan(", archived", t.Muted))
}
