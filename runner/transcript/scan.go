package transcript

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"

	"github.com/nightlane/nightlane/runner/agent"
)

// Replay passes every line of a stored transcript to parser, which can then classify a call whose exit was not observed.
func Replay(fsys fs.FS, name string, parser agent.Parser) error {
	if err := scanFile(fsys, name, func(line []byte) { parser.Track(line) }); err != nil {
		return fmt.Errorf("replay transcript: %w", err)
	}
	return nil
}

// ScanMatchingLines calls visit for each line of the file called name that contains substring.
// line is valid only during the call. Read errors are ignored.
func ScanMatchingLines(fsys fs.FS, name, substring string, visit func(line []byte)) {
	pattern := []byte(substring)
	_ = scanFile(fsys, name, func(line []byte) {
		if bytes.Contains(line, pattern) {
			visit(line)
		}
	})
}

// scanFile calls visit for every line of a file, including a last line without a newline.
// Its memory use does not depend on the size of the file or of its lines.
func scanFile(fsys fs.FS, name string, visit func(line []byte)) error {
	file, err := fsys.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	splitter := lineSplitter{onLine: func(line []byte, _ int64) { visit(line) }}
	if _, err := io.Copy(&splitter, file); err != nil {
		return err
	}
	splitter.flush()
	return nil
}
