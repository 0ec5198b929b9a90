package text

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxFileBytes limits the decoded size of every file that a user writes for Nightlane.
const MaxFileBytes = 1 << 20

// Read decodes r to UTF-8 text with LF line endings. The input is UTF-8, or UTF-16 with a byte order mark.
func Read(r io.Reader) (string, error) {
	var raw bytes.Buffer
	decoder := transform.NewReader(io.TeeReader(r, &raw), unicode.BOMOverride(transform.Nop))
	decoded, err := io.ReadAll(io.LimitReader(decoder, MaxFileBytes+1))
	s := string(decoded)
	codeUnitBytes := len(EncodedFile{Bytes: raw.Bytes()}.transcode("\n"))
	switch {
	case err != nil:
		return "", err
	case len(s) > MaxFileBytes:
		return "", errors.New("text exceeds the limit of 1 MB; shorten it, or move most of it to a file in the repository and give its path")
	case !utf8.ValidString(s) || strings.ContainsRune(s, 0):
		return "", errors.New("content is not UTF-8 text; save it as UTF-8")
	case raw.Len()%codeUnitBytes != 0:
		return "", errors.New("UTF-16 content ends in an incomplete code unit; save the file again")
	}
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(s), nil
}

// ReadFile applies [Read] to the file at path.
func ReadFile(path string) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	s, err := Read(f)
	if err != nil {
		return "", fmt.Errorf("read %s: %w", path, err)
	}
	return s, nil
}
