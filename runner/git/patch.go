package git

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strconv"
	"strings"

	"github.com/nightlane/nightlane/runner/text"
)

// maxPatchLineBytes is the length at which a patch line is truncated.
const maxPatchLineBytes = 4096

// Patch is a parsed diff. The lines of all files are in one slice, so that a viewer can index any line directly.
type Patch struct {
	Files []PatchFile
	Lines []PatchLine
	// Truncated reports that the diff exceeds the line limit.
	// Files is then still complete, but its line counts cover only Lines.
	Truncated bool
}

// PatchFile is one file that a patch changes.
type PatchFile struct {
	Path string
	// From is the previous path of a renamed file, and otherwise empty.
	From           string
	Added, Removed int
	Binary         bool
	// Note describes a change other than to the content, such as "new" or "mode 100755".
	Note string
}

// LineKind is the type of a patch line. Its value is the line's first byte in git's output.
type LineKind byte

// Line kinds.
const (
	FileLine       LineKind = 'd'
	HunkLine       LineKind = '@'
	AnnotationLine LineKind = '\\'
	ContextLine    LineKind = ' '
	AddedLine      LineKind = '+'
	RemovedLine    LineKind = '-'
)

// PatchLine is one line of a patch.
type PatchLine struct {
	// Text is the line without its prefix byte. It is the whole header for a HunkLine, and empty for a FileLine.
	Text string
	// File is an index into [Patch.Files].
	File int
	// Old and New are line numbers. Each is meaningful only if that version of the file has the line.
	Old, New int
	Kind     LineKind
}

// ReadPatch compares the commits from and to, with rename detection, and kills git after maxLines lines.
// It runs no external diff program or textconv filter. It counts the changed lines itself,
// because with --numstat git compares every file before it prints the first line.
func (g Git) ReadPatch(ctx context.Context, from, to string, maxLines int) (Patch, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, "git", "diff-tree", "-r", "-M", "-z", "--raw", "--patch",
		"--no-ext-diff", "--no-textconv", "--end-of-options", from, to, "--")
	cmd.Dir = g.Dir
	cmd.Env = g.WithConfig("diff.suppressBlankEmpty", "false").Env
	cmd.Stderr = &stderr
	pipe, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return Patch{}, wrapRunError("diff-tree", "", err)
	}
	reader := bufio.NewReaderSize(pipe, 64<<10)
	patch := parsePatch(reader, maxLines)
	if patch.Truncated {
		cancel()
	}
	_, _ = io.Copy(io.Discard, reader)
	if err := cmd.Wait(); err != nil && !patch.Truncated {
		return Patch{}, wrapRunError("diff-tree", stderr.String(), err)
	}
	return patch, nil
}

// patchParser is the state of parsing the --patch output.
type patchParser struct {
	Patch
	// fileIndex is the index of the current file in Files, or -1 before the first file.
	fileIndex        int
	fileHeader       string
	inHunk           bool
	oldLine, newLine int
}

// parsePatch parses the output of "diff-tree -z --raw --patch".
func parsePatch(reader *bufio.Reader, maxLines int) Patch {
	parser := patchParser{Patch: Patch{Files: parseRawListing(reader)}, fileIndex: -1}
	for line := readLine(reader); line != ""; line = readLine(reader) {
		if len(parser.Lines) >= maxLines {
			parser.Truncated = true
			break
		}
		parser.parseLine(line)
	}
	return parser.Patch
}

// parseRawListing parses the --raw output, which has unquoted paths in the same order as the patch.
func parseRawListing(reader *bufio.Reader) []PatchFile {
	readField := func() string {
		field, _ := reader.ReadString(0)
		return strings.TrimSuffix(field, "\x00")
	}
	var files []PatchFile
	for entry := readField(); entry != ""; entry = readField() {
		var file PatchFile
		if isRename := strings.Contains(entry, " R"); isRename {
			file.From = readField()
		}
		file.Path = readField()
		files = append(files, file)
	}
	return files
}

func (p *patchParser) parseLine(line string) {
	switch {
	case strings.HasPrefix(line, "diff --git "):
		p.parseFileHeader(line)
	case p.fileIndex < 0:
	case LineKind(line[0]) == HunkLine:
		p.parseHunkHeader(line)
	case p.inHunk:
		p.parseHunkLine(line)
	default:
		p.Files[p.fileIndex].parseExtendedHeader(line)
	}
}

func (p *patchParser) parseFileHeader(header string) {
	p.inHunk = false
	// Git repeats the header for a file whose type changed, such as a file that became a symbolic link.
	if header == p.fileHeader || p.fileIndex+1 == len(p.Files) {
		return
	}
	p.fileHeader = header
	p.fileIndex++
	p.appendLine(FileLine, "")
}

func (p *patchParser) parseHunkHeader(header string) {
	var oldRange, newRange string
	_, _ = fmt.Sscanf(header, "@@ -%s +%s", &oldRange, &newRange)
	p.inHunk = true
	p.oldLine = parseRangeStart(oldRange) - 1
	p.newLine = parseRangeStart(newRange) - 1
	p.appendLine(HunkLine, header)
}

func (p *patchParser) parseHunkLine(line string) {
	kind := LineKind(line[0])
	switch kind {
	case ContextLine:
		p.oldLine++
		p.newLine++
	case AddedLine:
		p.newLine++
		p.Files[p.fileIndex].Added++
	case RemovedLine:
		p.oldLine++
		p.Files[p.fileIndex].Removed++
	default:
	}
	p.appendLine(kind, line[1:])
}

func (p *patchParser) appendLine(kind LineKind, content string) {
	p.Lines = append(p.Lines, PatchLine{Text: content, File: p.fileIndex, Old: p.oldLine, New: p.newLine, Kind: kind})
}

// parseRangeStart returns START from a hunk range of the form "START" or "START,COUNT".
func parseRangeStart(hunkRange string) int {
	digits, _, _ := strings.Cut(hunkRange, ",")
	start, _ := strconv.Atoi(digits)
	return start
}

// parseExtendedHeader updates f from one of the lines between a file header and the first hunk.
func (f *PatchFile) parseExtendedHeader(header string) {
	switch {
	case strings.HasPrefix(header, "Binary files "):
		f.Binary = true
	case strings.HasPrefix(header, "new file") && f.Note != "":
		f.Note = "type changed"
	case strings.HasPrefix(header, "new file"):
		f.Note = "new"
	case strings.HasPrefix(header, "deleted file"):
		f.Note = "deleted"
	case strings.HasPrefix(header, "new mode"):
		f.Note = strings.TrimPrefix(header, "new ")
	}
}

// readLine returns the next line, truncated to maxPatchLineBytes, or "" at EOF. A patch has no empty lines.
func readLine(reader *bufio.Reader) string {
	data, err := reader.ReadSlice('\n')
	line := text.Head(string(bytes.TrimSuffix(data, []byte("\n"))), maxPatchLineBytes)
	for errors.Is(err, bufio.ErrBufferFull) {
		_, err = reader.ReadSlice('\n')
	}
	return line
}
