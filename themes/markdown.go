package themes

import "charm.land/glamour/v2/ansi"

// Markdown returns glamour's styles. They have no margins, because the pane's frame adds padding.
func (t *Theme) Markdown() ansi.StyleConfig {
	p := t.palette
	on := new(true)
	block := func(s ansi.StylePrimitive) ansi.StyleBlock { return ansi.StyleBlock{StylePrimitive: s} }
	return ansi.StyleConfig{
		Heading:        block(ansi.StylePrimitive{BlockSuffix: "\n", Bold: on}),
		H1:             block(markdownColor(p.accent)),
		H2:             block(markdownColor(p.accent)),
		BlockQuote:     ansi.StyleBlock{StylePrimitive: markdownColor(p.muted), Indent: new(uint(1)), IndentToken: new("│ ")},
		List:           ansi.StyleList{LevelIndent: 2},
		Item:           ansi.StylePrimitive{BlockPrefix: "• "},
		Enumeration:    ansi.StylePrimitive{BlockPrefix: ". "},
		Task:           ansi.StyleTask{Ticked: "[x] ", Unticked: "[ ] "},
		Strong:         ansi.StylePrimitive{Bold: on},
		Emph:           ansi.StylePrimitive{Italic: on},
		Strikethrough:  ansi.StylePrimitive{CrossedOut: on},
		HorizontalRule: ansi.StylePrimitive{Color: markdownColor(p.faint).Color, Format: "\n────────\n"},
		Link:           ansi.StylePrimitive{Color: markdownColor(p.muted).Color, Underline: on},
		LinkText:       markdownColor(p.info),
		Image:          markdownColor(p.muted),
		ImageText:      markdownColor(p.info),
		Code:           block(markdownColor(p.info)),
		CodeBlock:      ansi.StyleCodeBlock{StyleBlock: ansi.StyleBlock{Margin: new(uint(2))}, Theme: p.syntax},
	}
}

func markdownColor(color string) ansi.StylePrimitive {
	if color == "" {
		return ansi.StylePrimitive{}
	}
	return ansi.StylePrimitive{Color: &color}
}
