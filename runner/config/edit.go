package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/nightlane/nightlane/runner/text"
)

// AppendListItem returns content, a config file, with item added to the list setting keyName.
// It only inserts text, so the comments, the layout, the encoding and the line endings are preserved.
func AppendListItem(content []byte, keyName, item string) ([]byte, error) {
	file, err := text.OpenEncodedFile(bytes.NewReader(content))
	if err != nil {
		return nil, err
	}
	path := strings.Split(keyName, ".")
	documents, err := parseDocuments(file.Text)
	if err != nil {
		return nil, err
	}
	existing := listItems(documents, path)
	if slices.Contains(existing, item) {
		return content, nil
	}
	editor := listEditor{source: file.Text, item: text.QuoteJSON(item)}
	edited := slices.Clone(content)
	for _, edit := range slices.Backward(editor.planEdits(documents, path)) {
		edited = slices.Replace(edited, file.ByteOffset(edit.start), file.ByteOffset(edit.end), file.Encode(edit.text)...)
	}
	// YAML has forms, such as anchors and multi-line scalars, that the insertion does not fit.
	if !hasListItems(edited, path, append(existing, item)) {
		return nil, fmt.Errorf("the layout of %s is not supported; add %s to that key in an editor", keyName, editor.item)
	}
	return edited, nil
}

func hasListItems(content []byte, path, expected []string) bool {
	source, readErr := text.Read(bytes.NewReader(content))
	documents, parseErr := parseDocuments(source)
	actual := listItems(documents, path)
	return readErr == nil && parseErr == nil && slices.Equal(slices.Sorted(slices.Values(actual)), slices.Sorted(slices.Values(expected)))
}

// parseDocuments returns the root node of each document in source.
func parseDocuments(source string) (roots []*yaml.Node, err error) {
	decoder := yaml.NewDecoder(strings.NewReader(source))
	for {
		var document yaml.Node
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			return roots, nil
		}
		if err != nil {
			return nil, err
		}
		roots = append(roots, document.Content...)
	}
}

// yamlEntry is the deepest existing node on a key path.
type yamlEntry struct {
	// key is nil if value is the root of a document.
	key, value *yaml.Node
	// inFlow is set if the entry is inside braces.
	inFlow bool
	// missingPath contains the key segments below value that do not exist.
	missingPath []string
}

// findDeepestEntry returns the entry under parent that matches most of parent.missingPath.
func findDeepestEntry(parent yamlEntry) yamlEntry {
	deepest := parent
	if len(parent.missingPath) == 0 || parent.value.Kind != yaml.MappingNode {
		return deepest
	}
	for pair := range slices.Chunk(parent.value.Content, 2) {
		if strings.EqualFold(strings.TrimSpace(pair[0].Value), parent.missingPath[0]) {
			child := yamlEntry{key: pair[0], value: pair[1], inFlow: parent.value.Style&yaml.FlowStyle != 0, missingPath: parent.missingPath[1:]}
			if entry := findDeepestEntry(child); len(entry.missingPath) < len(deepest.missingPath) {
				deepest = entry
			}
		}
	}
	return deepest
}

// findEntry returns the deepest entry for path in documents. Its value is nil if there is no document.
func findEntry(documents []*yaml.Node, path []string) yamlEntry {
	deepest := yamlEntry{missingPath: path}
	for _, root := range documents {
		if entry := findDeepestEntry(yamlEntry{value: root, missingPath: path}); len(entry.missingPath) <= len(deepest.missingPath) {
			deepest = entry
		}
	}
	return deepest
}

// listItems returns the values of the list at path. A scalar is a list of one item.
func listItems(documents []*yaml.Node, path []string) (items []string) {
	entry := findEntry(documents, path)
	if len(entry.missingPath) > 0 || entry.value.ShortTag() == nullTag {
		return nil
	}
	list := resolveAlias(entry.value)
	if list.Kind == yaml.ScalarNode {
		return []string{list.Value}
	}
	for _, item := range list.Content {
		items = append(items, resolveAlias(item).Value)
	}
	return items
}

// textEdit replaces the bytes from start to end with text.
type textEdit struct {
	start, end int
	text       string
}

func newInsertion(offset int, text string) textEdit {
	return textEdit{start: offset, end: offset, text: text}
}

// listEditor plans the edits that add item, a quoted scalar, to a list in source.
type listEditor struct{ source, item string }

