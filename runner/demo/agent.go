package demo

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/nightlane/nightlane/runner/ledger"
)

// AgentSubcommand is the hidden command that calls [RunAgent].
const AgentSubcommand = "demo-agent"

// stepDelay is the minimum time between two steps at speed 1.
const stepDelay = 1200 * time.Millisecond

// RunAgent runs one scripted call in the current directory, for the role in NIGHTLANE_ROLE.
// args are Claude Code's command-line arguments.
func RunAgent(args []string, out io.Writer) error {
	if slices.Contains(args, "--version") {
		_, err := fmt.Fprintln(out, "scripted demo agent")
		return err
	}
	// The attach command starts the agent in interactive mode, without -p.
	if !slices.Contains(args, "-p") {
		_, err := fmt.Fprint(out, "\nA real agent would open an interactive session here. This one is a script; press enter to return. ")
		_, _ = bufio.NewReader(os.Stdin).ReadString('\n')
		return err
	}
	speed, err := strconv.ParseFloat(os.Getenv(speedVariable), 64)
	if err != nil {
		return fmt.Errorf("%s runs only inside the demo, which sets %s; run: nightlane demo", AgentSubcommand, speedVariable)
	}
	a := scriptedAgent{stream: newEventStream(out), speed: speed}
	return a.runRole(ledger.Role(os.Getenv("NIGHTLANE_ROLE")))
}

// scriptedAgent executes steps and reports them as Claude Code would.
type scriptedAgent struct {
	stream *eventStream
	speed  float64
}

func (a scriptedAgent) runTurn(turn turnScript) error {
	for _, step := range turn.Steps {
		a.runStep(step)
	}
	a.sleep(stepDelay)
	return a.stream.writeResult(turn.Result)
}

// sleep waits for duration divided by a.speed.
func (a scriptedAgent) sleep(duration time.Duration) {
	time.Sleep(time.Duration(float64(duration) / a.speed))
}

func (a scriptedAgent) runStep(step scriptStep) {
	// The delay grows with the text, as it does for a model. That also keeps the lanes from running in lockstep.
	textLength := len(step.Reasoning) + len(step.Message) + len(step.NewText)
	a.sleep(stepDelay + time.Duration(textLength)*5*time.Millisecond)
	switch {
	case step.Reasoning != "":
		a.stream.writeAssistantBlock(contentBlock{Type: "thinking", Thinking: step.Reasoning})
	case step.Message != "":
		a.stream.writeAssistantBlock(contentBlock{Type: "text", Text: step.Message})
	case step.ReadPath != "":
		a.stream.writeToolCall("Read", toolInput{Path: step.ReadPath})
		content, err := os.ReadFile(step.ReadPath)
		a.stream.writeToolResult(string(content), nil, err)
	case step.Command != "":
		a.stream.writeToolCall("Bash", toolInput{Command: step.Command})
		a.sleep(2 * stepDelay)
		output, err := exec.Command("sh", "-c", step.Command).CombinedOutput()
		if exitErr, ok := errors.AsType[*exec.ExitError](err); ok {
			err = fmt.Errorf("%s %d\n%s", exitCodePrefix, exitErr.ExitCode(), output)
		}
		a.stream.writeToolResult(string(output), nil, err)
	case step.WritePath != "":
		a.stream.writeToolCall("Write", toolInput{Path: step.WritePath, Content: step.NewText})
		err := writeFile(step.WritePath, step.NewText)
		a.stream.writeToolResult("Wrote "+step.WritePath, computePatch("", step.NewText), err)
	default:
		a.stream.writeToolCall("Edit", toolInput{Path: step.EditPath, OldText: step.OldText, NewText: step.NewText})
		err := replaceInFile(step.EditPath, step.OldText, step.NewText)
		a.stream.writeToolResult("Edited "+step.EditPath, computePatch(step.OldText, step.NewText), err)
	}
}

// writeFile writes content to path, and creates its parent directories.
func writeFile(path, content string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(content), 0o644)
}

// replaceInFile replaces the first occurrence of oldText with newText.
// It does nothing if the file already contains newText, because an interrupted turn runs again.
func replaceInFile(path, oldText, newText string) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	content := string(data)
	if strings.Contains(content, newText) {
		return nil
	}
	if !strings.Contains(content, oldText) {
		return fmt.Errorf("edit %s: text %q not found", path, oldText)
	}
	return writeFile(path, strings.Replace(content, oldText, newText, 1))
}

// computePatch returns one hunk with the lines that occur in only one of oldText and newText.
func computePatch(oldText, newText string) []patchHunk {
	var hunk patchHunk
	addUniqueLines := func(prefix, content, otherContent string) {
		otherLines := slices.Collect(strings.Lines(otherContent))
		for line := range strings.Lines(content) {
			if !slices.Contains(otherLines, line) {
				hunk.Lines = append(hunk.Lines, prefix+strings.TrimSuffix(line, "\n"))
			}
		}
	}
	addUniqueLines("-", oldText, newText)
	addUniqueLines("+", newText, oldText)
	return []patchHunk{hunk}
}
