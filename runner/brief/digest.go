package brief

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/text"
)

const (
	// MaxDigestBytes limits the notes in a brief. The notes, the instructions and the result schema then total less than 16 KB.
	MaxDigestBytes = 11_000
	// maxRecentBytes is the share of MaxDigestBytes for recent iterations, which are included in full.
	maxRecentBytes = 6_000
	// maxSectionBytes limits the latest iteration, which is included even if it exceeds maxRecentBytes.
	maxSectionBytes = MaxDigestBytes - maxRecentBytes/2
	// maxEarliestBytes is the share for the lane's first learnings, which usually describe how the project works.
	maxEarliestBytes = 1_500
	// headingBytes is reserved for the heading of the condensed part.
	headingBytes      = 200
	maxLearningLength = 240
)

// RenderDigest renders at most [MaxDigestBytes] bytes of notes. Recent iterations are included in full.
// They are preceded by the earliest and the latest learnings of the older iterations. Rewound iterations are omitted.
func RenderDigest(iterations []ledger.Iteration) string {
	isRewound := func(iteration ledger.Iteration) bool { return iteration.Rewound }
	if slices.ContainsFunc(iterations, isRewound) {
		iterations = slices.DeleteFunc(slices.Clone(iterations), isRewound)
	}
	recent, older := renderRecentSections(iterations)
	if len(older) == 0 {
		return strings.TrimSpace(recent)
	}

	seen := map[string]bool{}
	earliest, coveredCount := condenseLearnings(slices.All(older), maxEarliestBytes, seen)
	remainingBytes := MaxDigestBytes - len(recent) - maxEarliestBytes - headingBytes
	latest, _ := condenseLearnings(slices.Backward(older[coveredCount:]), remainingBytes, seen)
	slices.Reverse(latest)

	heading := fmt.Sprintf("## Iterations 1 to %d, condensed (the full notes have the rest)\n\n", older[len(older)-1].N)
	return strings.TrimSpace(heading + strings.Join(earliest, "") + strings.Join(latest, "") + recent)
}

// renderRecentSections renders the last iterations that fit in maxRecentBytes, and returns the iterations before them.
func renderRecentSections(iterations []ledger.Iteration) (recent string, older []ledger.Iteration) {
	for older = iterations; len(older) > 0; older = older[:len(older)-1] {
		iteration := &older[len(older)-1]
		if iteration.Outcome == ledger.OutcomeRetrying {
			continue
		}
		section := renderIterationSection(iteration)
		if recent != "" && len(recent)+len(section) > maxRecentBytes {
			break
		}
		recent = text.Head(section, maxSectionBytes) + recent
	}
	return recent, older
}

// condenseLearnings returns one line for each learning and each shelved attempt in iterations, up to maxBytes in total.
// It skips the learnings in seen and adds the others to seen. coveredCount is the number of iterations that fit completely.
func condenseLearnings(iterations iter.Seq2[int, ledger.Iteration], maxBytes int, seen map[string]bool) (lines []string, coveredCount int) {
	totalBytes := 0
	for _, iteration := range iterations {
		learnings := iteration.Result.Learnings
		if iteration.Outcome == ledger.OutcomeShelved {
			learnings = append([]string{"did not work: " + cmp.Or(iteration.Result.Summary, iteration.Detail)}, learnings...)
		}
		for _, learning := range learnings {
			learning = text.SingleLine(text.Head(learning, 2*maxLearningLength), maxLearningLength)
			if seen[learning] {
				continue
			}
			line := fmt.Sprintf("- (%d) %s\n", iteration.N, learning)
			totalBytes += len(line)
			if totalBytes > maxBytes {
				return lines, coveredCount
			}
			lines = append(lines, line)
			seen[learning] = true
		}
		coveredCount++
	}
	return lines, coveredCount
}
