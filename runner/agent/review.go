package agent

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/nightlane/nightlane/runner/ledger"
)

// ParseReview parses o.Answer as a reviewer's answer. An answer whose verdict
// is not in allowedVerdicts is a failure, and therefore approves nothing.
func (o Outcome) ParseReview(allowedVerdicts ...ledger.Verdict) (review ledger.ReviewResult, failure ledger.Failure, detail string) {
	if o.Failure != "" {
		return review, o.Failure, o.Detail
	}
	if !isValidJSON(o.Answer) {
		return review, ledger.FailureBadResult, "the reviewer returned no structured answer"
	}
	answer := gjson.ParseBytes(o.Answer)
	verdict := ledger.Verdict(strings.ToLower(strings.TrimSpace(answer.Get("verdict").Str)))
	if !slices.Contains(allowedVerdicts, verdict) {
		return review, ledger.FailureBadResult, fmt.Sprintf("the reviewer's verdict %q is not one of %q",
			sanitizeLine(string(verdict), maxNameBytes), allowedVerdicts)
	}
	review = ledger.ReviewResult{Verdict: verdict, Notes: sanitizeText(answer.Get("notes").Str, maxTextBytes)}
	for _, met := range answer.Get("acceptance").Array() {
		review.Met = append(review.Met, met.Type == gjson.True)
	}
	for _, iteration := range answer.Get("unrequested").Array() {
		review.Unrequested = append(review.Unrequested, int(iteration.Int()))
	}
	// An unmet acceptance item overrides an approval.
	if verdict.IsApproval() && slices.Contains(review.Met, false) {
		review.Verdict = ledger.VerdictRequestChanges
	}
	return review, "", ""
}
