package keymap

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/nightlane/nightlane/runner/text"
)

// Interrupt quits the workstation, or cancels the open modal. It cannot be rebound.
const Interrupt = "ctrl+c"

// namedKeyPattern matches a Bubble Tea key name of more than one character.
var namedKeyPattern = text.LazyRegexp(`^(?:` +
	`(?:ctrl\+)?(?:alt\+)?(?:shift\+)?` +
	`(?:enter|tab|space|esc|backspace|delete|insert|up|down|left|right|home|end|pgup|pgdown|f[1-9]|f1[0-2])` +
	`|(?:ctrl\+|alt\+|ctrl\+alt\+)(?:shift\+)?[!-~]` +
	`)$`)

// normalizeKey converts a key from the config to its Bubble Tea name.
// It returns an error if the key is reserved or no terminal can send it.
func normalizeKey(key string) (string, error) {
	if runes := []rune(key); len(runes) == 1 && unicode.IsPrint(runes[0]) && runes[0] != ' ' {
		return key, nil
	}
	name := strings.ToLower(key)
	switch name {
	case "ctrl+a", "ctrl+b", "ctrl+s", "ctrl+q", Interrupt:
		return "", fmt.Errorf("%s is reserved for tmux and the terminal; choose another key", name)
	case "ctrl+i", "ctrl+m", "ctrl+[":
		return "", fmt.Errorf("terminals cannot distinguish %s from tab, enter or esc; choose another key", name)
	}
	if !namedKeyPattern().MatchString(name) {
		return "", fmt.Errorf("%q is not a key; write one character (K for shift and k), or a name such as space, enter, f5 or ctrl+x", key)
	}
	return name, nil
}

// FormatKey returns the display form of a key name.
func FormatKey(key string) string {
	switch key {
	case "up":
		return "↑"
	case "down":
		return "↓"
	case "left":
		return "←"
	case "right":
		return "→"
	}
	return key
}
