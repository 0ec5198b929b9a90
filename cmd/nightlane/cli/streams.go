package cli

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"golang.org/x/term"

	"github.com/nightlane/nightlane/runner/text"
)

// printText prints data on a.Stdout, without control sequences and with one final newline.
func (a *App) printText(data string) error {
	_, err := fmt.Fprintln(a.Stdout, strings.TrimSuffix(text.Clean(data), "\n"))
	return err
}

// printTable prints rows on a.Stdout, wrapped to the width of the terminal.
func (a *App) printTable(rows [][]string) error {
	return a.printText(formatTable("", rows, a.terminalWidth()))
}

func (a *App) printJSON(value any) error {
	encoder := json.NewEncoder(a.Stdout)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

type resultJSON struct {
	Message string `json:"receipt"`
}

// printResult prints the message that describes the effect of a command.
func (a *App) printResult(message string, asJSON bool) error {
	if asJSON {
		return a.printJSON(resultJSON{Message: message})
	}
	return a.printText(message)
}

// printMessage prints a line on a.Stderr.
func (a *App) printMessage(message string) { fmt.Fprintln(a.Stderr, message) }

func (a *App) printMessagef(format string, args ...any) { a.printMessage(fmt.Sprintf(format, args...)) }

func (a *App) printWarning(warning string) {
	a.printMessage("warning: " + text.SingleLine(warning, 1000))
}

// printProgress prints the current step of a slow operation.
func (a *App) printProgress(step string) { a.printMessage(text.SingleLine(step, 500)) }

// confirm asks a yes-or-no question. It returns false if a.Stdin is not a terminal.
func (a *App) confirm(question string) bool {
	if !isTerminal(a.Stdin) {
		return false
	}
	fmt.Fprint(a.Stderr, question+" [y/N] ")
	answer, _ := bufio.NewReader(a.Stdin).ReadString('\n')
	return strings.HasPrefix(strings.ToLower(strings.TrimSpace(answer)), "y")
}

// isInteractive reports whether a.Stdout is a terminal that can display the workstation.
func (a *App) isInteractive() bool { return isTerminal(a.Stdout) && os.Getenv("TERM") != "dumb" }

// terminalWidth returns the number of columns of a.Stdout, or 0 if it is not a terminal.
func (a *App) terminalWidth() int {
	file, ok := a.Stdout.(*os.File)
	if !ok {
		return 0
	}
	width, _, _ := term.GetSize(int(file.Fd()))
	return max(width, 0)
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
