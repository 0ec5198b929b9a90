package runner

import (
	"cmp"
	"fmt"

	"github.com/nightlane/nightlane/runner/budget"
	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/executor"
	"github.com/nightlane/nightlane/runner/store"
)

// BudgetError means that the night's budget is exhausted. The budget resets at noon.
type BudgetError struct{ Budget config.Dollars }

func (e BudgetError) Error() string {
	return fmt.Sprintf("the night's budget of $%s is used up; raise budget.cost, or wait until noon", e.Budget)
}

// checkBudget returns a [BudgetError] if the night's budget is exhausted,
// and another error if the cost of one of agentModels cannot be counted towards that budget.
func checkBudget(records store.Store, settings config.Settings, agentModels ...config.AgentModel) error {
	meter := budget.Meter{Store: records}
	exhausted, err := meter.HasReached(settings.Budget)
	if err != nil {
		return err
	}
	if exhausted {
		return BudgetError{Budget: settings.Budget}
	}
	settings.Limits = config.Limits{}
	return checkLimitsEnforceable(settings, agentModels...)
}

// checkLimitsEnforceable returns an error if one of agentModels does not report what the token and cost limits of settings need.
func checkLimitsEnforceable(settings config.Settings, agentModels ...config.AgentModel) error {
	hasCostLimit := settings.Limits.Cost > 0 || settings.Budget > 0
	for _, agentModel := range agentModels {
		adapter, err := executor.Request{Settings: settings, AgentModel: agentModel}.Adapter()
		if err != nil {
			return err
		}
		capabilities := adapter.Capabilities()
		switch {
		case settings.Limits.Tokens > 0 && !capabilities.ReportsTokens:
			return fmt.Errorf("%s reports no tokens, so --max-tokens cannot be enforced; use --max-iterations or --max-time", agentModel.Agent)
		case !hasCostLimit || capabilities.ReportsCost:
		case !capabilities.ReportsTokens:
			return fmt.Errorf("%s reports neither tokens nor cost, so --max-cost and budget.cost cannot be enforced; use --max-iterations or --max-time", agentModel.Agent)
		case settings.PriceOf(agentModel) == nil:
			return fmt.Errorf("%s reports no cost, so --max-cost and budget.cost cannot be enforced; set prices.%s in the config, or use --max-tokens",
				agentModel.Agent, cmp.Or(agentModel.Model, agentModel.Agent))
		}
	}
	return nil
}
