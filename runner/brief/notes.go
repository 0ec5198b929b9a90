package brief

import (
	"fmt"
	"strings"

	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/text"
)

// RenderNotes renders the complete notes file of a lane.
func RenderNotes(lane *ledger.LaneState, history ledger.History) string {
	var notes strings.Builder
	fmt.Fprintf(&notes, "# %s\n", lane.Title)
	if len(lane.Settings.Verify) == 0 {
		notes.WriteString("\nThis lane is unverified: it has no verify command.\n")
	}
	instructions := lane.Instructions
	for i := range history {
		for len(instructions) > 0 && instructions[0].DeliveredIteration == i+1 {
			notes.WriteString(renderInstructionSection(instructions[0]))
			instructions = instructions[1:]
		}
		notes.WriteString(renderIterationSection(&history[i]))
	}
	return notes.String()
}

// RenderLastNote renders the text that the last finished iteration appends to the output of [RenderNotes].
func RenderLastNote(lane *ledger.LaneState) string {
	var note strings.Builder
	last := lane.LastFinished()
	for _, instruction := range lane.Instructions {
		if instruction.DeliveredIteration == last.N {
			note.WriteString(renderInstructionSection(instruction))
		}
	}
	note.WriteString(renderIterationSection(&last))
	return note.String()
}

func renderInstructionSection(instruction ledger.Instruction) string {
	return text.CloseOpenFence("\n## From you\n\n" + instruction.Text + "\n")
}

func renderIterationSection(iteration *ledger.Iteration) string {
	var section strings.Builder
	writeParagraph := func(label, body string) {
		if body != "" {
			section.WriteString(text.CloseOpenFence("\n" + label + body + "\n"))
		}
	}
	writeList := func(label string, items []string) {
		writeParagraph(label+"\n\n- ", strings.Join(items, "\n- "))
	}

	result := &iteration.Result
	outcome := strings.TrimSpace(string(iteration.Outcome) + " " + git.ShortID(iteration.Commit))
	fmt.Fprintf(&section, "\n## Iteration %d: %s\n", iteration.N, outcome)
	writeParagraph("", result.Summary)
	if iteration.Rewound {
		writeParagraph("", "The user has since rewound the lane to before this.")
	}
	if iteration.Failure != "" && iteration.Detail != result.Summary {
		writeParagraph("`"+string(iteration.Failure)+"`: ", iteration.Detail)
	}
	if iteration.Shelf != "" {
		writeParagraph("Rolled back, and kept at ", "`"+iteration.Shelf+"`")
	}
	writeList("Changed:", result.Changes)
	writeList("Learned:", result.Learnings)
	if iteration.Metric != nil && iteration.Outcome == ledger.OutcomeCommitted {
		writeParagraph("Metric: ", fmt.Sprint(*iteration.Metric))
	}
	writeParagraph("Conclusion: ", result.Conclusion)
	writeParagraph("Not verified: ", result.NotVerified)
	writeParagraph("Asked: ", result.Question.Text)
	writeParagraph("Next: ", result.Next)
	return section.String()
}
