package transcript

import (
	"bytes"
	"fmt"
	"slices"
	"unicode/utf8"
)

const (
	// keptStringBytes is the number of bytes kept from each end of a long string.
	keptStringBytes = 16 << 10
	// arrayCutoffBytes is the output length after which the remaining elements of an array are dropped.
	arrayCutoffBytes = maxLineBytes / 2
	// smallArrayBytes is the size up to which an array is kept even after arrayCutoffBytes, which preserves the lists in a result.
	smallArrayBytes = 8 << 10
	maxJSONDepth    = 1000
)

// jsonShortener rewrites one line of any length as valid JSON of at most maxLineBytes, by removing the middle
// of long strings and the end of long arrays. If that is not enough, the result is the beginning
// of the line, which is invalid JSON and which every parser therefore ignores.
type jsonShortener struct {
	output []byte
	// stack contains the unclosed objects and arrays, outermost first.
	stack []jsonContainer
	// skipDepth is the depth of the array whose remaining elements are being dropped, or 0.
	skipDepth int
	// failed is true once the output exceeds maxLineBytes or maxJSONDepth.
	failed bool

	inString, escaped bool
	// head and tail are the two ends of the current string. hasGap is true if bytes between them were dropped.
	head, tail []byte
	hasGap     bool
}

type jsonContainer struct {
	isArray bool
	// outputIndex is the index of the opening bracket in the output.
	outputIndex int
}

func (s *jsonShortener) write(data []byte) {
	for len(data) > 0 && !s.failed {
		if s.inString {
			data = s.consumeString(data)
		} else {
			s.consumeByte(data[0])
			data = data[1:]
		}
		s.failed = len(s.output) > maxLineBytes || len(s.stack) > maxJSONDepth
	}
}

// consumeByte handles one byte outside a string.
func (s *jsonShortener) consumeByte(c byte) {
	depth := len(s.stack)
	switch c {
	case '"':
		s.inString = true
		s.head, s.tail = s.head[:0], s.tail[:0]
		s.hasGap = false
	case '{', '[':
		s.stack = append(s.stack, jsonContainer{isArray: c == '[', outputIndex: len(s.output)})
	case '}', ']':
		if depth == s.skipDepth {
			s.skipDepth = 0
		}
		s.stack = s.stack[:max(depth-1, 0)]
	case ',':
		if s.skipDepth == 0 && s.isInOversizedArray() {
			s.skipDepth = depth
		}
	}
	if s.skipDepth == 0 {
		s.output = append(s.output, c)
	}
}

func (s *jsonShortener) isInOversizedArray() bool {
	if len(s.stack) == 0 {
		return false
	}
	innermost := s.stack[len(s.stack)-1]
	return innermost.isArray && len(s.output) > max(arrayCutoffBytes, innermost.outputIndex+smallArrayBytes)
}

// consumeString consumes data up to the end of the current string, and returns the remainder.
func (s *jsonShortener) consumeString(data []byte) []byte {
	quoteIndex := s.findClosingQuote(data)
	headCount := min(quoteIndex, keptStringBytes-len(s.head))
	s.head = append(s.head, data[:headCount]...)
	switch content := data[headCount:quoteIndex]; {
	case len(content) > keptStringBytes:
		s.tail = append(s.tail[:0], content[len(content)-keptStringBytes:]...)
		s.hasGap = true
	case len(s.tail)+len(content) > 2*keptStringBytes:
		s.tail = slices.Delete(s.tail, 0, len(s.tail)-keptStringBytes)
		s.tail = append(s.tail, content...)
		s.hasGap = true
	default:
		s.tail = append(s.tail, content...)
	}
	if quoteIndex == len(data) {
		return nil
	}
	s.inString = false
	if s.skipDepth == 0 {
		s.emitString()
	}
	return data[quoteIndex+1:]
}

// findClosingQuote returns the index of the first unescaped quote in data, or len(data).
// It updates s.escaped, because an escape sequence can span two writes.
func (s *jsonShortener) findClosingQuote(data []byte) int {
	for index := 0; ; index++ {
		segment, _, _ := bytes.Cut(data[index:], []byte(`"`))
		index += len(segment)
		backslashCount := len(segment) - len(bytes.TrimRight(segment, `\`))
		continuesEscape := s.escaped && backslashCount == len(segment)
		s.escaped = (backslashCount%2 == 1) != continuesEscape
		if index == len(data) || !s.escaped {
			return index
		}
		s.escaped = false
	}
}

// emitString appends the current string and its closing quote to the output.
func (s *jsonShortener) emitString() {
	if s.hasGap {
		headEnd := len(s.head) - 1
		for headEnd > 0 && !isSafeSplitIndex(s.head, headEnd) {
			headEnd--
		}
		tailStart := len(`\u0000`)
		for tailStart < len(s.tail) && !isSafeSplitIndex(s.tail, tailStart) {
			tailStart++
		}
		s.output = fmt.Appendf(s.output, `%s … %s"`, s.head[:headEnd], s.tail[tailStart:])
		return
	}
	s.output = append(s.output, s.head...)
	s.output = append(s.output, s.tail...)
	s.output = append(s.output, '"')
}

// isSafeSplitIndex reports whether content[i] is certainly not inside a UTF-8 sequence or an escape sequence.
func isSafeSplitIndex(content []byte, i int) bool {
	if content[i] == '\\' {
		return content[i-1] != '\\'
	}
	return utf8.RuneStart(content[i]) && bytes.IndexByte(content[max(i-len(`\u000`), 0):i], '\\') < 0
}

// getResult returns the shortened line.
func (s *jsonShortener) getResult() []byte {
	if s.failed || s.inString {
		return append(s.output[:min(len(s.output), keptStringBytes)], "…"...)
	}
	return s.output
}
