package agent

import (
	"cmp"
	"os"
	"path/filepath"
)

// StatePaths lists where a CLI writes its state, outside the worktree.
type StatePaths struct {
	// Dirs contain the CLI's sessions and credentials.
	Dirs []string
	// TempVariables are the environment variables, other than TMPDIR, that select the CLI's temporary directory.
	TempVariables []string
}

// joinHomeDir returns the absolute form of path, which is relative to the home directory.
func joinHomeDir(path string) string {
	home, _ := os.UserHomeDir()
	return filepath.Join(home, path)
}

// resolveDir returns the value of the environment variable, or else defaultPath below the home directory.
func resolveDir(variable, defaultPath string) string {
	return cmp.Or(os.Getenv(variable), joinHomeDir(defaultPath))
}
