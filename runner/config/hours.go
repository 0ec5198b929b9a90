package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Hours is the crew's schedule, in local time. Empty Windows means all day, and empty Days means every day.
type Hours struct {
	Windows List `json:"windows,omitempty"`
	Days    List `json:"days,omitempty"`
}

// NextOpen returns the earliest time at or after t that is within the schedule.
// A window that crosses midnight belongs to the day on which it starts.
func (h Hours) NextOpen(t time.Time) (opensAt time.Time) {
	windows := h.Windows
	if len(windows) == 0 {
		windows = List{"00:00-00:00"}
	}
	for dayOffset := -1; dayOffset <= 7 && opensAt.IsZero(); dayOffset++ {
		day := time.Date(t.Year(), t.Month(), t.Day()+dayOffset, 12, 0, 0, 0, t.Location())
		if len(h.Days) > 0 && !slices.Contains(h.Days, strings.ToLower(day.Format("Mon"))) {
			continue
		}
		for _, window := range windows {
			from, to, _ := strings.Cut(window, "-")
			start, end := atTimeOfDay(day, from), atTimeOfDay(day, to)
			if to <= from {
				end = atTimeOfDay(day.AddDate(0, 0, 1), to)
			}
			if start.Before(t) {
				start = t
			}
			if end.After(start) && (opensAt.IsZero() || start.Before(opensAt)) {
				opensAt = start
			}
		}
	}
	return opensAt
}

// atTimeOfDay returns timeOfDay, in the format "15:04", on the date of day.
// If a daylight saving change skips that time, the result is one hour later.
func atTimeOfDay(day time.Time, timeOfDay string) time.Time {
	parsed, _ := time.Parse("15:04", timeOfDay)
	t := time.Date(day.Year(), day.Month(), day.Day(), parsed.Hour(), parsed.Minute(), 0, 0, day.Location())
	if t.Hour() < parsed.Hour() {
		t = t.Add(time.Hour)
	}
	return t
}

// parseTimeOfDay normalizes a 12-hour or 24-hour time to the format "15:04".
func parseTimeOfDay(s string) (string, error) {
	s = strings.Replace(strings.ToLower(strings.ReplaceAll(s, " ", "")), "24:00", "00:00", 1)
	for _, layout := range []string{"15:04", "3:04pm", "3pm"} {
		if t, err := time.Parse(layout, s); err == nil {
			return t.Format("15:04"), nil
		}
	}
	return "", errors.New("expected a time such as 23:00")
}

// parseWindow normalizes a range of times to the format "23:00-07:00".
func parseWindow(s string) (string, error) {
	from, to, _ := strings.Cut(strings.ReplaceAll(s, "–", "-"), "-")
	from, startErr := parseTimeOfDay(from)
	to, endErr := parseTimeOfDay(to)
	if startErr != nil || endErr != nil {
		return "", errors.New("expected a start time and an end time, such as 23:00-07:00")
	}
	return from + "-" + to, nil
}

// parseWeekday normalizes the name of a weekday to its first three letters, in lower case.
func parseWeekday(s string) (string, error) {
	for day := range time.Weekday(7) {
		if name := strings.ToLower(day.String()); len(s) >= 3 && strings.HasPrefix(name, strings.ToLower(s)) {
			return name[:3], nil
		}
	}
	return "", errors.New("expected a weekday such as mon")
}

// ParseTime parses a time of day, a date with a time, or a delay from now. A time of day means its next occurrence.
// A date that is more than a minute in the past is an error.
func ParseTime(s string, now time.Time) (time.Time, error) {
	if timeOfDay, err := parseTimeOfDay(s); err == nil {
		if t := atTimeOfDay(now, timeOfDay); t.After(now) {
			return t, nil
		}
		return atTimeOfDay(now.AddDate(0, 0, 1), timeOfDay), nil
	}
	if delay, err := time.ParseDuration(strings.TrimPrefix(s, "+")); err == nil && delay > 0 {
		return now.Add(delay), nil
	}
	for _, layout := range []string{time.RFC3339, time.DateTime, "2006-01-02 15:04", "2006-01-02T15:04"} {
		t, err := time.ParseInLocation(layout, s, now.Location())
		if err != nil {
			continue
		}
		if t.Before(now.Add(-time.Minute)) {
			return t, fmt.Errorf("time %s is in the past; give a future time", s)
		}
		return t, nil
	}
	return now, fmt.Errorf(`invalid time %q; expected a value such as 23:00, "2030-01-31 23:00" or 90m`, s)
}
