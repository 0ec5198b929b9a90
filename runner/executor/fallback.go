package executor

import (
	"github.com/nightlane/nightlane/runner/budget"
	"github.com/nightlane/nightlane/runner/config"
)

// FindAvailableAgent returns the first of candidates that is not at its usage limit, and a nil limit.
// If all are at their limits, it returns candidates[0] and the limit that resets first.
func FindAvailableAgent(candidates []config.AgentModel) (config.AgentModel, *budget.UsageLimit, error) {
	var earliest budget.UsageLimit
	for i, candidate := range candidates {
		limit, err := budget.LoadUsageLimit(candidate.Agent)
		if err != nil {
			return candidate, nil, err
		}
		if !limit.IsActive() {
			return candidate, nil, nil
		}
		if i == 0 || limit.Until.Before(earliest.Until) {
			earliest = limit
		}
	}
	return candidates[0], &earliest, nil
}
