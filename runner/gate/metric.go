package gate

import (
	"math"
	"strconv"
	"strings"

	"github.com/nightlane/nightlane/runner/text"
)

var numberPattern = text.LazyRegexp(`(?:^|[^\w.])(-?(?:\d{1,3}(?:,\d{3})+\b|\d+)(?:\.\d+)?(?:[eE][-+]?\d+)?|-?\.\d+)`)

// ParseMetric returns the last number in the last line of a metric command's output.
func ParseMetric(output string) (value float64, ok bool) {
	output = strings.TrimSpace(output)
	lastLine := output[strings.LastIndexByte(output, '\n')+1:]
	matches := numberPattern().FindAllStringSubmatch(lastLine, -1)
	if len(matches) == 0 {
		return 0, false
	}
	value, err := strconv.ParseFloat(strings.ReplaceAll(matches[len(matches)-1][1], ",", ""), 64)
	return value, err == nil && !math.IsInf(value, 0)
}
