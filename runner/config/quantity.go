package config

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"time"
)

// none is the input that removes a limit. The input 0 is rejected, because a user could mean "spend nothing".
const none = "none"

// Count is a positive integer, or zero for no limit.
type Count int64

// Set accepts "25", "2_000_000", "500k", "2m" and "none".
func (c *Count) Set(s string) error {
	s = strings.ToLower(strings.ReplaceAll(s, "_", ""))
	if s == none {
		*c = 0
		return nil
	}
	n, err := strconv.ParseFloat(strings.NewReplacer("k", "e3", "m", "e6").Replace(s), 64)
	if err != nil || n < 1 || n > 1e15 || n != math.Trunc(n) {
		return errors.New("expected an integer above 0, or none")
	}
	*c = Count(n)
	return nil
}

func (c Count) String() string {
	if c == 0 {
		return none
	}
	return strconv.FormatInt(int64(c), 10)
}

// Type implements [Value].
func (Count) Type() string { return "N" }

// Duration is a positive duration, or zero for no limit.
type Duration time.Duration

// Set accepts "90s", "1h30m" and "none".
func (d *Duration) Set(s string) error {
	s = strings.ToLower(strings.ReplaceAll(s, " ", ""))
	if s == none {
		*d = 0
		return nil
	}
	duration, err := time.ParseDuration(s)
	if err != nil || duration <= 0 {
		return errors.New("expected a duration with a unit, such as 90s, 45m or 8h, or none")
	}
	*d = Duration(duration)
	return nil
}

func (d Duration) String() string {
	if d == 0 {
		return none
	}
	return strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(time.Duration(d).String())
}

// Type implements [Value].
func (Duration) Type() string { return "DURATION" }

// Dollars is a positive amount of money, or zero for no limit.
type Dollars float64

// Set accepts "5", "$2.50" and "none".
func (d *Dollars) Set(s string) error {
	if strings.EqualFold(s, none) {
		*d = 0
		return nil
	}
	usd, ok := parseUSD(s)
	if !ok || usd == 0 {
		return errors.New("expected a dollar amount above 0, such as 5 or 2.50, or none")
	}
	*d = Dollars(usd)
	return nil
}

func (d Dollars) String() string {
	if d == 0 {
		return none
	}
	return strconv.FormatFloat(float64(d), 'f', -1, 64)
}

// Type implements [Value].
func (Dollars) Type() string { return "USD" }

// parseUSD parses a finite, non-negative number with an optional "$" prefix.
func parseUSD(s string) (usd float64, ok bool) {
	usd, err := strconv.ParseFloat(strings.TrimPrefix(s, "$"), 64)
	return usd, err == nil && usd >= 0 && !math.IsInf(usd, 0)
}
