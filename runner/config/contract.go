package config

// The values of [Contract.Intent]. The intent determines which evidence is required before a goal counts as met.
const (
	IntentBug       = "bug"
	IntentFeature   = "feature"
	IntentRefactor  = "refactor"
	IntentExplore   = "explore"
	IntentPrototype = "prototype"
)

// Intents lists the values of [Contract.Intent].
func Intents() []string {
	return []string{IntentFeature, IntentBug, IntentRefactor, IntentExplore, IntentPrototype}
}

// Contract restricts what a lane can change, and specifies the evidence that the lane must produce.
type Contract struct {
	Intent  string `json:"intent,omitempty"`
	Scope   List   `json:"scope,omitempty"`
	Protect List   `json:"protect,omitempty"`
	// MaxNewFiles is nil for no limit.
	MaxNewFiles *int `json:"max_new_files,omitempty"`
	MustNot     List `json:"must_not,omitempty"`
	Accept      List `json:"accept,omitempty"`
	HighRisk    List `json:"high_risk,omitempty"`
	// Check is a command that reproduces the bug.
	Check  string `json:"check,omitempty"`
	Metric string `json:"metric,omitempty"`
	// If Metric is set, exactly one of Minimize and Maximize must be set.
	Minimize bool `json:"minimize,omitempty"`
	Maximize bool `json:"maximize,omitempty"`
	// Require has the required documents, by the key of their [DocumentKind].
	Require map[string]*Document `json:"require,omitempty"`
}

// WhenHighRisk is the element of [Document.When] that requires the document if the lane changes a high-risk path.
const WhenHighRisk = "risk"

// Document specifies a document that a lane must add to.
type Document struct {
	// Path is a glob.
	Path string `json:"path,omitempty"`
	// When lists the intents that require the document, and optionally [WhenHighRisk]. If it is empty, the document is always required.
	When List `json:"when,omitempty"`
}

// RequiresConclusion reports whether the lane's evidence is a written conclusion.
func (c Contract) RequiresConclusion() bool {
	return c.Intent == IntentExplore || c.Intent == IntentPrototype
}

// IsBetterMetric reports whether the metric value is better than best.
func (c Contract) IsBetterMetric(value, best float64) bool {
	return c.Minimize && value < best || c.Maximize && value > best
}

// DocumentKind is a kind of document that a contract may require.
type DocumentKind struct {
	// Name is the display name, Path is the default glob, and Skeleton is the template that the brief shows.
	Name, Path, Skeleton string
}

// LookupDocumentKind returns the kind for a key of [Contract.Require], or the zero value if the key is unknown.
func LookupDocumentKind(key string) DocumentKind {
	return map[string]DocumentKind{
		"changelog": {
			Name:     "changelog entry",
			Path:     "CHANGELOG.md",
			Skeleton: "- What changes for users, in one line, under the heading of the next release.",
		},
		"design": {
			Name:     "design note",
			Path:     "docs/design/*.md",
			Skeleton: "# Title\n\n## Problem\n\n## Design\n\n## Alternatives\n\n## Risks",
		},
		"adr": {
			Name:     "decision record",
			Path:     "docs/adr/*.md",
			Skeleton: "# Title\n\nStatus: proposed\n\n## Context\n\n## Decision\n\n## Consequences",
		},
	}[key]
}
