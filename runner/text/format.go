package text

import (
	"fmt"
	"time"
)

// FormatDuration formats d in at most two units: 45s, 3m05s, 2h10m.
func FormatDuration(d time.Duration) string {
	seconds := int(max(d, 0).Seconds())
	switch {
	case seconds < 60:
		return fmt.Sprintf("%ds", seconds)
	case seconds < 3600:
		return fmt.Sprintf("%dm%02ds", seconds/60, seconds%60)
	default:
		return fmt.Sprintf("%dh%02dm", seconds/3600, seconds/60%60)
	}
}

// FormatCount formats n in a few characters: 950, 12.3k, 4.1M.
func FormatCount(n int64) string {
	switch {
	case n < 1000:
		return fmt.Sprint(n)
	case n < 999_950:
		return fmt.Sprintf("%.1fk", float64(n)/1e3)
	}
	return fmt.Sprintf("%.1fM", float64(n)/1e6)
}
