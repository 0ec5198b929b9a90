package git

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// ListObstructions returns the files in the worktree root that creating a file at path would replace:
// a file at path, a file at the path of a parent directory, or every file in a directory at path.
// A nested repository's .git is one entry. path and the results are relative to root.
func ListObstructions(root, path string) []string {
	// Find the shortest prefix of path that is not a directory, or else path itself.
	prefix := ""
	for component := range strings.SplitSeq(path, "/") {
		prefix = filepath.Join(prefix, component)
		if info, err := os.Lstat(filepath.Join(root, prefix)); err != nil || !info.IsDir() {
			break
		}
	}
	var obstructions []string
	_ = filepath.WalkDir(filepath.Join(root, prefix), func(entryPath string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil //nolint:nilerr // A missing path obstructs nothing.
		}
		if entry.Name() == ".git" || entry.Type().IsRegular() || entry.Type() == fs.ModeSymlink {
			relativePath, _ := filepath.Rel(root, entryPath)
			obstructions = append(obstructions, relativePath)
		}
		if entry.Name() == ".git" && entry.IsDir() {
			return fs.SkipDir
		}
		return nil
	})
	return obstructions
}

// ListOverwrittenFiles returns the files in the worktree root that obstruct an addition in changes,
// and that changes does not delete. Git overwrites such a file silently if the file is ignored.
func ListOverwrittenFiles(root string, changes []Change) []string {
	deletedByLowercasePath := map[string][]string{}
	for _, change := range changes {
		if change.Status == 'D' {
			key := strings.ToLower(change.Path)
			deletedByLowercasePath[key] = append(deletedByLowercasePath[key], change.Path)
		}
	}
	// On a case-insensitive file system, a file renamed from "a" to "A" appears to obstruct itself.
	isDeleted := func(path string) bool {
		return slices.ContainsFunc(deletedByLowercasePath[strings.ToLower(path)], func(deletedPath string) bool {
			deletedInfo, _ := os.Lstat(filepath.Join(root, deletedPath))
			info, _ := os.Lstat(filepath.Join(root, path))
			return os.SameFile(deletedInfo, info)
		})
	}
	var overwritten []string
	for _, change := range changes {
		if change.Status == 'A' {
			overwritten = append(overwritten, slices.DeleteFunc(ListObstructions(root, change.Path), isDeleted)...)
		}
	}
	return overwritten
}
