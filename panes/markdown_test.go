package panes

import (
	"slices"
	"strings"
	"testing"
)

func TestRenderMarkdown_HighlightsCodeBlock(t *testing.T) {
	countStyles := func(language string) int {
		styled := renderMarkdown(darkTheme(t), "```"+language+"\nreturn \"x\" // y\n```\n", 40)
		return len(slices.Compact(slices.Sorted(slices.Values(sgrPattern().FindAllString(strings.Join(styled, ""), -1)))))
	}
	if actual, plain := countStyles("go"), countStyles("text"); actual < plain+2 {
		t.Errorf("Go has %d styles, and plain text %d", actual, plain)
	}
}

func TestSplitSections_BoundedAndLossless(t *testing.T) {
	markdown := "# One\n\n```sh\n# a comment\n```\n\n## Two\n" + strings.Repeat("字", 5000) + "\n"
	sections := SplitSections(markdown)
	if strings.Join(sections, "") != markdown || !strings.Contains(sections[0], "# a comment") {
		t.Errorf("the sections are %q", sections)
	}
	for _, section := range sections {
		if len(section) > maxSectionBytes || strings.ToValidUTF8(section, "") != section {
			t.Errorf("a section of %d bytes is too long, or splits a character", len(section))
		}
	}
}
