package sandbox

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nightlane/nightlane/runner/paths"
)

// IsHidden reports whether the policy denies reading path, which must not contain symbolic links.
func (p *Policy) IsHidden(path string) bool {
	return p != nil && findLongestMatch(p.Hidden, path) > max(findLongestMatch(p.Readable, path), findLongestMatch(p.Write, path))
}

// IsWritable reports whether the policy allows writing path, which must not contain symbolic links.
func (p *Policy) IsWritable(path string) bool {
	return p == nil || findLongestMatch(p.Write, path) > max(findLongestMatch(p.ReadOnly, path), findLongestMatch(p.Hidden, path))
}

// findLongestMatch returns the length of the longest entry of dirs that is path or an ancestor of path, or 0.
func findLongestMatch(dirs []string, path string) int {
	length := 0
	for _, dir := range dirs {
		if containsClean(dir, path) {
			length = max(length, len(dir))
		}
	}
	return length
}

// containsClean is [paths.Contains] for clean, absolute paths. It does not allocate.
func containsClean(dir, path string) bool {
	rest, ok := strings.CutPrefix(path, dir)
	return ok && (rest == "" || rest[0] == '/' || dir == "/")
}

// isUnderAnyClean reports whether path is one of dirs or is inside one of them. All must be clean and absolute.
func isUnderAnyClean(dirs []string, path string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return containsClean(dir, path) })
}

// parentResolver resolves paths as [paths.Resolve] does, and caches the target of each parent directory.
type parentResolver map[string]string

func (r parentResolver) resolvePath(path string) string {
	if info, err := os.Lstat(path); err == nil && info.Mode()&fs.ModeSymlink != 0 {
		return paths.Resolve(path)
	}
	parent, name := filepath.Split(filepath.Clean(path))
	if _, ok := r[parent]; !ok {
		r[parent] = paths.Resolve(filepath.Clean(parent))
	}
	return filepath.Join(r[parent], name)
}
