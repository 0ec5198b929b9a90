package panes

import "github.com/nightlane/nightlane/themes"

// Repository is a row in the overview of all repositories.
type Repository struct {
	Name    string
	Summary Summary
}

// MergeSummaries adds the summaries of rows. The result has no budget, because budgets of different kinds cannot be added.
func MergeSummaries(rows []Repository) Summary {
	total := newEmptySummary()
	for _, row := range rows {
		total.Usage = total.Usage.Add(row.Summary.Usage)
		total.PendingCount += row.Summary.PendingCount
		total.Partial = total.Partial || row.Summary.Partial
		for state, count := range row.Summary.Count {
			total.Count[state] += count
		}
	}
	return total
}

// DrawRepositories returns the page of rows that contains the selection,
// then openErrors, which describe the repositories that could not be opened.
func DrawRepositories(t *themes.Theme, rows []Repository, selected int, openErrors []string, size Size) []string {
	nameWidth := 0
	for _, row := range rows {
		nameWidth = min(max(nameWidth, stringWidth(sanitizeLine(row.Name))), size.Width/3)
	}
	var lines []string
	first := PageStart(selected, len(rows), max(size.Height, 1))
	for i := first; i < min(first+size.Height, len(rows)); i++ {
		gutter, _ := styleSelection(t, i == selected)
		summary := rows[i].Summary
		name := cell{gutter, newSpan(fitWidth(sanitizeLine(rows[i].Name), nameWidth), t.Strong)}
		line := name.String() + "  " + joinNonEmpty("   ", summary.drawStateCounts(t), summary.drawCost(t))
		if summary.PendingCount > 0 {
			line = justify(line, t.Caution.Render(summary.formatPending()), size.Width)
		}
		lines = append(lines, line)
	}
	for _, message := range openErrors {
		lines = append(lines, t.Error.Render("  "+sanitizeLine(message)))
	}
	return lines
}
