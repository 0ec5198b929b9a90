package text

import (
	"bytes"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
)

// maxEncodedBytes is the size in UTF-16, with a byte order mark, of a text that is one character over [MaxFileBytes].
const maxEncodedBytes = 2*MaxFileBytes + 4

// EncodedFile is a file's raw and decoded content. It supports edits that preserve the encoding and the line endings.
type EncodedFile struct {
	Bytes []byte
	// Text is Bytes as decoded by [Read].
	Text string
}

// OpenEncodedFile reads and decodes r.
func OpenEncodedFile(r io.Reader) (EncodedFile, error) {
	raw, err := io.ReadAll(io.LimitReader(r, maxEncodedBytes))
	if err != nil {
		return EncodedFile{}, err
	}
	decoded, err := Read(bytes.NewReader(raw))
	return EncodedFile{Bytes: raw, Text: decoded}, err
}

// transcode converts s to the file's encoding.
func (f EncodedFile) transcode(s string) []byte {
	var byteOrder unicode.Endianness
	switch {
	case bytes.HasPrefix(f.Bytes, []byte("\xff\xfe")):
		byteOrder = unicode.LittleEndian
	case bytes.HasPrefix(f.Bytes, []byte("\xfe\xff")):
		byteOrder = unicode.BigEndian
	default:
		return []byte(s)
	}
	encoded, _ := unicode.UTF16(byteOrder, unicode.IgnoreBOM).NewEncoder().Bytes([]byte(s))
	return encoded
}

// Encode converts s to the file's encoding and line endings.
func (f EncodedFile) Encode(s string) []byte {
	if bytes.Contains(f.Bytes, f.transcode("\r\n")) {
		s = strings.ReplaceAll(s, "\n", "\r\n")
	}
	return f.transcode(s)
}

// ByteOffset converts textOffset, an offset in f.Text, to the corresponding offset in f.Bytes.
func (f EncodedFile) ByteOffset(textOffset int) int {
	offset := 0
	if byteOrderMark := f.transcode("\uFEFF"); bytes.HasPrefix(f.Bytes, byteOrderMark) {
		offset = len(byteOrderMark)
	}
	crlf, lf := f.transcode("\r\n"), f.transcode("\n")
	for line := range strings.Lines(f.Text[:textOffset]) {
		content, hasNewline := strings.CutSuffix(line, "\n")
		offset += len(f.transcode(content))
		switch {
		case hasNewline && bytes.HasPrefix(f.Bytes[offset:], crlf):
			offset += len(crlf)
		case hasNewline:
			offset += len(lf)
		}
	}
	return offset
}
