package runner

import (
	"cmp"
	"os"
	"os/exec"
	"strings"
)

// EditorCommand returns the command that opens path in the user's editor.
// As in git, $VISUAL and $EDITOR are shell commands, which may contain arguments and quotes.
func EditorCommand(path string) *exec.Cmd {
	editor := cmp.Or(strings.TrimSpace(os.Getenv("VISUAL")), strings.TrimSpace(os.Getenv("EDITOR")), "vi")
	return exec.Command("/bin/sh", "-c", editor+` "$1"`, "sh", path)
}
