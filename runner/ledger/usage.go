package ledger

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"

	"github.com/nightlane/nightlane/runner/config"
)

// Usage is the tokens and the cost of one or more agent calls.
type Usage struct {
	// Input excludes cached tokens.
	Input      int64 `json:"input"`
	CacheWrite int64 `json:"cache_write"`
	CacheRead  int64 `json:"cache_read"`
	// Output includes reasoning tokens.
	Output int64 `json:"output"`
	Cost   Cost  `json:"cost_usd"`
	// Estimated is set if some of Cost was computed from configured prices.
	Estimated bool `json:"cost_estimated,omitempty"`
	// Partial is set if Cost omits tokens that have no price, or a call that reported no usage.
	Partial bool `json:"cost_partial,omitempty"`
}

// Tokens returns the sum of the input, cache and output tokens.
func (u Usage) Tokens() int64 { return u.Input + u.CacheWrite + u.CacheRead + u.Output }

// Add returns the sum of u and other. Its cost is the sum of the known costs.
func (u Usage) Add(other Usage) Usage {
	omitsTokens := u.Cost.Known && other.hasUnpricedTokens() || other.Cost.Known && u.hasUnpricedTokens()
	return Usage{
		Input:      u.Input + other.Input,
		CacheWrite: u.CacheWrite + other.CacheWrite,
		CacheRead:  u.CacheRead + other.CacheRead,
		Output:     u.Output + other.Output,
		Cost:       Cost{USD: u.Cost.USD + other.Cost.USD, Known: u.Cost.Known || other.Cost.Known},
		Estimated:  u.Estimated || other.Estimated,
		Partial:    u.Partial || other.Partial || omitsTokens,
	}
}

func (u Usage) hasUnpricedTokens() bool { return !u.Cost.Known && u.Tokens() > 0 }

// Sub returns the increase of the running total u over its earlier value. No field of the result is negative.
func (u Usage) Sub(earlier Usage) Usage {
	u.Input = max(u.Input-earlier.Input, 0)
	u.CacheWrite = max(u.CacheWrite-earlier.CacheWrite, 0)
	u.CacheRead = max(u.CacheRead-earlier.CacheRead, 0)
	u.Output = max(u.Output-earlier.Output, 0)
	if u.Cost.Known {
		u.Cost.USD = max(u.Cost.USD-earlier.Cost.USD, 0)
	}
	return u
}

// WithPrice returns u with its cost estimated from price, which is in dollars per million tokens.
// It returns u unchanged if price is nil or the cost is known.
func (u Usage) WithPrice(price *config.Price) Usage {
	if price == nil || !u.hasUnpricedTokens() {
		return u
	}
	inputPrice := *price.Input
	outputPrice := *price.Output
	cacheReadPrice := *cmp.Or(price.CacheRead, price.Input)
	cacheWritePrice := *cmp.Or(price.CacheWrite, price.Input)
	microdollars := float64(u.Input)*inputPrice + float64(u.Output)*outputPrice +
		float64(u.CacheRead)*cacheReadPrice + float64(u.CacheWrite)*cacheWritePrice
	u.Cost = KnownCost(microdollars / 1e6)
	u.Estimated = true
	return u
}

// FormatCost returns the cost in compact form, with the prefix "~" if it is estimated and the suffix "+?" if it is partial.
func (u Usage) FormatCost() string {
	cost := u.Cost.String()
	if u.Estimated {
		cost = "~" + cost
	}
	if u.Partial && u.Cost.Known {
		cost += "+?"
	}
	return cost
}

// DescribeCost is like [Usage.FormatCost], but uses words in place of the marks: "about $2.61" or "at least $2.61".
func (u Usage) DescribeCost() string {
	switch {
	case u.Cost.Known && u.Partial && u.Estimated:
		return "at least ~" + u.Cost.String()
	case u.Cost.Known && u.Partial:
		return "at least " + u.Cost.String()
	case u.Cost.Known && u.Estimated:
		return "about " + u.Cost.String()
	}
	return u.Cost.String()
}

// Cost is an amount of money. Its zero value is unknown, which is not $0.
type Cost struct {
	USD   float64
	Known bool
}

// KnownCost returns a cost of usd dollars.
func KnownCost(usd float64) Cost { return Cost{USD: usd, Known: true} }

func (c Cost) String() string {
	switch {
	case !c.Known:
		return "unknown"
	case c.USD > 0 && c.USD < 0.005:
		return "<$0.01"
	}
	return fmt.Sprintf("$%.2f", c.USD)
}

// MarshalJSON writes null for an unknown cost, and rounds a known cost to remove floating-point error.
func (c Cost) MarshalJSON() ([]byte, error) {
	if !c.Known {
		return []byte("null"), nil
	}
	return json.Marshal(math.Round(c.USD*1e9) / 1e9)
}

// UnmarshalJSON is the inverse of [Cost.MarshalJSON].
func (c *Cost) UnmarshalJSON(data []byte) error {
	*c = Cost{Known: string(data) != "null"}
	return json.Unmarshal(data, &c.USD)
}
