package status

import (
	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/text"
)

// maxDraftValues is the maximum number of values that a [ContractDraft] contributes to one key.
const maxDraftValues = 20

// ContractDraft is a contract that an agent drafted. Its values have not been validated.
type ContractDraft struct {
	Intent  string   `json:"intent"`
	Scope   []string `json:"scope"`
	MustNot []string `json:"must_not"`
	Accept  []string `json:"accept"`
}

// Overrides converts the draft to settings, and omits every invalid value.
func (d ContractDraft) Overrides() (overrides []config.Override) {
	for _, drafted := range []config.Override{
		{Key: "intent", Values: []string{d.Intent}},
		{Key: "scope", Values: d.Scope},
		{Key: "must_not", Values: d.MustNot},
		{Key: "accept", Values: d.Accept},
	} {
		var validValues []string
		for _, value := range drafted.Values[:min(len(drafted.Values), maxDraftValues)] {
			value = text.SingleLine(value, 300)
			cfg := config.Defaults()
			if cfg.Apply([]config.Override{{Key: drafted.Key, Values: []string{value}}}) == nil {
				validValues = append(validValues, value)
			}
		}
		if len(validValues) > 0 {
			overrides = append(overrides, config.Override{Key: drafted.Key, Values: validValues})
		}
	}
	return overrides
}
