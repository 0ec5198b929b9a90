package config

import (
	"cmp"
	"slices"
)

// AgentModel is an agent and its model. An empty Model selects the agent's default.
type AgentModel struct {
	Agent string `json:"agent,omitempty"`
	Model string `json:"model,omitempty"`
}

// Roles lists the roles that can be configured with a separate agent and model.
func Roles() []string {
	return []string{"work", "repair", "review", "progress", "plan", "propose", "garden", "resolve"}
}

// getOrCreateRole returns the settings of role. The work role uses the top-level agent and model, so that flags override it.
func (s *Settings) getOrCreateRole(role string) *AgentModel {
	if role == "work" {
		return &s.AgentModel
	}
	return getOrCreate(s.Roles, role)
}

// AgentModelFor returns the agent and model of role. The progress role inherits from review, the propose and garden
// roles from plan, and all others from work. A role with a different agent does not inherit the model.
func (s Settings) AgentModelFor(role string) AgentModel {
	result := s.AgentModel
	switch role {
	case "progress":
		result = s.AgentModelFor("review")
	case "propose", "garden":
		result = s.AgentModelFor("plan")
	}
	if configured := s.Roles[role]; configured != nil {
		if configured.Agent != "" && configured.Agent != result.Agent {
			result = AgentModel{Agent: configured.Agent}
		}
		result.Model = cmp.Or(configured.Model, result.Model)
	}
	return result
}

// AgentCandidates returns the agent and model of role, followed by the fallback agents with their default models.
func (s Settings) AgentCandidates(role string) []AgentModel {
	candidates := []AgentModel{s.AgentModelFor(role)}
	for _, agent := range s.Fallback {
		if !slices.ContainsFunc(candidates, func(candidate AgentModel) bool { return candidate.Agent == agent }) {
			candidates = append(candidates, AgentModel{Agent: agent})
		}
	}
	return candidates
}

// AgentModelsUsed lists every agent and model that a lane with these settings can call.
func (s Settings) AgentModelsUsed() []AgentModel {
	roles := []string{"work", "repair"}
	if s.Review != ReviewOff {
		roles = append(roles, "review", "progress")
	}
	var used []AgentModel
	for _, role := range roles {
		for _, candidate := range s.AgentCandidates(role) {
			if !slices.Contains(used, candidate) {
				used = append(used, candidate)
			}
		}
	}
	return used
}

// AgentsUsed lists the distinct agents in [Settings.AgentModelsUsed].
func (s Settings) AgentsUsed() []string {
	var agents []string
	for _, agentModel := range s.AgentModelsUsed() {
		if !slices.Contains(agents, agentModel.Agent) {
			agents = append(agents, agentModel.Agent)
		}
	}
	return agents
}
