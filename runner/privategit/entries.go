package privategit

import (
	"os"
	"path/filepath"
	"strings"
)

// Files in a git directory.
const (
	indexFile      = "index"
	messageFile    = "COMMIT_EDITMSG"
	packedRefsFile = "packed-refs"
	alternatesFile = "objects/info/alternates"
	// modulesDir contains the clones of the submodules, which belong to this worktree alone.
	modulesDir = "modules"
)

// listEntries returns what the private directory must contain at the start of a program.
func (d *Dir) listEntries() (map[string]entry, error) {
	settings, err := loadConfig(d.git, d.layout)
	if err != nil {
		return nil, err
	}
	entries, err := d.listRefEntries()
	if err != nil {
		return nil, err
	}
	entries[alternatesFile] = entry{kind: kindText, value: d.formatAlternates()}
	for _, name := range []string{"refs/heads", "hooks", "info"} {
		entries[name] = entry{kind: kindDirectory}
	}
	for name, source := range map[string]string{
		"config":               d.statePath(configFile),
		indexFile:              d.realPath(indexFile),
		"info/sparse-checkout": d.realPath("info/sparse-checkout"),
		"info/exclude":         d.commonPath("info/exclude"),
		"info/attributes":      d.commonPath("info/attributes"),
		"shallow":              d.commonPath("shallow"),
	} {
		entries[name] = entry{kind: kindCopy, value: source}
	}
	if settings.HasSplitIndex {
		files, _ := os.ReadDir(d.layout.GitDir)
		for _, file := range files {
			if strings.HasPrefix(file.Name(), "sharedindex.") {
				entries[file.Name()] = entry{kind: kindCopy, value: d.realPath(file.Name())}
			}
		}
	}
	if exists(filepath.Join(d.layout.Worktree, ".gitmodules")) {
		// The sandbox can make only an existing directory writable.
		_ = os.Mkdir(d.realPath(modulesDir), 0o700)
	}
	// git-crypt reads its keys from the git directory.
	for _, source := range []string{d.commonPath("git-crypt"), d.realPath("git-crypt"), d.realPath(modulesDir)} {
		if exists(source) {
			entries[filepath.Base(source)] = entry{kind: kindLink, value: source}
		}
	}
	return entries, nil
}

// formatAlternates returns the file with which git reads the shared objects. Git LFS finds its shared objects by it too.
func (d *Dir) formatAlternates() string { return d.commonPath("objects") + "\n" }

// WriteMessage stores message where the commit hooks can edit it, and returns the path of that file.
func (d *Dir) WriteMessage(message string) (string, error) {
	if err := d.createRoot(); err != nil {
		return "", err
	}
	if err := removeEntries(d.layout.PrivateGitDir(), []string{messageFile}); err != nil {
		return "", err
	}
	return d.privatePath(messageFile), os.WriteFile(d.privatePath(messageFile), []byte(message), 0o600)
}

// ReadMessage returns the message of [Dir.WriteMessage] with the edits of the hooks.
func (d *Dir) ReadMessage() (string, error) { return readUntrustedFile(d.privatePath(messageFile)) }
