package panes

import (
	"path"
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/alecthomas/chroma/v2"
	"github.com/alecthomas/chroma/v2/lexers"

	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/text"
	"github.com/nightlane/nightlane/themes"
)

// chunkLines is the number of diff lines that are highlighted together.
const chunkLines = 128

// Syntax maps a chunk index and a line index to the line's tokens. It covers only a few chunks, and is immutable.
type Syntax map[int]map[int][]chroma.Token

// ChunkIndex returns the index of the chunk that contains line, for [Diff.Highlight].
func ChunkIndex(line int) int { return line / chunkLines }

// Highlight returns the tokens of chunk and its neighbours. It is slow; do not call it in the update loop.
func (d Diff) Highlight(chunk int) Syntax {
	next := Syntax{}
	for c := max(chunk-1, 0); c <= chunk+2; c++ {
		next[c] = d.Syntax[c]
		if next[c] == nil {
			next[c] = d.tokenize(c*chunkLines, min((c+1)*chunkLines, len(d.Lines)))
		}
	}
	return next
}

// tokenize lexes the lines from start to end. Each side of a hunk is one input, so that a comment or string can span lines.
func (d Diff) tokenize(start, end int) map[int][]chroma.Token {
	tokens := map[int][]chroma.Token{}
	var lexer chroma.Lexer
	var oldLines, newLines []int
	flush := func() {
		d.tokenizeSide(lexer, oldLines, tokens)
		d.tokenizeSide(lexer, newLines, tokens)
		oldLines, newLines = nil, nil
	}
	file := -1
	for i := start; i < end; i++ {
		line := d.Lines[i]
		switch line.Kind {
		case git.ContextLine, git.AddedLine, git.RemovedLine:
			if line.File != file {
				file = line.File
				lexer = lexers.Match(path.Base(d.Files[line.File].Path))
			}
			if line.Kind != git.AddedLine {
				oldLines = append(oldLines, i)
			}
			if line.Kind != git.RemovedLine {
				newLines = append(newLines, i)
			}
		default:
			flush()
		}
	}
	flush()
	return tokens
}

func (d Diff) tokenizeSide(lexer chroma.Lexer, lines []int, result map[int][]chroma.Token) {
	if lexer == nil || len(lines) == 0 {
		return
	}
	var source strings.Builder
	for _, i := range lines {
		source.WriteString(escapeCode(d.Lines[i].Text) + "\n")
	}
	tokens, err := chroma.Tokenise(chroma.Coalesce(lexer), nil, source.String())
	if err != nil {
		return
	}
	for y, line := range chroma.SplitTokensIntoLines(tokens) {
		var lexed strings.Builder
		for x := range line {
			line[x].Value = strings.TrimSuffix(line[x].Value, "\n")
			lexed.WriteString(line[x].Value)
		}
		// Tokens that differ from the source are discarded, so that a lexer cannot alter the code under review.
		if y < len(lines) && lexed.String() == escapeCode(d.Lines[lines[y]].Text) {
			result[lines[y]] = line
		}
	}
}

var codeEscaper = strings.NewReplacer("\t", "    ", "\x1b", "^[")

// escapeCode replaces the control characters in line with visible ones. It does not remove them, because a reviewer must see them.
func escapeCode(line string) string {
	line = codeEscaper.Replace(strings.TrimSuffix(line, "\r"))
	return strings.Map(func(r rune) rune {
		if !isPrintableASCII(r) && text.Clean(string(r)) == "" {
			return '\uFFFD'
		}
		return r
	}, line)
}

// styleTokens returns one span for each run of tokens with the same style, because rendering a span is slow.
func styleTokens(t *themes.Theme, tokens []chroma.Token) (c cell) {
	var last *lipgloss.Style
	for _, token := range tokens {
		if style := tokenStyle(t, token.Type); style != last {
			c = append(c, newSpan("", *style))
			last = style
		}
		c[len(c)-1].text += token.Value
	}
	return c
}

func tokenStyle(t *themes.Theme, kind chroma.TokenType) *lipgloss.Style {
	switch {
	case kind.InCategory(chroma.Comment):
		return &t.Muted
	case kind.InCategory(chroma.Keyword), kind == chroma.NameTag:
		return &t.Accent
	case kind.InSubCategory(chroma.LiteralString):
		return &t.Warning
	case kind.InCategory(chroma.Literal), kind == chroma.NameFunction, kind == chroma.NameBuiltin, kind == chroma.NameClass:
		return &t.Info
	case kind == chroma.GenericHeading, kind == chroma.GenericSubheading:
		return &t.Strong
	}
	return &t.Text
}
