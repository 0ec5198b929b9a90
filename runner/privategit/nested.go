package privategit

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/paths"
	"github.com/nightlane/nightlane/runner/store"
	"github.com/nightlane/nightlane/runner/text"
)

// Git runs itself in every repository that the index has a gitlink to, with that repository's config.
// A confined program can write those repositories, so their configs are reduced to settings that name no program.

// maxNestingDepth ends the recursion through repositories that point to each other.
const maxNestingDepth = 16

// allowedNestedKeyPattern matches the keys that the config of a submodule or a nested repository may keep.
var allowedNestedKeyPattern = text.LazyRegexp(`\A(?:core\.(?:repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|precomposeunicode` +
	`|symlinks|autocrlf|eol|sparsecheckout|sparsecheckoutcone)|extensions\.(?:objectformat|refstorage)|remote\..*\.(?:url|pushurl|fetch)` +
	`|branch\..*\.(?:remote|merge)|submodule\.(?:.*\.)?(?:url|active)|user\.(?:name|email)|lfs\.repositoryformatversion)\z`)

// sanitizeNestedRepos sanitizes the submodules and nested repositories of the worktree, recursively.
func (d *Dir) sanitizeNestedRepos() error {
	return d.sanitizeChildren(paths.Resolve(d.layout.Worktree), d.layout.GitDir, maxNestingDepth)
}

// sanitizeChildren sanitizes the repositories inside the worktree dir, whose git directory gitDir is safe to use.
func (d *Dir) sanitizeChildren(dir, gitDir string, remainingDepth int) error {
	for _, path := range d.listGitlinks(dir, gitDir) {
		childDir := filepath.Join(dir, path)
		gitPath := filepath.Join(childDir, ".git")
		// Git does not follow a symbolic link to a submodule.
		if !filepath.IsLocal(path) || childDir == dir || !exists(gitPath) || paths.Resolve(childDir) != childDir {
			continue
		}
		childGitDir := d.resolveNestedGitDir(gitPath)
		if childGitDir == "" || remainingDepth == 0 {
			// Remove fails on a directory that has content.
			if err := os.Remove(gitPath); err != nil {
				return err
			}
			continue
		}
		if err := d.sanitizeRepo(childDir, childGitDir); err != nil {
			return err
		}
		if err := d.sanitizeChildren(childDir, childGitDir, remainingDepth-1); err != nil {
			return err
		}
	}
	return nil
}

// listGitlinks returns the paths in the worktree dir that are gitlinks, or that staging can turn into gitlinks.
func (d *Dir) listGitlinks(dir, gitDir string) []string {
	g := d.git.WithEnv("GIT_DIR="+gitDir, "GIT_WORK_TREE="+dir)
	g.Dir = dir
	var gitlinks []string
	if info, err := os.Lstat(filepath.Join(dir, ".gitmodules")); err == nil && info.Mode().IsRegular() {
		fields, _ := g.OutputFields("config", "-z", "--file", ".gitmodules", "--get-regexp", `^submodule\..*\.path$`)
		for _, field := range fields {
			gitlinks = append(gitlinks, filepath.Clean(parseSetting(field).Value))
		}
	}
	if mayContainGitlink(gitDir) {
		entries, _ := g.OutputFields("ls-files", "-z", "--stage", "--sparse")
		for _, entry := range entries {
			if metadata, path, _ := strings.Cut(entry, "\t"); strings.HasPrefix(metadata, git.GitlinkMode) {
				gitlinks = append(gitlinks, path)
			}
		}
	}
	slices.Sort(gitlinks)
	return slices.Compact(gitlinks)
}

// mayContainGitlink returns false if the index in gitDir certainly has no gitlink. It starts no git process.
func mayContainGitlink(gitDir string) bool {
	file, err := os.Open(filepath.Join(gitDir, indexFile))
	if err != nil {
		return false
	}
	defer file.Close()
	// An entry stores its mode as a big-endian 32-bit number. Its last two bytes are faster to search for.
	gitlinkMode := []byte{0, 0, 0xe0, 0}
	buffer := make([]byte, 16<<10)
	for offset := int64(0); ; offset += int64(len(buffer) - len(gitlinkMode)) {
		count, err := file.ReadAt(buffer, offset)
		if bytes.Contains(buffer[:count], gitlinkMode[2:]) && bytes.Contains(buffer[:count], gitlinkMode) {
			return true
		}
		if err != nil {
			sharedIndexes, _ := filepath.Glob(filepath.Join(gitDir, "sharedindex.*"))
			return len(sharedIndexes) > 0
		}
	}
}

// resolveNestedGitDir returns the git directory that the .git entry at gitPath leads to.
// It returns "" if that is neither in the worktree nor among the worktree's submodule clones.
func (d *Dir) resolveNestedGitDir(gitPath string) string {
	if info, err := os.Lstat(gitPath); err == nil && info.IsDir() {
		return gitPath
	}
	content, _ := readUntrustedFile(gitPath)
	target, ok := strings.CutPrefix(strings.TrimRight(content, "\r\n"), "gitdir: ")
	if !ok {
		return ""
	}
	if !filepath.IsAbs(target) {
		// Join would remove ".." components before the symbolic links are resolved.
		target = filepath.Dir(gitPath) + "/" + target
	}
	gitDir, err := filepath.EvalSymlinks(target)
	isInModules := paths.Contains(filepath.Join(paths.Resolve(d.layout.GitDir), modulesDir), gitDir)
	isInWorktree := paths.Contains(paths.Resolve(d.layout.Worktree), gitDir) && strings.Contains(gitDir, "/.git/")
	if err != nil || !isInModules && !isInWorktree {
		return ""
	}
	return gitDir
}

// sanitizeRepo removes from gitDir whatever makes git run a program, or write outside gitDir and its worktree dir.
func (d *Dir) sanitizeRepo(dir, gitDir string) error {
	if err := errors.Join(removeIrregularFiles(gitDir), removeEntries(gitDir, []string{"commondir"})); err != nil {
		return err
	}
	configPath := filepath.Join(gitDir, "config")
	fields, readErr := d.git.OutputFields("config", "-z", "--file", configPath, "--list")
	var allowed []setting
	for _, field := range fields {
		current := parseSetting(field)
		isOwnWorktree := current.Key == "core.worktree" && (current.Value == dir || paths.Resolve(gitDir+"/"+current.Value) == dir)
		if isOwnWorktree || allowedNestedKeyPattern().MatchString(current.Key) {
			allowed = append(allowed, current)
		}
	}
	if readErr == nil && len(allowed) == len(fields) {
		return nil
	}
	if err := removeEntries(gitDir, []string{"config.refused"}); err != nil {
		return err
	}
	_ = os.Rename(configPath, configPath+".refused")
	return store.WriteFileAtomic(configPath, []byte(formatConfig(allowed)))
}
