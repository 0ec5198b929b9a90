//go:build killpoints

package killpoint

import (
	"bytes"
	"io"
	"os"
	"slices"
	"strconv"
	"syscall"
)

var readOnlyGitCommands = []string{
	"cat-file", "check-attr", "check-ignore", "config", "diff", "diff-files", "diff-index", "diff-tree", "for-each-ref",
	"log", "ls-files", "ls-tree", "merge-base", "rev-list", "rev-parse", "show", "status", "var", "version",
}

// After marks the completion of step.
func After(step string) {
	if _, shouldKill := recordStep(step); shouldKill {
		killSelf()
	}
}

// AfterGit marks the completion of the git command with these args. Read-only commands are not steps.
func AfterGit(args []string) {
	if !slices.Contains(readOnlyGitCommands, args[0]) && !slices.Contains(args, "list") {
		After("git " + args[0])
	}
}

// BeforeLineWrite marks a pending write of line to w. A kill at this step writes only a prefix of line.
func BeforeLineWrite(w io.Writer, line []byte) {
	stepNumber, shouldKill := recordStep("torn line")
	if !shouldKill {
		return
	}
	// The first length omits only the newline, which leaves valid JSON.
	prefixLengths := []int{len(line), 1 + stepNumber*37%len(line), len(line) / 2}
	_, _ = w.Write(line[:prefixLengths[stepNumber%len(prefixLengths)]])
	killSelf()
}

// recordStep appends step to the file $NIGHTLANE_KILL_STEPS, which all processes share.
// It returns the step's line number, and whether that number is $NIGHTLANE_KILL_AT.
func recordStep(step string) (stepNumber int, shouldKill bool) {
	file, err := os.OpenFile(os.Getenv("NIGHTLANE_KILL_STEPS"), os.O_RDWR|os.O_APPEND, 0)
	if err != nil {
		return 0, false
	}
	defer file.Close()
	_ = syscall.Flock(int(file.Fd()), syscall.LOCK_EX)
	earlierSteps, _ := io.ReadAll(file)
	_, _ = file.WriteString(step + "\n")
	stepNumber = bytes.Count(earlierSteps, []byte("\n")) + 1
	return stepNumber, strconv.Itoa(stepNumber) == os.Getenv("NIGHTLANE_KILL_AT")
}

func killSelf() {
	_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
	select {}
}
