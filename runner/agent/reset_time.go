package agent

import (
	"strconv"
	"strings"
	"time"

	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/text"
)

// resetTimePattern matches "resets 4pm (UTC)" and "try again at Jan 5th, 2027 4:00 PM".
var resetTimePattern = text.LazyRegexp(`(?i)(?:resets|try again at) (?:at )?` +
	`(?:(?P<month>[a-z]{3})[a-z]* (?P<day>\d{1,2})(?:st|nd|rd|th)?,? (?:(?P<year>\d{4}),? )?(?:at )?)?` +
	`(?P<hour>\d{1,2})(?::(?P<minute>\d\d))? ?(?P<meridiem>[ap])m\b(?: \((?P<zone>[\w/+-]+)\))?`)

// parseResetTime returns the time at which a usage limit resets according to message, or zero.
// A time without a zone is interpreted in the location of now.
func parseResetTime(message string, now time.Time) time.Time {
	match := resetTimePattern().FindStringSubmatch(message)
	if match == nil {
		return time.Time{}
	}
	getGroup := func(name string) string { return match[resetTimePattern().SubexpIndex(name)] }
	getNumber := func(name string) int {
		n, _ := strconv.Atoi(getGroup(name))
		return n
	}
	if zone := getGroup("zone"); zone != "" {
		location, err := time.LoadLocation(zone)
		if err != nil {
			return time.Time{}
		}
		now = now.In(location)
	}
	year, month, day := now.Date()
	hasDate := getGroup("month") != ""
	if hasDate {
		parsed, err := time.Parse("Jan", getGroup("month"))
		if err != nil {
			return time.Time{}
		}
		month, day = parsed.Month(), getNumber("day")
	}
	if getGroup("year") != "" {
		year = getNumber("year")
	} else if now.Month()-month > 6 {
		year++
	}
	hour := getNumber("hour") % 12
	if strings.EqualFold(getGroup("meridiem"), "p") {
		hour += 12
	}
	resetAt := time.Date(year, month, day, hour, getNumber("minute"), 0, 0, now.Location())
	switch elapsed := now.Sub(resetAt); {
	case elapsed > time.Hour && !hasDate:
		return resetAt.AddDate(0, 0, 1)
	case elapsed >= 0:
		// The message omits seconds, so the limit may last until the end of that minute.
		return resetAt.Add(time.Minute)
	}
	return resetAt
}

// withResetTime returns o with ResetAt parsed from Detail, if o is a usage limit without a reset time.
func (o Outcome) withResetTime(exit Exit) Outcome {
	if o.Failure == ledger.FailureUsageLimit && o.ResetAt.IsZero() {
		o.ResetAt = parseResetTime(o.Detail, exit.At)
	}
	return o
}
