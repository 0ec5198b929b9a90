package ledger

// Result is the agent's report on an iteration. The runner treats it as a claim, never as evidence.
type Result struct {
	Success   bool     `json:"success"`
	Summary   string   `json:"summary"`
	Changes   []string `json:"key_changes_made,omitempty"`
	Learnings []string `json:"key_learnings,omitempty"`
	Done      bool     `json:"done,omitempty"`
	Next      string   `json:"next,omitempty"`
	// State is copied verbatim into the next brief.
	State string `json:"state,omitempty"`
	// Type is the Conventional Commits type of the change, such as "fix".
	Type     string   `json:"commit_type,omitempty"`
	Question Question `json:"question,omitzero"`
	// Conclusion and NotVerified are the output of a lane whose intent is to explore.
	Conclusion  string `json:"conclusion,omitempty"`
	NotVerified string `json:"not_verified,omitempty"`
}
