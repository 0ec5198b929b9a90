// Package hook denies a tool call that would violate a lane's contract, before the call writes anything.
// Agent CLIs run it before each tool call. It writes no files, and allows any call whose
// effect it cannot determine: the scope gate after the iteration is authoritative.
package hook

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/gate"
	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/paths"
	"github.com/nightlane/nightlane/runner/text"
)

// Subcommand is the hidden command that calls [Run].
const Subcommand = "pre-tool-hook"

// BuildCommand returns the shell command that enforces contract in worktree,
// or "" if the path of the current executable is unknown.
func BuildCommand(worktree string, contract config.Contract) string {
	executable, err := os.Executable()
	if err != nil {
		return ""
	}
	contractJSON, _ := json.Marshal(config.Contract{Scope: contract.Scope, Protect: contract.Protect, Require: contract.Require})
	argv := []string{executable, Subcommand, worktree, string(contractJSON)}
	for i, arg := range argv {
		// Unlike the display quoting in package text, this preserves every character and works in any POSIX shell.
		argv[i] = "'" + strings.ReplaceAll(arg, "'", `'\''`) + "'"
	}
	return strings.Join(argv, " ")
}

// Run reads a PreToolUse event from in. If the tool call would violate
// contractJSON in worktree, it writes a denial to out. Otherwise it writes nothing.
func Run(worktree, contractJSON string, in io.Reader, out io.Writer) error {
	var contract config.Contract
	if err := json.Unmarshal([]byte(contractJSON), &contract); err != nil {
		return fmt.Errorf("%s is an internal command: parse contract argument: %w", Subcommand, err)
	}
	event, err := io.ReadAll(in)
	if err != nil {
		return err
	}
	violations := findViolations(paths.Resolve(worktree), contract, predictWrites(gjson.ParseBytes(event), worktree))
	if len(violations) == 0 {
		return nil
	}
	reason, _ := json.Marshal(denialPrefix + text.JoinTruncated(violations, "; ") + denialSuffix)
	_, err = fmt.Fprintf(out,
		`{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":%s}}`+"\n", reason)
	return err
}

// writeKind is the way in which a tool call changes a path.
type writeKind int

const (
	// writeContent creates or modifies a file, and follows a symbolic link.
	writeContent writeKind = iota
	// removeEntry removes or renames a directory entry, and does not follow a symbolic link.
	removeEntry
)

// fileWrite is a change that a tool call would make to an absolute path.
type fileWrite struct {
	path string
	kind writeKind
}

// predictWrites returns the changes that the tool call in event would make.
// Relative paths are resolved against the event's cwd, or else against worktree.
func predictWrites(event gjson.Result, worktree string) []fileWrite {
	analyzer := &shellAnalyzer{dir: cmp.Or(event.Get("cwd").Str, worktree), writes: new([]fileWrite)}
	input := event.Get("tool_input")
	switch event.Get("tool_name").Str {
	case "Bash":
		analyzer.analyzeScript(input.Get("command").Str)
	case "apply_patch":
		analyzer.analyzePatch(input.Get("command").Str)
	case "Write", "Edit", "MultiEdit", "NotebookEdit":
		analyzer.recordWrites(writeContent, input.Get("file_path").Str, input.Get("notebook_path").Str, input.Get("path").Str)
	}
	return *analyzer.writes
}

// findViolations returns a message for each file below root that writes would change in violation of contract.
func findViolations(root string, contract config.Contract, writes []fileWrite) (violations []string) {
	repo := git.New(root).WithoutHooks()
	isForbidden := func(file string) bool { return gate.PathViolation(contract, file) != "" }
	var removedFiles, writtenFiles []string
	for _, write := range writes {
		path := write.resolvePath()
		file, err := filepath.Rel(root, path)
		if err != nil || !filepath.IsLocal(file) || strings.HasPrefix(file+"/", ".git/") {
			continue
		}
		info, err := os.Lstat(path)
		isDir := err == nil && info.IsDir()
		switch {
		case write.kind == removeEntry && (isDir || isForbidden(file)):
			// Removing an untracked file, such as one that the agent created by mistake, is not a change.
			tracked, _ := repo.OutputFields("--literal-pathspecs", "ls-tree", "-r", "-z", "--name-only", "HEAD", "--", file)
			removedFiles = append(removedFiles, tracked...)
		case write.kind == writeContent && !isDir && isForbidden(file):
			writtenFiles = append(writtenFiles, file)
		}
	}
	// git check-ignore scans the whole index for each path, so it does not receive removedFiles, which are tracked.
	ignored := findIgnoredFiles(repo, writtenFiles)
	files := slices.Concat(removedFiles, writtenFiles)
	slices.Sort(files)
	for _, file := range slices.Compact(files) {
		if violation := gate.PathViolation(contract, file); violation != "" && !ignored[file] {
			violations = append(violations, text.SingleLine(file, 200)+" "+violation)
		}
	}
	return violations
}

// resolvePath returns the path that w changes, with symbolic links resolved as w.kind requires.
func (w fileWrite) resolvePath() string {
	if w.kind == removeEntry {
		return filepath.Join(paths.Resolve(filepath.Dir(w.path)), filepath.Base(w.path))
	}
	return paths.Resolve(w.path)
}

// findIgnoredFiles returns the subset of files that git ignores.
func findIgnoredFiles(repo git.Git, files []string) map[string]bool {
	if len(files) == 0 {
		return nil
	}
	// The "./" prefix disables pathspec magic. The command exits 1 if no file is ignored.
	output, _ := repo.WithInput("./"+strings.Join(files, "\x00./")).OutputFields("check-ignore", "-z", "--stdin")
	ignored := map[string]bool{}
	for _, path := range output {
		ignored[strings.TrimPrefix(path, "./")] = true
	}
	return ignored
}
