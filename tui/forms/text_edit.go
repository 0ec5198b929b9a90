package forms

import (
	"fmt"
	"strings"

	"charm.land/bubbles/v2/key"
	"charm.land/bubbles/v2/textarea"
	tea "charm.land/bubbletea/v2"

	"github.com/nightlane/nightlane/runner/text"
)

// editKeys are the standard editing keys of bubbles, which the single-line fields use too. They are never modified.
var editKeys = textarea.DefaultKeyMap()

// insert inserts input at the cursor, with control sequences removed and tabs expanded.
func (b *textBuffer) insert(input string) {
	b.replace(b.cursor, b.cursor, strings.ReplaceAll(cleanInput(input), "\t", "    "))
}

// handleKey moves the cursor, deletes text, or inserts the text of press.
func (b *textBuffer) handleKey(press tea.KeyPressMsg, pageHeight int) {
	if offset, ok := b.motionTarget(press, pageHeight); ok {
		b.cursor = offset
	} else if offset, ok := b.deletionTarget(press); ok {
		b.replace(b.cursor, offset, "")
	} else if press.Text != "" {
		b.insert(press.Text)
	}
}

// motionTarget returns the offset to which press moves the cursor. ok is false if press is not a motion.
func (b *textBuffer) motionTarget(press tea.KeyPressMsg, pageHeight int) (offset int, ok bool) {
	switch {
	case key.Matches(press, editKeys.CharacterForward):
		return b.nextGrapheme(), true
	case key.Matches(press, editKeys.CharacterBackward):
		return b.previousGrapheme(), true
	case key.Matches(press, editKeys.WordForward):
		return b.wordEnd(), true
	case key.Matches(press, editKeys.WordBackward):
		return b.wordStart(), true
	case key.Matches(press, editKeys.LineEnd):
		return b.lineEnd(), true
	case key.Matches(press, editKeys.LineStart):
		return b.lineStart(), true
	case key.Matches(press, editKeys.LineNext):
		return b.verticalOffset(1), true
	case key.Matches(press, editKeys.LinePrevious):
		return b.verticalOffset(-1), true
	case key.Matches(press, editKeys.PageDown):
		return b.verticalOffset(pageHeight), true
	case key.Matches(press, editKeys.PageUp):
		return b.verticalOffset(-pageHeight), true
	case key.Matches(press, editKeys.InputEnd):
		return len(b.text), true
	case key.Matches(press, editKeys.InputBegin):
		return 0, true
	}
	return 0, false
}

// deletionTarget returns the offset up to which press deletes. ok is false if press is not a deletion.
// At the boundary of a line, every deletion removes only the newline.
func (b *textBuffer) deletionTarget(press tea.KeyPressMsg) (offset int, ok bool) {
	switch {
	case key.Matches(press, editKeys.DeleteCharacterForward):
		return b.nextGrapheme(), true
	case key.Matches(press, editKeys.DeleteCharacterBackward):
		return b.previousGrapheme(), true
	case key.Matches(press, editKeys.DeleteWordForward):
		return max(min(b.wordEnd(), b.lineEnd()), b.nextGrapheme()), true
	case key.Matches(press, editKeys.DeleteWordBackward):
		return min(max(b.wordStart(), b.lineStart()), b.previousGrapheme()), true
	case key.Matches(press, editKeys.DeleteAfterCursor):
		return max(b.lineEnd(), b.nextGrapheme()), true
	case key.Matches(press, editKeys.DeleteBeforeCursor):
		return min(b.lineStart(), b.previousGrapheme()), true
	}
	return 0, false
}

// pasteFromClipboard returns the system clipboard as a [tea.PasteMsg], or nil if the clipboard cannot be read.
func pasteFromClipboard() tea.Msg {
	// The result is an error or a string, both of unexported types.
	content := textarea.Paste()
	if _, failed := content.(error); failed {
		return nil
	}
	return tea.PasteMsg{Content: fmt.Sprint(content)}
}

// cleanInput removes control sequences from input. It converts CR and CRLF, which terminals paste as line endings, to LF.
func cleanInput(input string) string {
	input = strings.ReplaceAll(input, "\r\n", "\n")
	return text.Clean(strings.ReplaceAll(input, "\r", "\n"))
}
