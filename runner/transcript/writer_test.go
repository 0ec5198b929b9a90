package transcript

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/nightlane/nightlane/runner/agent"
	"github.com/nightlane/nightlane/runner/ledger"
)

// assertParsedResult checks that parser has received resultLine.
func assertParsedResult(t *testing.T, parser agent.Parser) {
	t.Helper()
	if result, failure, detail := parser.Outcome(agent.Exit{}).ParseResult(); result.Summary != "kept" {
		t.Errorf("result = %+v, %s: %s", result, failure, detail)
	}
}

// assertStoredResult checks that the file at path contains resultLine, is private, and has at most maxSize bytes.
func assertStoredResult(t *testing.T, path string, maxSize int64) {
	t.Helper()
	parser := getClaudeAdapter().NewParser()
	requireNoError(t, Replay(getParentFS(path), transcriptName, parser))
	assertParsedResult(t, parser)
	info, err := os.Stat(path)
	requireNoError(t, err)
	if info.Size() > maxSize || info.Mode().Perm() != 0o600 {
		t.Errorf("file has %d bytes and mode %v, expected at most %d and 0600", info.Size(), info.Mode(), maxSize)
	}
}

func TestWriter_StoresRawLinesAndCountsInvalidLines(t *testing.T) {
	output := formatMessageLine("hi") + "\x1b[31mwarning\r\n\n\xff\xfe\n{\"type\":\"cut\n" + resultLine
	for _, chunkSize := range []int{1, 7, len(output)} {
		writer, path := createWriter(t)
		for chunk := range slices.Chunk([]byte(output), chunkSize) {
			writeChunks(t, writer, string(chunk))
		}
		status := writer.Status()
		if status.Closed || status.SkippedLines != 3 || status.Usage.Tokens() != 101 || len(writer.Changed()) != 1 {
			t.Errorf("before Close: status = %+v, %d notifications", status, len(writer.Changed()))
		}
		<-writer.Changed()
		requireNoError(t, writer.Close())
		status = writer.Status()
		expectedUsage := ledger.Usage{Input: 100, Output: 10, Cost: ledger.KnownCost(0.25)}
		if !status.Closed || status.Usage != expectedUsage || len(writer.Changed()) != 1 {
			t.Errorf("after Close: status = %+v, %d notifications", status, len(writer.Changed()))
		}
		if stored, _ := os.ReadFile(path); string(stored) != output+"\n" {
			t.Errorf("file content = %q, expected %q", stored, output+"\n")
		}
		if _, err := writer.Write([]byte("late")); !errors.Is(err, os.ErrClosed) {
			t.Errorf("Write after Close returned %v, expected os.ErrClosed", err)
		}
	}
}

func TestWriter_OversizedLineKeepsResultInBoundedMemory(t *testing.T) {
	for name, test := range map[string]struct{ prefix, repeated, suffix string }{
		"string":      {prefix: `"`, repeated: "x", suffix: `"`},
		"escapes":     {prefix: `"`, repeated: `\"é\u00e9\n`, suffix: `"`},
		"backslashes": {prefix: `"`, repeated: `\\`, suffix: `"`},
		"array":       {prefix: `[`, repeated: `{"lines":["+a ] }","-b"]},`, suffix: `0]`},
	} {
		t.Run(name, func(t *testing.T) {
			writer, path := createWriter(t)
			block := []byte(strings.Repeat(test.repeated, 4096))
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			writeChunks(t, writer, `{"big":`, test.prefix)
			for range (64 << 20) / len(block) {
				_, _ = writer.Write(block)
			}
			writeChunks(t, writer, test.suffix, ",", resultLine[1:], "\n")
			runtime.ReadMemStats(&after)
			if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 24<<20 {
				t.Errorf("allocated %d MB, expected at most 24", allocated>>20)
			}
			requireNoError(t, writer.Close())
			assertParsedResult(t, writer.parser)
			assertStoredResult(t, path, maxLineBytes)
		})
	}
}

func TestWriter_SkipsOversizedInvalidLines(t *testing.T) {
	writer, path := createWriter(t)
	for _, repeated := range []string{"x", "[", `{"a":`, `"`, "]"} {
		writeChunks(t, writer, strings.Repeat(repeated, 3*maxLineBytes), "\n")
	}
	writeChunks(t, writer, resultLine, "\n")
	if actual := writer.Status().SkippedLines; actual != 5 {
		t.Errorf("SkippedLines = %d, expected 5", actual)
	}
	assertStoredResult(t, path, maxLineBytes)
}

func TestWriter_KeepsResultAndTailAfterSizeLimit(t *testing.T) {
	writer, path := createWriter(t)
	writer.sizeLimit = 1 << 20
	padding := strings.Repeat(formatMessageLine(strings.Repeat("x", 2000)), 4000)
	writeChunks(t, writer, padding+resultLine+"\n"+padding)
	assertStoredResult(t, path, writer.sizeLimit+3*overflowTailBytes)
	writeChunks(t, writer, formatMessageLine("last message"))
	requireNoError(t, writer.Close())
	assertStoredResult(t, path, writer.sizeLimit+5*overflowTailBytes)
	rows := readAllRows(t, openReader(t, path), 1000)
	if !slices.ContainsFunc(rows, func(row Row) bool { return row.Kind == agent.KindNotice }) {
		t.Error("no row is a notice of the size limit")
	}
	if lastRow := rows[len(rows)-1]; lastRow.Text != "last message" {
		t.Errorf("last row = %v, expected the last message", lastRow)
	}
}

func TestWriter_ContinuesParsingAfterDiskError(t *testing.T) {
	writer, _ := createWriter(t)
	requireNoError(t, writer.file.Close())
	writeChunks(t, writer, formatMessageLine("hi"), resultLine, "\n")
	if err := writer.Close(); !errors.Is(err, os.ErrClosed) || !strings.Contains(fmt.Sprint(err), "write") {
		t.Errorf("Close returned %v, expected the write error", err)
	}
	assertParsedResult(t, writer.parser)
}

func BenchmarkWriter(b *testing.B) {
	writer, _ := createWriter(b)
	output := []byte(strings.Repeat(formatMessageLine(strings.Repeat("some words ", 180)), 500))
	b.SetBytes(int64(len(output)))
	for b.Loop() {
		for chunk := range slices.Chunk(output, 4096) {
			_, _ = writer.Write(chunk)
		}
	}
}
