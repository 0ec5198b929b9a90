package sandbox

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/nightlane/nightlane/runner/paths"
)

// readRules computes [Policy.Hidden] and [Policy.Readable].
type readRules struct {
	// stores are the paths to hide. They may be missing, and may contain symbolic links.
	stores []string
	// allowed are the paths from the sandbox.allow_read setting.
	allowed []string
	// commands is [Requirements.Commands].
	commands []string

	mu sync.Mutex
	// toolsByCheckout caches the results of [listToolPaths].
	toolsByCheckout map[string][]string
}

// resolvePaths returns the hidden paths for a program in layout, and the readable paths under them.
// writable is [Policy.Write]. agent is the zero value unless the program is an agent.
func (r *readRules) resolvePaths(layout Layout, writable []string, agent AgentRequirements) (hidden, readable []string) {
	home, _ := os.UserHomeDir()
	allowed := resolveNonEmpty(slices.Concat(r.allowed, agent.Readable)...)
	// Hiding one of these, or an ancestor of the home directory, would make every program fail.
	homeDirs := resolveNonEmpty(home)
	workDirs := resolveNonEmpty(layout.Worktree, layout.GitDir, layout.CommonDir)

	resolver := parentResolver{}
	for _, path := range append(slices.Clip(r.stores), layout.Checkout, layout.findCredentialConfig()) {
		if !isHideable(path) {
			continue
		}
		target := resolver.resolvePath(path)
		isRequired := slices.Contains(writable, target) || slices.Contains(workDirs, target) || isUnderAnyClean(allowed, target) ||
			slices.ContainsFunc(homeDirs, func(dir string) bool { return containsClean(target, dir) })
		if !isRequired && !isInPackageStore(target) {
			hidden = append(hidden, target)
		}
	}
	slices.Sort(hidden)
	hidden = slices.Compact(hidden)

	for _, path := range slices.Concat(allowed, workDirs, r.findToolPaths(layout)) {
		if isUnderAnyClean(hidden, path) && !slices.Contains(hidden, path) {
			readable = append(readable, path)
		}
	}
	slices.Sort(readable)
	return hidden, slices.Compact(readable)
}

// isHideable reports whether path is a directory or a regular file, or a link to one.
// A history file that links to /dev/null is not.
func isHideable(path string) bool {
	if !filepath.IsAbs(path) {
		return false
	}
	info, err := os.Stat(path)
	return err == nil && info.Mode().Type()&^fs.ModeDir == 0
}

// isInPackageStore reports whether path is in the store of Nix or Guix. Such a store is readable by all users
// and so contains no credential, and it has too many entries for one Landlock rule each.
func isInPackageStore(path string) bool {
	return paths.Contains("/nix/store", path) || paths.Contains("/gnu/store", path)
}

func (r *readRules) findToolPaths(layout Layout) []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	tools, ok := r.toolsByCheckout[layout.Checkout]
	if !ok {
		tools = listToolPaths(layout, r.commands)
		if r.toolsByCheckout == nil {
			r.toolsByCheckout = map[string][]string{}
		}
		r.toolsByCheckout[layout.Checkout] = tools
	}
	return tools
}
