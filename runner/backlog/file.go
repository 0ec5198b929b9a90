package backlog

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/nightlane/nightlane/runner/text"
)

// readOptionalFile returns the text of the file at path, or "" if the file does not exist.
func readOptionalFile(path string) (string, error) {
	content, err := text.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return content, err
}

// updateFile opens path with os.O_RDWR and extraFlags, and passes the file and its content to update.
func updateFile(path string, extraFlags int, update func(*os.File, text.EncodedFile) error) error {
	file, err := os.OpenFile(path, os.O_RDWR|extraFlags, 0o644)
	if err != nil {
		return err
	}
	defer file.Close()
	content, err := text.OpenEncodedFile(file)
	if err != nil {
		return fmt.Errorf("read %s: %w", path, err)
	}
	return update(file, content)
}

// edit replaces the range from start to end of a file's decoded text with text. The zero value changes nothing.
type edit struct {
	start, end int
	text       string
}

// editFile applies the edit that computeEdit returns for the text of the file at path, and creates the file if necessary.
// All bytes outside the edited range are preserved, including the encoding and the line endings.
func editFile(path string, computeEdit func(markdown string) (edit, error)) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return updateFile(path, os.O_CREATE, func(file *os.File, content text.EncodedFile) error {
		change, err := computeEdit(content.Text)
		if err != nil || change == (edit{}) {
			return err
		}
		offset := content.ByteOffset(change.start)
		tail := append(content.Encode(change.text), content.Bytes[content.ByteOffset(change.end):]...)
		if _, err := file.WriteAt(tail, int64(offset)); err != nil {
			return err
		}
		return file.Truncate(int64(offset + len(tail)))
	})
}
