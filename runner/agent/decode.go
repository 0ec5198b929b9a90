package agent

import (
	"bytes"
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/nightlane/nightlane/runner/ledger"
)

// decodeEvent parses line as a JSON object and returns the object and its "type" field.
// eventType is empty if line is not an event.
func decodeEvent(line []byte) (event gjson.Result, eventType string) {
	eventType = parseEventType(line)
	if eventType == "" {
		return gjson.Result{}, ""
	}
	return gjson.ParseBytes(bytes.TrimSpace(line)), eventType
}

// parseEventType returns the same type as [decodeEvent] without copying line.
func parseEventType(line []byte) string {
	line = bytes.TrimSpace(line)
	if len(line) == 0 || line[0] != '{' || !isValidJSON(line) {
		return ""
	}
	return gjson.GetBytes(line, "type").Str
}

// isValidJSON uses gjson, which is faster, unless data may be deeply nested: gjson has no recursion limit.
func isValidJSON(data []byte) bool {
	const maxBrackets = 1000
	if bytes.Count(data, []byte("["))+bytes.Count(data, []byte("{")) > maxBrackets {
		return json.Valid(data)
	}
	return gjson.ValidBytes(data)
}

func isJSONObject(s string) bool { return strings.HasPrefix(s, "{") && isValidJSON([]byte(s)) }

// getTokenCount returns the count at path in usage, clamped so that a negative
// count cannot increase the remaining budget and a sum of counts cannot overflow.
func getTokenCount(usage gjson.Result, path string) int64 {
	return min(max(usage.Get(path).Int(), 0), 1<<40)
}

// clampCost returns usd as a non-negative, finite cost. The ledger cannot encode an infinite cost as JSON.
func clampCost(usd float64) ledger.Cost { return ledger.KnownCost(min(max(usd, 0), 1e9)) }

// excludeCachedInput converts usage from a CLI whose input count includes cache reads and writes.
func excludeCachedInput(usage ledger.Usage) ledger.Usage {
	usage.Input = max(usage.Input-usage.CacheRead-usage.CacheWrite, 0)
	return usage
}
