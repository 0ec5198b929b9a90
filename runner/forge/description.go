package forge

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/policy"
	"github.com/nightlane/nightlane/runner/secrets"
	"github.com/nightlane/nightlane/runner/text"
)

// maxQuoteLength is the length at which quoted text is truncated.
const maxQuoteLength = 2000

// renderDescription returns the Markdown description of a lane's pull request.
func renderDescription(lane *ledger.LaneState) string {
	var b strings.Builder
	fmt.Fprintf(&b, "Made by the Nightlane lane `%s`, with %s. Intent: %s.\n", lane.ID, lane.Settings.Agent, lane.Settings.Intent)
	writeAcceptance(&b, lane)
	writeEvidence(&b, lane)
	return b.String()
}

func writeAcceptance(b *strings.Builder, lane *ledger.LaneState) {
	if len(lane.Settings.Accept) == 0 {
		return
	}
	b.WriteString("\n## Acceptance\n\nAn item is checked if the reviewing agent found that it is met.\n\n")
	met := lane.HeadReview().Met
	for i, criterion := range lane.Settings.Accept {
		checkbox := "[ ]"
		if i < len(met) && met[i] {
			checkbox = "[x]"
		}
		fmt.Fprintf(b, "- %s %s\n", checkbox, quoteAsCode(criterion))
	}
}

func writeEvidence(b *strings.Builder, lane *ledger.LaneState) {
	b.WriteString("\n## Evidence\n\n")
	evidence, _ := lane.HeadEvidence()
	checks := slices.Concat(lane.Checks, evidence.Checks)
	for _, check := range checks {
		fmt.Fprintf(b, "- %s: exit %d on %s\n", quoteAsCode(check.Command), check.ExitCode, git.ShortID(lane.Head))
	}
	if len(checks) == 0 {
		b.WriteString("- Unverified: no command has run on the last commit.\n")
	}
	for _, warning := range policy.LandingWarnings(lane) {
		fmt.Fprintf(b, "- Warning: %s.\n", warning)
	}
	if review := lane.HeadReview(); review.Verdict != "" {
		fmt.Fprintf(b, "- Review: %s. %s\n", review.Verdict.Label(), quoteAsCode(review.Notes))
	}
}

// quoteAsCode formats s as a Markdown code span, so that text from an agent cannot mention a user or close an issue.
func quoteAsCode(s string) string {
	line := text.SingleLine(secrets.Redact(s), maxQuoteLength)
	if line == "" {
		return ""
	}
	return "`" + strings.ReplaceAll(line, "`", "'") + "`"
}
