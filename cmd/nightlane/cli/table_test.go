package cli

import (
	"strings"
	"testing"
)

func TestFormatTable_WrapsLastColumn(t *testing.T) {
	for width, expected := range map[int]string{
		0: `
LANE       STATE    WHY
1-cleanup  stopped  at its limit; go on with --max-iterations 50
2-精简     done
`,
		50: `
LANE       STATE    WHY
1-cleanup  stopped  at its limit; go on with
                    --max-iterations 50
2-精简     done
`,
		40: `
LANE       STATE
    WHY
1-cleanup  stopped
    at its limit; go on with
    --max-iterations 50
2-精简     done
`,
	} {
		rows := [][]string{{"LANE", "STATE", "WHY"}, {"1-cleanup", "stopped", "at its limit; go on with --max-iterations 50"}, {"2-精简", "done", ""}}
		if actual := "\n" + formatTable("", rows, width); actual != expected {
			t.Errorf("at %d columns:%sexpected:%s", width, actual, expected)
		}
	}
}

func TestDropColumnsToFit_DropsFewestColumns(t *testing.T) {
	for width, expected := range map[int]string{0: "LANE TOKENS TIME WHY", 18: "LANE TOKENS TIME WHY", 17: "LANE TIME WHY", 5: "LANE WHY"} {
		rows := dropColumnsToFit([][]string{{"LANE", "TOKENS", "TIME", "WHY"}, {"1-go", "9k", "1s", "the goal is met"}}, width, "TOKENS", "TIME")
		if actual := strings.Join(rows[0], " "); actual != expected || len(rows[1]) != len(rows[0]) {
			t.Errorf("at %d columns the table is %q, expected %s", width, rows, expected)
		}
	}
}
