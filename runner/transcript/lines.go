package transcript

import (
	"bytes"
)

// maxLineBytes is the length of the longest line that is kept unchanged.
const maxLineBytes = 1 << 20

// lineSplitter splits a stream into lines, and incrementally shortens a line that exceeds maxLineBytes.
type lineSplitter struct {
	// onLine receives each line without its newline. line is valid only during the call.
	// inputSize is the number of bytes that the line occupied in the stream.
	onLine func(line []byte, inputSize int64)

	// The incomplete line is in partial, or in shortener once it exceeds maxLineBytes.
	partial   []byte
	shortener *jsonShortener
	inputSize int64
}

// Write never fails.
func (s *lineSplitter) Write(data []byte) (int, error) {
	for chunk := range bytes.Lines(data) {
		s.inputSize += int64(len(chunk))
		chunk, hasNewline := bytes.CutSuffix(chunk, []byte("\n"))
		switch {
		case s.shortener != nil:
			s.shortener.write(chunk)
		case len(s.partial)+len(chunk) > maxLineBytes:
			s.shortener = &jsonShortener{}
			s.shortener.write(s.partial)
			s.shortener.write(chunk)
		case hasNewline && len(s.partial) == 0:
			s.emitLine(chunk)
			continue
		default:
			s.partial = append(s.partial, chunk...)
		}
		if hasNewline {
			s.flush()
		}
	}
	return len(data), nil
}

// flush emits the incomplete line, if there is one.
func (s *lineSplitter) flush() {
	if s.shortener != nil {
		s.emitLine(s.shortener.getResult())
	} else if s.inputSize > 0 {
		s.emitLine(s.partial)
	}
}

func (s *lineSplitter) emitLine(line []byte) {
	s.onLine(line, s.inputSize)
	s.partial = s.partial[:0]
	s.shortener = nil
	s.inputSize = 0
}
