package sandbox

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// maxSymlinkCount is the kernel's limit on the symbolic links in one path.
const maxSymlinkCount = 40

// sharedPathFinder finds what programs need from the directories that the sandbox replaces, such as a repository,
// a home directory or a toolchain under /tmp. It shares the whole entry of /tmp that contains such a path,
// because a program needs the files that are installed beside it.
type sharedPathFinder struct {
	privateDirs []string
	// writablePaths are the paths that any program so far could write. Links under them are never followed.
	writablePaths []string
	// entriesByPath and entriesBySearchDir cache the results, which also keeps the mounts the same between programs.
	entriesByPath, entriesBySearchDir map[string][]string
}

func newSharedPathFinder(privateDirs []string) *sharedPathFinder {
	return &sharedPathFinder{privateDirs: privateDirs, entriesByPath: map[string][]string{}, entriesBySearchDir: map[string][]string{}}
}

// listSharedPaths returns the entries of the private directories that the executable program needs.
// variables is its environment.
func (f *sharedPathFinder) listSharedPaths(policy *Policy, program string, variables []string) []string {
	for _, path := range policy.Write {
		if !slices.Contains(f.writablePaths, path) {
			f.writablePaths = append(f.writablePaths, path)
		}
	}
	executable, _ := os.Executable()
	required := []string{program, executable, os.TempDir(), policy.layout.Worktree, policy.layout.Checkout, policy.layout.CommonDir}
	var shared []string
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		if name == "OLDPWD" || !strings.Contains(value, "/") {
			continue
		}
		values := filepath.SplitList(value)
		required = append(required, values...)
		for _, dir := range values {
			if name == "PATH" {
				shared = append(shared, f.findLinkedEntries(dir)...)
			}
		}
	}
	for _, path := range required {
		if _, ok := f.entriesByPath[path]; !ok {
			f.entriesByPath[path] = f.findEntries(path)
		}
		shared = append(shared, f.entriesByPath[path]...)
	}
	return shared
}

// findLinkedEntries returns the entries that the symbolic links in searchDir, a directory on the PATH, lead to.
func (f *sharedPathFinder) findLinkedEntries(searchDir string) []string {
	entries, ok := f.entriesBySearchDir[searchDir]
	// The distribution's directories have hundreds of links, none of which leads to a temporary directory.
	if ok || slices.Contains([]string{"/bin", "/sbin", "/usr/bin", "/usr/sbin"}, searchDir) {
		return entries
	}
	files, _ := os.ReadDir(searchDir)
	for _, file := range files {
		if file.Type() == fs.ModeSymlink {
			entries = append(entries, f.findEntries(filepath.Join(searchDir, file.Name()))...)
		}
	}
	slices.Sort(entries)
	f.entriesBySearchDir[searchDir] = slices.Compact(entries)
	return f.entriesBySearchDir[searchDir]
}

// findEntries resolves path, and returns each entry of a private directory that the resolution passes through.
func (f *sharedPathFinder) findEntries(path string) []string {
	if !filepath.IsAbs(path) {
		return nil
	}
	var entries []string
	dir := "/"
	pending := strings.Split(path, "/")
	for linkCount := 0; len(pending) > 0 && linkCount < maxSymlinkCount; {
		current := filepath.Join(dir, pending[0])
		pending = pending[1:]
		if slices.Contains(f.privateDirs, filepath.Dir(current)) {
			entries = append(entries, current)
		}
		target, err := os.Readlink(current)
		if err != nil {
			dir = current
			continue
		}
		if isUnderAny(f.writablePaths, current) {
			break
		}
		linkCount++
		pending = append(strings.Split(target, "/"), pending...)
		if filepath.IsAbs(target) {
			dir = "/"
		}
	}
	return entries
}
