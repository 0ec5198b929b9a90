package lanetest

// SetReviewerScript sets the script for reviews and progress checks, which do not run the [Env.SetAgentScript] script.
// Their briefs are saved as the scratch files ROLE-LANE-ITERATION, such as review-1-3.
func (env *Env) SetReviewerScript(script string) { env.WriteFile(env.ScratchPath("reviewer"), script) }
