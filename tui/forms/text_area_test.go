package forms

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"
	"charm.land/huh/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/nightlane/nightlane/runner/status"
)

func pressKey(code rune) tea.KeyPressMsg  { return tea.KeyPressMsg{Code: code} }
func pressCtrl(code rune) tea.KeyPressMsg { return tea.KeyPressMsg{Code: code, Mod: tea.ModCtrl} }

// In input and expected, | is the cursor.
func TestTextBuffer_EditingKeys(t *testing.T) {
	for _, tt := range []struct {
		input    string
		press    tea.KeyPressMsg
		expected string
	}{
		{"a|c", tea.KeyPressMsg{Code: 'b', Text: "b"}, "ab|c"},
		{"a👩‍💻|", pressKey(tea.KeyBackspace), "a|"},
		{"|a", pressKey(tea.KeyBackspace), "|a"},
		{"a\n|b", pressKey(tea.KeyBackspace), "a|b"},
		{"|e\u0301x", pressKey(tea.KeyDelete), "|x"},
		{"a|", pressKey(tea.KeyDelete), "a|"},
		{"别动|", pressKey(tea.KeyLeft), "别|动"},
		{"a|\nb", pressKey(tea.KeyRight), "a\n|b"},
		{"a\nb c |", pressCtrl('w'), "a\nb |"},
		{"a b\n|c", pressCtrl('w'), "a b|c"},
		{"a\nb c|d", pressCtrl('u'), "a\n|d"},
		{"a|b c\nd", pressCtrl('k'), "a|\nd"},
		{"a|\nd", pressCtrl('k'), "a|d"},
		{"a|b cd", pressCtrl(tea.KeyRight), "ab| cd"},
		{"a\nbc|", pressKey(tea.KeyHome), "a\n|bc"},
		{"|ab\nc", pressKey(tea.KeyEnd), "ab|\nc"},
		{"别动\nabc|", pressKey(tea.KeyUp), "别|动\nabc"},
		{"ab|c\nd", pressKey(tea.KeyDown), "abc\nd|"},
		{"ab cdefghij|", pressKey(tea.KeyUp), "ab| cdefghij"},
		{"a\nb|", pressCtrl(tea.KeyHome), "|a\nb"},
	} {
		buffer := textBuffer{text: strings.Replace(tt.input, "|", "", 1), cursor: strings.Index(tt.input, "|")}
		buffer.setWidth(8)
		buffer.handleKey(tt.press, 3)
		if actual := buffer.text[:buffer.cursor] + "|" + buffer.text[buffer.cursor:]; actual != tt.expected {
			t.Errorf("%s on %q = %q, expected %q", tt.press, tt.input, actual, tt.expected)
		}
	}
}

func TestTextBuffer_WrapsAtSpacesThenAtGraphemes(t *testing.T) {
	buffer := textBuffer{text: "one two three\n\n别动代码了\n"}
	buffer.setWidth(9)
	var actual []string
	for _, row := range buffer.rows {
		actual = append(actual, buffer.text[row.start:row.end])
	}
	if expected := []string{"one two ", "three", "", "别动代码", "了", ""}; !slices.Equal(actual, expected) {
		t.Errorf("rows = %q, expected %q", actual, expected)
	}
}

func TestTextArea_RandomEditsKeepCursorVisible(t *testing.T) {
	messages := []tea.Msg{
		tea.PasteMsg{Content: "word "}, tea.PasteMsg{Content: "别动👩‍💻"}, tea.PasteMsg{Content: "e\u0301\t\x1b[2J"}, pressCtrl('j'),
		pressKey(tea.KeyUp), pressKey(tea.KeyDown), pressKey(tea.KeyLeft), pressKey(tea.KeyRight), pressKey(tea.KeyPgUp),
		pressKey(tea.KeyBackspace), pressKey(tea.KeyDelete), pressKey(tea.KeyEnd), pressCtrl('w'),
	}
	random := rand.New(rand.NewPCG(1, 2))
	var value string
	area := newTextArea(&value)
	area.WithKeyMap(Keys()).Focus()
	for range 2000 {
		width := 5 + random.IntN(20)
		area.WithWidth(width).Update(messages[random.IntN(len(messages))])
		lines := strings.Split(area.View(), "\n")
		if len(lines) != 3 || ansi.StringWidth(lines[0]) != width || ExtractCursor(lines) == nil || !utf8.ValidString(value) {
			t.Fatalf("width %d, cursor %d in %q: view = %q", width, area.buffer.cursor, value, lines)
		}
	}
}

func TestSteer_SubmitsOnlyValidInstruction(t *testing.T) {
	var input SteerInput
	form := NewSteer(status.Lane{}, &input)
	send := driveForm(darkTheme(t), form)
	send(pressKey(tea.KeyEnter))
	if form.State != huh.StateNormal || len(form.Errors()) != 1 {
		t.Fatalf("after an empty instruction: state = %v, errors = %v", form.State, form.Errors())
	}
	send(tea.PasteMsg{Content: "one\r\ntwo"})
	send(pressKey(tea.KeyEnter))
	if form.State != huh.StateCompleted || input.Text != "one\ntwo" {
		t.Errorf("state = %v, text = %q", form.State, input.Text)
	}
}
