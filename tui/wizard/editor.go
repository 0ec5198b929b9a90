package wizard

import (
	"errors"
	"fmt"
	"os"

	tea "charm.land/bubbletea/v2"

	"github.com/nightlane/nightlane/panes"
	"github.com/nightlane/nightlane/runner"
	"github.com/nightlane/nightlane/runner/text"
	"github.com/nightlane/nightlane/tui/async"
	"github.com/nightlane/nightlane/tui/ui"
)

// editText returns a command that opens content in the user's editor. It calls onSave with the result, unless the editor fails.
func editText(notifier ui.Notifier, content string, onSave func(edited string)) tea.Cmd {
	finish := func(edited string, err error) tea.Msg {
		return async.Msg(func() tea.Cmd {
			if err != nil {
				message := fmt.Sprintf("The editor failed (%v), and the text is unchanged; set $EDITOR to use another", err)
				return notifier.ShowNotice(panes.NoticeError, message)
			}
			onSave(edited)
			return nil
		})
	}
	return func() tea.Msg {
		path, err := writeTemporaryFile(content)
		if err != nil {
			return finish("", err)
		}
		return tea.ExecProcess(runner.EditorCommand(path), func(err error) tea.Msg {
			defer os.Remove(path)
			if err != nil {
				return finish("", err)
			}
			return finish(text.ReadFile(path))
		})()
	}
}

func writeTemporaryFile(content string) (path string, err error) {
	file, err := os.CreateTemp("", "nightlane-*.md")
	if err != nil {
		return "", err
	}
	_, writeErr := file.WriteString(content)
	if err := errors.Join(writeErr, file.Close()); err != nil {
		return "", errors.Join(err, os.Remove(file.Name()))
	}
	return file.Name(), nil
}
