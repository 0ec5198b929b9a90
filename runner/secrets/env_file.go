package secrets

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/nightlane/nightlane/runner/text"
)

// maxEnvFileBytes is the size of the largest file that [LoadEnvFiles] reads.
const maxEnvFileBytes = 1 << 20

// The patterns of files with one credential on each line. The first group is the name, and the next one that matched is the value.
var (
	assignmentPattern = text.LazyRegexp(`(?:^|[\r\n])[ \t]*(?:export[ \t]+|//\S*:)?([\w.-]+)[ \t]*=[ \t]*(?:"((?:[^"\\]|\\.)*)"|'([^']*)'|([^\s#]\S*(?:[ \t]+[^\s#]\S*)*))`)
	netrcPattern      = text.LazyRegexp(`(?:^|\s)(password)\s+(\S+)`)
	pgpassPattern     = text.LazyRegexp(`(?m)^([^#:\n]*):(?:[^:\n]*:){3}(\S+)`)
)

// isEnvFile reports whether the file at filePath conventionally consists of NAME=value lines.
func isEnvFile(filePath string) bool {
	name := strings.ToLower(path.Base(filePath))
	switch path.Ext(name) {
	case ".ts", ".js", ".mjs", ".cjs":
		return false
	case ".env", ".envrc", ".npmrc", ".vars":
		return true
	}
	return strings.HasPrefix(name, ".env.")
}

// LoadEnvFiles adds the secrets in env files to the values that this process redacts and blocks. It reads the files
// under root that match patterns, and those directly in a directory that matches. It skips unreadable files.
func LoadEnvFiles(root string, patterns []string) {
	for _, pattern := range patterns {
		matches, _ := doublestar.Glob(os.DirFS(root), filepath.Clean(pattern), doublestar.WithNoFollow())
		for _, match := range matches {
			loadEnvFile(filepath.Join(root, match))
			entries, _ := fs.ReadDir(os.DirFS(root), match)
			for _, entry := range entries {
				loadEnvFile(filepath.Join(root, match, entry.Name()))
			}
		}
	}
}

func loadEnvFile(filePath string) {
	if !isEnvFile(filePath) {
		return
	}
	if info, err := os.Stat(filePath); err != nil || !info.Mode().IsRegular() || info.Size() > maxEnvFileBytes {
		return
	}
	content, _ := text.ReadFile(filePath)
	for _, entry := range parseEntries(assignmentPattern(), content) {
		loadKnownValues().addVariable(entry.name, content[entry.start:entry.end])
	}
}

// fileEntry is a name and the position of its value.
type fileEntry struct {
	name string
	span
}

func parseEntries(pattern *regexp.Regexp, content string) (entries []fileEntry) {
	for _, groups := range pattern.FindAllStringSubmatchIndex(content, -1) {
		for i := 4; i < len(groups); i += 2 {
			if groups[i] >= 0 {
				entries = append(entries, fileEntry{name: content[groups[2]:groups[3]], span: span{groups[i], groups[i+1]}})
			}
		}
	}
	return entries
}

// findFileCredentials returns the passwords in content that only the syntax of the file at filePath identifies.
func findFileCredentials(filePath, content string) (matches []Match) {
	var pattern *regexp.Regexp
	var isSecret func(name, value string) bool
	switch name := strings.ToLower(path.Base(filePath)); {
	case name == ".netrc":
		pattern = netrcPattern()
		isSecret = func(_, password string) bool { return !isPlaceholder(password) }
	case name == ".pgpass":
		pattern = pgpassPattern()
		isSecret = func(host, password string) bool { return !urlCredentials{host: host, password: password}.isHarmless() }
	case isEnvFile(name):
		pattern = assignmentPattern()
		// findURLPasswords reports a password in a URL.
		isSecret = func(name, value string) bool { return extractSecret(name, value) == value && value != "" }
	default:
		return nil
	}
	for _, entry := range parseEntries(pattern, content) {
		if isSecret(entry.name, content[entry.start:entry.end]) {
			matches = append(matches, Match{Kind: "a credential", Start: entry.start, End: entry.end, priority: priorityHeuristic})
		}
	}
	return matches
}
