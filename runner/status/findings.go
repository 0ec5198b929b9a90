package status

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/ledger"
)

// Severity classifies a [Finding] as neutral, favorable or unfavorable to the lane's work.
type Severity int

// The severities.
const (
	SeverityInfo Severity = iota
	SeverityOK
	SeverityWarning
)

// Finding is one labelled statement about a lane. Every screen and report uses the same text.
// Text may contain agent output.
type Finding struct {
	Label, Text string
	Severity    Severity
	// Flags are set on the finding that lists the lane's flags.
	Flags []ledger.Flag
}

func newFinding(severity Severity, label, text string) Finding {
	return Finding{Label: label, Text: text, Severity: severity}
}

// Criterion is an acceptance item. Met is nil until the reviewer has judged the item on the head commit.
type Criterion struct {
	Text string `json:"text"`
	Met  *bool  `json:"met"`
}

// AcceptanceCriteria returns the contract's acceptance items, with the reviewer's result for each.
func (l Lane) AcceptanceCriteria() []Criterion {
	met := l.HeadReview().Met
	criteria := make([]Criterion, len(l.Settings.Accept))
	for i, item := range l.Settings.Accept {
		criteria[i].Text = item
		if i < len(met) {
			criteria[i].Met = &met[i]
		}
	}
	return criteria
}

func (c Criterion) toFinding() Finding {
	switch {
	case c.Met == nil:
		return newFinding(SeverityInfo, "accept", "[ ] "+c.Text)
	case *c.Met:
		return newFinding(SeverityOK, "accept", "[x] "+c.Text)
	}
	return newFinding(SeverityWarning, "accept", "[!] "+c.Text+" (not met)")
}

// ContractFindings describes the lane's contract, without the goal.
func (l Lane) ContractFindings() (findings []Finding) {
	addValues := func(label string, values ...string) {
		for _, value := range values {
			if value != "" {
				findings = append(findings, newFinding(SeverityInfo, label, value))
			}
		}
	}
	contract := l.Settings.Contract
	scope := cmp.Or(contract.Scope.String(), "any path")
	if contract.MaxNewFiles != nil {
		scope += fmt.Sprintf("; new files: at most %d", *contract.MaxNewFiles)
	}
	addValues("intent", contract.Intent)
	addValues("scope", scope)
	for _, criterion := range l.AcceptanceCriteria() {
		findings = append(findings, criterion.toFinding())
	}
	addValues("until", l.Settings.StopWhen)
	addValues("must not", contract.MustNot...)
	addValues("protect", contract.Protect.String())
	addValues("risk", contract.HighRisk.String())
	addValues("check", contract.Check)
	if contract.Minimize {
		addValues("minimize", contract.Metric)
	} else {
		addValues("maximize", contract.Metric)
	}
	return findings
}

// Findings describes the head commit: the review, the evidence, the metric, the flags, the open denials, and the agent's conclusion.
func (l Lane) Findings() []Finding {
	return slices.Concat(l.describeReview(), l.describeEvidence(), l.describeMetric(), l.describeFlags(), l.describeDenials(), l.describeConclusion())
}

func (l Lane) describeReview() []Finding {
	review := l.LastReview()
	if review.Review.Verdict == "" {
		if l.Settings.Review == config.ReviewOff || l.State.IsActive() || l.Head == l.BaseCommit {
			return nil
		}
		return []Finding{newFinding(SeverityWarning, "review", "no verdict")}
	}
	verdict := newFinding(SeverityWarning, "review", review.Summary())
	if !l.IsHead(review.Commit) {
		verdict.Text = "for the earlier commit " + git.ShortID(review.Commit) + ": " + verdict.Text
	} else if review.Review.Verdict.IsApproval() {
		verdict.Severity = SeverityOK
	}
	findings := []Finding{verdict}
	for _, criterion := range l.AcceptanceCriteria() {
		if criterion.Met != nil && !*criterion.Met {
			findings = append(findings, newFinding(SeverityWarning, "unmet", criterion.Text))
		}
	}
	return findings
}

func (l Lane) describeEvidence() (findings []Finding) {
	evidence, found := l.HeadEvidence()
	if !found {
		return nil
	}
	for _, missing := range evidence.Missing {
		findings = append(findings, newFinding(SeverityWarning, "missing", missing))
	}
	var proven []string
	for _, check := range slices.Concat(l.Checks, evidence.Checks) {
		if check.Passed {
			proven = append(proven, "`"+check.Command+"` passes")
		}
	}
	if l.Settings.Intent == config.IntentBug && len(evidence.Missing) == 0 && !slices.Contains(evidence.Flags, ledger.FlagNotReproduced) {
		proven = append(proven, "the bug is reproduced on the base")
	}
	if len(proven) > 0 {
		findings = append(findings, newFinding(SeverityOK, "evidence", strings.Join(proven, "; ")))
	}
	return findings
}

func (l Lane) describeMetric() []Finding {
	best := l.BestMetric()
	if best == nil {
		return nil
	}
	value := fmt.Sprintf("%g", *best)
	if l.BaseMetric != nil {
		value += fmt.Sprintf(", from %g on the base", *l.BaseMetric)
	}
	return []Finding{newFinding(SeverityInfo, "metric", value)}
}

func (l Lane) describeFlags() []Finding {
	flags := l.Flags()
	if len(flags) == 0 {
		return nil
	}
	descriptions := make([]string, len(flags))
	for i, flag := range flags {
		descriptions[i] = fmt.Sprintf("%s (%s)", flag.Label(), flag.Description())
	}
	return []Finding{{Label: "flags", Text: strings.Join(descriptions, ", "), Severity: SeverityWarning, Flags: flags}}
}

func (l Lane) describeConclusion() []Finding {
	result := l.Conclusion
	if result.Conclusion == "" {
		return nil
	}
	return []Finding{
		newFinding(SeverityInfo, "conclusion", result.Conclusion),
		newFinding(SeverityWarning, "not verified", cmp.Or(result.NotVerified, "not stated")),
	}
}
