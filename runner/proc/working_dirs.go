package proc

import (
	"path/filepath"
	"slices"

	"github.com/nightlane/nightlane/runner/paths"
)

// WorkingDirs is a snapshot of the working directories of running processes, from [ListWorkingDirs].
type WorkingDirs []string

// AnyUnder reports whether any working directory is dir or one of its subdirectories.
func (w WorkingDirs) AnyUnder(dir string) bool {
	resolvedDir, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return false
	}
	return slices.ContainsFunc(w, func(workingDir string) bool { return paths.Contains(resolvedDir, workingDir) })
}
