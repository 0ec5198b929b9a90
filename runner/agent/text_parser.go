package agent

import (
	"slices"
	"strings"

	"github.com/nightlane/nightlane/runner/text"
)

// textTailBytes is the minimum number of bytes at the end of plain-text output that are searched for the answer.
const textTailBytes = 256 << 10

// textParser parses plain-text output. The format has no final event, so exit code 0 marks a complete call.
type textParser struct{ tail []byte }

func (p *textParser) Track(line []byte) bool {
	p.tail = append(p.tail, line...)
	p.tail = trimToTail(append(p.tail, '\n'), textTailBytes)
	return true
}

func (p *textParser) Parse(line []byte) ([]Event, bool) {
	p.Track(line)
	return newTextEvents(KindMessage, string(line)), true
}

// Progress always reports Busy, because a plain-text command may print nothing until it exits.
func (*textParser) Progress() Progress { return Progress{Busy: true} }

func (p *textParser) Outcome(exit Exit) (outcome Outcome) {
	output := strings.TrimSpace(text.Clean(string(p.tail)))
	if exit.Code == 0 && output != "" {
		return Outcome{Answer: extractAnswer(output)}
	}
	outcome.Failure, outcome.Detail = classifyIncompleteCall(exit, output != "", exit.Stderr)
	return outcome.withResetTime(exit)
}

// trimToTail shrinks buffer in place to its last tailBytes bytes. It does so only
// when buffer exceeds twice that size, which amortizes the cost of the copy.
func trimToTail(buffer []byte, tailBytes int) []byte {
	if len(buffer) <= 2*tailBytes {
		return buffer
	}
	return slices.Delete(buffer, 0, len(buffer)-tailBytes)
}
