package config

import (
	"os"
	"path/filepath"
)

// ProjectDirName is the directory in a checkout that contains the repository's config, backlog and defects.
const ProjectDirName = ".nightlane"

// xdgDir returns Nightlane's subdirectory of the XDG base directory in envVariable.
// If the variable is not an absolute path, the base directory is defaultDir under $HOME.
func xdgDir(envVariable, defaultDir string) string {
	base := os.Getenv(envVariable)
	if !filepath.IsAbs(base) {
		base = filepath.Join(os.Getenv("HOME"), defaultDir)
	}
	return filepath.Join(base, "nightlane")
}

// StateDir returns the path of the state directory called name, which all of the user's repositories share.
func StateDir(name string) string {
	return filepath.Join(xdgDir("XDG_STATE_HOME", ".local/state"), name)
}

// UserFile returns the path of the user's config file.
func UserFile() string { return filepath.Join(xdgDir("XDG_CONFIG_HOME", ".config"), "config.yaml") }

// RepositoryFile returns the path of the config file of the checkout at root.
func RepositoryFile(root string) string { return filepath.Join(root, ProjectDirName, "config.yaml") }
