// Package paths resolves and compares file system paths.
package paths

import "path/filepath"

// Resolve resolves the symbolic links in the longest prefix of path that exists, and appends the rest unchanged.
func Resolve(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(Resolve(parent), filepath.Base(path))
	}
	return path
}

// Contains reports whether path is dir or is inside dir. The comparison is lexical.
func Contains(dir, path string) bool {
	relativePath, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(relativePath)
}