// planEdits returns the edits in ascending order, or nil if the list has an unsupported form.
func (e listEditor) planEdits(documents []*yaml.Node, path []string) []textEdit {
	entry := findEntry(documents, path)
	value := entry.value
	isFlow := value != nil && value.Style&yaml.FlowStyle != 0
	switch {
	case isFlow:
		// The position of a node is that of its opening bracket, so a new first element needs no search for the closing one.
		element := e.item
		if len(entry.missingPath) > 0 {
			element = entry.missingPath[0] + ": " + e.formatFlow(entry.missingPath[1:])
		}
		if len(value.Content) > 0 {
			element += ", "
		}
		return []textEdit{newInsertion(e.findOffset(value)+1, element)}
	case entry.key == nil:
		indent := 0
		if value != nil && value.Kind == yaml.MappingNode {
			indent = value.Column - 1
		}
		return []textEdit{e.insertLines(e.findDocumentEnd(), e.formatBlock(path, indent))}
	case value.ShortTag() == nullTag && value.Value == "" && !entry.inFlow:
		return []textEdit{e.insertLines(e.findLineStart(entry.key.Line+1), e.formatBlock(entry.missingPath, entry.key.Column+1))}
	case value.ShortTag() == nullTag:
		start := e.findOffset(value)
		return []textEdit{{start: start, end: start + len(value.Value), text: e.formatFlow(entry.missingPath)}}
	case value.Kind == yaml.MappingNode:
		return []textEdit{e.insertLines(e.findLineStart(entry.key.Line+1), e.formatBlock(entry.missingPath, value.Content[0].Column-1))}
	case value.Kind == yaml.SequenceNode:
		last := value.Content[len(value.Content)-1]
		lastLine := e.source[e.findLineStart(last.Line):]
		indent := len(lastLine) - len(strings.TrimLeft(lastLine, " "))
		return []textEdit{e.insertLines(e.findLineStart(last.Line+1), e.formatBlock(nil, indent))}
	case value.Kind == yaml.ScalarNode:
		return e.convertScalarToList(value)
	}
	return nil
}

func (e listEditor) convertScalarToList(scalar *yaml.Node) []textEdit {
	start := e.findOffset(scalar)
	for _, spelling := range []string{text.QuoteJSON(scalar.Value), "'" + strings.ReplaceAll(scalar.Value, "'", "''") + "'", scalar.Value} {
		if strings.HasPrefix(e.source[start:], spelling) {
			return []textEdit{{start: start, end: start + len(spelling), text: "[" + text.QuoteJSON(scalar.Value) + ", " + e.item + "]"}}
		}
	}
	return nil
}

// formatFlow returns the value that has a list with the item under path, in flow style.
func (e listEditor) formatFlow(path []string) string {
	if len(path) == 0 {
		return "[" + e.item + "]"
	}
	return "{" + path[0] + ": " + e.formatFlow(path[1:]) + "}"
}

// formatBlock is formatFlow in block style, with indent spaces before the first line.
func (e listEditor) formatBlock(path []string, indent int) string {
	if len(path) == 0 {
		return strings.Repeat(" ", indent) + "- " + e.item + "\n"
	}
	return strings.Repeat(" ", indent) + path[0] + ":\n" + e.formatBlock(path[1:], indent+2)
}

// insertLines inserts lines at offset, and first terminates a last line that has no line break.
func (e listEditor) insertLines(offset int, lines string) textEdit {
	if offset > 0 && e.source[offset-1] != '\n' {
		lines = "\n" + lines
	}
	return newInsertion(offset, lines)
}

// findDocumentEnd returns the offset of the final "..." marker, or else the length of the source.
func (e listEditor) findDocumentEnd() int {
	if body, found := strings.CutSuffix(strings.TrimRight(e.source, " \n"), "\n..."); found {
		return len(body) + 1
	}
	return len(e.source)
}

// findLineStart returns the offset of the 1-based lineNumber, or the length of the source if there is no such line.
func (e listEditor) findLineStart(lineNumber int) (offset int) {
	for line := range strings.Lines(e.source) {
		lineNumber--
		if lineNumber == 0 {
			break
		}
		offset += len(line)
	}
	return offset
}

// findOffset returns the offset of node, whose column counts characters.
func (e listEditor) findOffset(node *yaml.Node) int {
	start := e.findLineStart(node.Line)
	characters := []rune(e.source[start:])
	return start + len(string(characters[:min(node.Column-1, len(characters))]))
}
