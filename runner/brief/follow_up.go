package brief

import "slices"

// RenderFollowUp renders the brief of the single follow-up call that requests a missing result.
// iterationBrief is prepended; it is empty if the call resumes the agent's conversation.
// problem describes what was wrong with the agent's answer.
func RenderFollowUp(iterationBrief []byte, problem string) []byte {
	return slices.Concat(iterationBrief, mustRender("follow_up", problem))
}
