package config

import (
	"errors"
	"strconv"
	"strings"
)

// Price has the cost in dollars of one million tokens. If CacheRead or CacheWrite is nil, Input applies.
type Price struct {
	Input      *float64 `json:"input,omitempty"`
	Output     *float64 `json:"output,omitempty"`
	CacheRead  *float64 `json:"cache_read,omitempty"`
	CacheWrite *float64 `json:"cache_write,omitempty"`
}

// PriceOf returns the price of the model, or else of the agent. It returns nil if neither has a complete price.
func (s Settings) PriceOf(agentModel AgentModel) *Price {
	for _, name := range []string{strings.ToLower(agentModel.Model), strings.ToLower(agentModel.Agent)} {
		if price := s.Prices[name]; price != nil && price.Input != nil && price.Output != nil {
			return price
		}
	}
	return nil
}

// priceValue is one field of a [Price]. Unlike in [Dollars], 0 is a valid input.
type priceValue struct{ target **float64 }

func (v priceValue) Set(s string) error {
	usd, ok := parseUSD(s)
	if !ok {
		return errors.New("expected the price in dollars of a million tokens, such as 1.25")
	}
	*v.target = &usd
	return nil
}

func (v priceValue) String() string {
	if *v.target == nil {
		return ""
	}
	return strconv.FormatFloat(**v.target, 'f', -1, 64)
}

func (priceValue) Type() string { return "USD" }
