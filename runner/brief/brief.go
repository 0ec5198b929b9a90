// Package brief renders the prompts that agents receive, and the notes that carry a
// lane's learnings from one iteration to the next.
package brief

import (
	"bytes"
	"embed"
	"fmt"
	"strings"
	"sync"
	"text/template"
)

//go:embed *.md.tmpl
var templateFiles embed.FS

// loadTemplates parses the templates on first use, because most commands render none.
var loadTemplates = sync.OnceValue(parseTemplates)

func parseTemplates() *template.Template {
	funcs := template.FuncMap{
		"indent":    indent,
		"codeBlock": CodeBlock,
		"increment": func(i int) int { return i + 1 },
	}
	return template.Must(template.New("").Funcs(funcs).ParseFS(templateFiles, "*.md.tmpl"))
}

// render executes the template file name.md.tmpl with data.
func render(name string, data any) ([]byte, error) {
	var output bytes.Buffer
	if err := loadTemplates().ExecuteTemplate(&output, name+".md.tmpl", data); err != nil {
		return nil, fmt.Errorf("render the %s brief: %w", name, err)
	}
	return output.Bytes(), nil
}

// mustRender is [render] for data that consists of plain values. Only a defect in the template
// can make it panic, and TestTemplates_RenderEveryBranch excludes such defects.
func mustRender(name string, data any) []byte {
	output, err := render(name, data)
	if err != nil {
		panic(err)
	}
	return output
}

// indent indents every line of s after the first, so that s stays within one Markdown list item.
func indent(s string) string { return strings.ReplaceAll(s, "\n", "\n  ") }

// CodeBlock wraps s in a Markdown code block whose fence does not occur in s.
func CodeBlock(s string) string {
	fence := "```"
	for strings.Contains(s, fence) {
		fence += fence
	}
	return fence + "\n" + strings.TrimRight(s, "\n") + "\n" + fence
}
