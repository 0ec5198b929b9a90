package backlog

import (
	"bytes"
	"slices"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	goldmarktext "github.com/yuin/goldmark/text"
)

// block is a top-level Markdown block, or an item of a top-level list.
type block struct {
	// start and end are line indexes. end is exclusive, and is the start of the next block.
	start, end int
	// headingLevel is 0 unless the block is a heading.
	headingLevel int
	isListItem   bool
}

// splitBlocks splits markdown, which must have LF line endings, into lines and blocks. Each line keeps its newline.
func splitBlocks(markdown string) (lines []string, blocks []block) {
	lines = strings.SplitAfter(markdown, "\n")
	lineOffsets := make([]int, len(lines))
	for i := 1; i < len(lines); i++ {
		lineOffsets[i] = lineOffsets[i-1] + len(lines[i-1])
	}
	addBlock := func(node ast.Node, b block) {
		if node.Pos() < 0 {
			return
		}
		nextLineIndex, _ := slices.BinarySearch(lineOffsets, node.Pos()+1)
		b.start = nextLineIndex - 1
		b.end = len(lines)
		if len(blocks) > 0 {
			blocks[len(blocks)-1].end = b.start
		}
		blocks = append(blocks, b)
	}

	// The parser would not recognize a list with no-break spaces, which text copied from a web page often has.
	// Two spaces have the same length in bytes, so the offsets remain valid.
	normalized := bytes.ReplaceAll([]byte(markdown), []byte("\u00a0"), []byte("  "))
	document := goldmark.DefaultParser().Parse(goldmarktext.NewReader(normalized))
	for node := document.FirstChild(); node != nil; node = node.NextSibling() {
		switch node := node.(type) {
		case *ast.List:
			for item := node.FirstChild(); item != nil; item = item.NextSibling() {
				addBlock(item, block{isListItem: true})
			}
		case *ast.Heading:
			addBlock(node, block{headingLevel: node.Level})
		default:
			addBlock(node, block{})
		}
	}
	return lines, blocks
}

// sumLengths returns the total length of lines in bytes.
func sumLengths(lines []string) int {
	total := 0
	for _, line := range lines {
		total += len(line)
	}
	return total
}
