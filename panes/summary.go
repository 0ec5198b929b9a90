package panes

import (
	"fmt"
	"time"

	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/status"
	"github.com/nightlane/nightlane/themes"
)

// Summary is [status.Totals] with the budget that the cost is compared to.
type Summary struct {
	status.Totals
	// Budget is the nightly budget if Tonight is set. Otherwise it is the cost of the finished lanes plus
	// the cost limits of the others, and is unknown if any of those others has no limit.
	Budget ledger.Cost
	// Tonight means that Usage and Budget cover only the current night.
	Tonight bool
	// Partial means that a lane has run iterations of unknown cost.
	Partial bool
}

// NewSummary aggregates lanes and the calls that belong to no lane. nightBudget is 0 if there is none.
func NewSummary(lanes []status.Lane, calls []ledger.AuxiliaryCall, nightBudget config.Dollars, now time.Time) Summary {
	s := Summary{Totals: status.SumTotals(lanes, calls)}
	if nightBudget > 0 {
		s.Usage = status.SumNightUsage(lanes, calls, now)
		s.Budget = ledger.KnownCost(float64(nightBudget))
		s.Tonight = true
		return s
	}
	var hasLimited, hasUnlimited bool
	for i := range lanes {
		lane := &lanes[i]
		if !lane.Usage.Cost.Known && len(lane.Iterations) > 0 {
			s.Partial = true
		}
		switch limit := float64(lane.Settings.Limits.Cost); {
		case !lane.State.IsActive() && lane.State != ledger.StateAsking:
			s.Budget.USD += lane.Usage.Cost.USD
		case limit > 0:
			s.Budget.USD += limit
			hasLimited = true
		default:
			hasUnlimited = true
		}
	}
	s.Budget.Known = hasLimited && !hasUnlimited
	return s
}

func newEmptySummary() Summary { return Summary{Totals: status.Totals{Count: map[ledger.State]int{}}} }

func (s Summary) formatPending() string {
	if s.PendingCount == 0 {
		return ""
	}
	return fmt.Sprintf("NEEDS YOU %d", s.PendingCount)
}

func (s Summary) drawStateCounts(t *themes.Theme) string {
	phrases := s.FormatStateCounts()
	for i, state := range s.States() {
		phrases[i] = stateStyle(t, state).Render(phrases[i])
	}
	return joinNonEmpty(t.Faint.Render(" · "), phrases...)
}

// formatCost is [Summary.drawCost] without styles.
func (s Summary) formatCost() string { return s.drawCost(&themes.Theme{}) }

// drawCost returns the cost and the budget. It marks a cost that omits usage of unknown price.
func (s Summary) drawCost(t *themes.Theme) string {
	switch {
	case s.Usage.Cost.Known:
	case s.Partial:
		return t.Muted.Render("cost unknown")
	case s.Budget.Known:
		return t.Muted.Render("budget " + s.Budget.String())
	default:
		return ""
	}
	usage := s.Usage
	usage.Partial = usage.Partial || s.Partial
	cost := t.Strong.Render(usage.DescribeCost())
	if s.Budget.Known {
		cost += t.Muted.Render(" of " + s.Budget.String())
	}
	if s.Tonight {
		cost += t.Muted.Render(" tonight")
	}
	return cost
}
