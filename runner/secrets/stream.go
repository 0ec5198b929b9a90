package secrets

import (
	"errors"
	"io"
	"strings"
	"sync"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A file is scanned in overlapping chunks. Each chunk finds the secrets that start within
// strideBytes, and includes the context before and after them that a match depends on.
const (
	strideBytes     = 256 << 10
	lookbehindBytes = 1 << 10
	lookaheadBytes  = maxSecretBytes + 1<<10
)

type chunkBuffer = [lookbehindBytes + strideBytes + lookaheadBytes]byte

var chunkPool = sync.Pool{New: func() any { return new(chunkBuffer) }}

// FileMatch is a secret in a file.
type FileMatch struct {
	Kind string
	// Line is the 1-based number of the line on which the secret starts.
	Line int
	// Secret must not be stored or displayed.
	Secret string
}

// ScanFile calls report for each secret in content, which is the file at path in a repository.
// It decodes UTF-16 that has a byte order mark, and uses a fixed amount of memory.
func ScanFile(path string, content io.Reader, report func(FileMatch)) error {
	content = transform.NewReader(content, unicode.BOMOverride(transform.Nop))
	buffer, _ := chunkPool.Get().(*chunkBuffer)
	defer chunkPool.Put(buffer)
	retainedBytes := 0 // the overlap with the previous chunk, at the start of buffer
	from := 0
	line := 1 // the line number at offset from
	for {
		n, err := io.ReadFull(content, buffer[retainedBytes:])
		chunk := string(buffer[:retainedBytes+n])
		to := len(chunk)
		if err == nil {
			to -= lookaheadBytes
		}
		for _, match := range mergeOverlapping(append(findMatches(path, chunk), findFileCredentials(path, chunk)...)) {
			if match.Start >= from && match.Start < to {
				line += strings.Count(chunk[from:match.Start], "\n")
				from = match.Start
				report(FileMatch{Kind: match.Kind, Line: line, Secret: strings.Clone(chunk[match.Start:match.End])})
			}
		}
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return nil
		}
		if err != nil {
			return err
		}
		line += strings.Count(chunk[from:to], "\n")
		retainedBytes = copy(buffer[:], chunk[to-lookbehindBytes:])
		from = lookbehindBytes
	}
}

// FindRedactablePrefix returns the length of the longest prefix of output that can be redacted before more output arrives.
// It excludes an incomplete line and an incomplete private key, up to a limit.
func FindRedactablePrefix(output string) int {
	length := strings.LastIndexAny(output, "\r\n") + 1
	if len(output)-length > 2*maxSecretBytes {
		length = len(output) - maxSecretBytes
		for _, match := range FindAll(output) {
			if match.Start < length && match.End > length {
				length = match.End
			}
		}
	}
	keyStart := strings.LastIndex(output[:length], "-----BEGIN ")
	if keyStart >= 0 && len(output)-keyStart < maxSecretBytes && !strings.Contains(output[keyStart:length], "-----END ") {
		return strings.LastIndexAny(output[:keyStart], "\r\n") + 1
	}
	return length
}
