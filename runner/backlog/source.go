package backlog

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/killpoint"
	"github.com/nightlane/nightlane/runner/text"
)

// Source supplies the items that a crew works on.
type Source interface {
	// List returns the current items, in priority order, and the rules that apply to all of them.
	List() (Backlog, error)
	// MarkDone checks off the item with the given [Item.Key]. It does nothing if the item is absent or already checked.
	MarkDone(key string) error
}

// File is a [Source] that is stored in the Markdown file at this path.
type File string

var _ Source = File("")

// Path returns the path of the default backlog file in the checkout at root.
func Path(root string) string { return filepath.Join(root, config.ProjectDirName, "crew.md") }

// List implements [Source]. A file that does not exist is an empty backlog.
func (f File) List() (Backlog, error) {
	markdown, err := readOptionalFile(string(f))
	return Parse(markdown), err
}

// MarkDone implements [Source]. It changes only the character in the item's checkbox.
func (f File) MarkDone(key string) error {
	return updateFile(string(f), 0, func(file *os.File, content text.EncodedFile) error {
		items := Parse(content.Text).Items
		index := slices.IndexFunc(items, func(item Item) bool { return item.Key == key })
		if index < 0 || items[index].Checked {
			return nil
		}
		lines := strings.SplitAfter(content.Text, "\n")
		lineIndex := items[index].Line - 1
		markOffset := sumLengths(lines[:lineIndex]) + findCheckboxMark(lines[lineIndex])
		_, err := file.WriteAt(content.Encode("x"), int64(content.ByteOffset(markOffset)))
		killpoint.After("tick")
		return err
	})
}
