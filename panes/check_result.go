package panes

import (
	"fmt"

	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/themes"
)

// drawCheckResult returns the duration and the result of check.
func drawCheckResult(t *themes.Theme, check ledger.Check) string {
	result := t.Error.Render(fmt.Sprintf("exit %d", check.ExitCode))
	if check.Passed {
		result = t.Success.Render("pass")
	} else if check.TimedOut {
		result = t.Error.Render("timed out")
	}
	return prependDuration(t, result, formatDuration(check.Duration))
}

// prependDuration puts duration before the styled result. Either may be empty.
func prependDuration(t *themes.Theme, result, duration string) string {
	if duration == "" {
		return result
	}
	return joinNonEmpty("  ", t.Muted.Render(duration), result)
}
