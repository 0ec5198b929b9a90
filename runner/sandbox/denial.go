package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/paths"
	"github.com/nightlane/nightlane/runner/text"
)

// maxErrorLines and maxErrorLineBytes bound the work of [Policy.FindPathDenials].
const (
	maxErrorLines     = 200
	maxErrorLineBytes = 2 << 10
)

var (
	// errorPathPattern matches an absolute path in quotes, or else one without white space and its line number, if any.
	errorPathPattern = text.LazyRegexp("['\"`‘](/[^'\"`’]+)['\"`’]|(?:^|[\\s(=\\[])(/[^\\s'\"`’:,)\\]]+)(:\\d+)?")
	writeVerbPattern = text.LazyRegexp(`(?i)read-only file|EROFS|\b(?:creat|mkdir|writ|touch|remov|unlink|renam|chmod)`)
	// tempSuffixPattern matches the suffix of the file that Claude Code writes and then renames to its target.
	tempSuffixPattern = text.LazyRegexp(`\.tmp\.\d+\.[0-9a-f]+$`)
	directoryPattern  = text.LazyRegexp(`(?i)mkdir|makedirs|director`)
)

// ListAccessErrorKeywords returns strings of which every report of a denied file access contains one.
// They omit a first letter whose case varies.
func ListAccessErrorKeywords() []string {
	return []string{"ermission denied", "ermission Denied", "not permitted", "ead-only file system", "EACCES", "EPERM", "EROFS", "EBUSY"}
}

// ExplainNestedSandbox returns a message for the user if output reports that a program could not start its own sandbox.
func (p *Policy) ExplainNestedSandbox(output string) string {
	if p == nil || !strings.Contains(output, "sandbox_apply: Operation not permitted") {
		return ""
	}
	return "macOS does not allow nested sandboxes; disable the tool's own sandbox (for Swift, pass --disable-sandbox), " +
		"or run with --sandbox off"
}

// FindPathDenials returns the accesses that output reports as failed, that p denies, and that would succeed without p.
func (p *Policy) FindPathDenials(layout Layout, output string) (denials []ledger.Denial) {
	keywords := slices.DeleteFunc(ListAccessErrorKeywords(), func(keyword string) bool { return !strings.Contains(output, keyword) })
	if p == nil || len(keywords) == 0 {
		return nil
	}
	classifier := newPathClassifier(p, layout)
	errorLineCount := 0
	for line := range strings.Lines(output) {
		if len(line) > maxErrorLineBytes || !slices.ContainsFunc(keywords, func(keyword string) bool { return strings.Contains(line, keyword) }) {
			continue
		}
		if denial, found := classifier.classifyError(text.Clean(line)); found && !slices.Contains(denials, denial) {
			denials = append(denials, denial)
		}
		errorLineCount++
		if errorLineCount == maxErrorLines {
			break
		}
	}
	return denials
}

// classifyError returns the denial that caused the access error in line, if the policy caused it.
func (c pathClassifier) classifyError(line string) (denial ledger.Denial, found bool) {
	reportedPath := findErrorPath(line)
	if reportedPath == "" {
		return denial, false
	}
	path := paths.Resolve(reportedPath)
	message := strings.ReplaceAll(line, reportedPath, "")
	switch {
	case c.policy.IsHidden(path) && !writeVerbPattern().MatchString(message) && unix.Access(path, unix.R_OK) == nil:
		return c.classifyRead(path), true
	case c.policy.IsWritable(path), isUnderAny([]string{"/proc", "/sys", "/dev"}, path):
		return denial, false
	case unix.Access(findExistingAncestor(path), unix.W_OK) != nil:
		// The file's own permissions deny the write.
		return denial, false
	case !writeVerbPattern().MatchString(message) && isProgramOrSocket(path):
		return denial, false
	}
	return c.classifyWrite(path, directoryPattern().MatchString(message)), true
}

// findErrorPath returns the last absolute path in line, because the first may be the program that printed the error.
// It ignores source locations.
func findErrorPath(line string) string {
	for _, match := range slices.Backward(errorPathPattern().FindAllStringSubmatch(line, -1)) {
		if quoted, unquoted, lineNumber := match[1], match[2], match[3]; lineNumber == "" {
			return tempSuffixPattern().ReplaceAllString(filepath.Clean(quoted+unquoted), "")
		}
	}
	return ""
}

// isProgramOrSocket reports whether an error that names path is more likely about executing it or connecting to it than writing it.
func isProgramOrSocket(path string) bool {
	info, err := os.Stat(path)
	if err != nil || info.IsDir() {
		return false
	}
	return !info.Mode().IsRegular() || info.Mode()&0o111 != 0 || filepath.Ext(path) == ".sh"
}

// findExistingAncestor returns path if it exists, and otherwise its nearest ancestor that does.
func findExistingAncestor(path string) string {
	for {
		if _, err := os.Lstat(path); err == nil || path == filepath.Dir(path) {
			return path
		}
		path = filepath.Dir(path)
	}
}
