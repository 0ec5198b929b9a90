package sandbox

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/text"
)

// configCredentialPattern matches an HTTP header, an HTTP user name or a URL password in a lowercase git config.
var configCredentialPattern = text.LazyRegexp(`extraheader|https?://[^/\s]*@|://[^/\s:]*:[^/\s]*@`)

// PrivateGitDir returns the git directory that confined programs use instead of l.GitDir.
// It returns "" if l.Worktree is the user's checkout, or is not a linked worktree.
func (l Layout) PrivateGitDir() string {
	if l.Worktree == l.Checkout || l.GitDir == "" || l.GitDir == l.CommonDir {
		return ""
	}
	return filepath.Join(l.GitDir, git.PrivateDirPath)
}

// findCredentialConfig returns the path of the repository's config if that contains a credential, and otherwise "".
// Git does not read that file when it uses the private git directory.
func (l Layout) findCredentialConfig() string {
	if l.PrivateGitDir() == "" {
		return ""
	}
	path := filepath.Join(l.CommonDir, "config")
	content, _ := os.ReadFile(path)
	config := strings.ToLower(string(content))
	// The substring tests save compiling the pattern for most repositories.
	if (strings.Contains(config, "@") || strings.Contains(config, "extraheader")) && configCredentialPattern().MatchString(config) {
		return path
	}
	return ""
}
