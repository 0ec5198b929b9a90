package proxy

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Limits of the search for lock files, which a request waits for.
const (
	maxSearchDepth    = 4
	maxSearchDirCount = 5000
)

// findLockFileLocations returns the expression for the download locations in a file called name, or "" for any other
// file. The expressions omit funding, homepage and documentation URLs, which any package author can set.
func findLockFileLocations(name string) string {
	switch name {
	case "package-lock.json", "npm-shrinkwrap.json":
		return `"resolved":\s*"[^"]*`
	case "yarn.lock":
		return `\n +(?:resolved|resolution:) .*`
	case "pnpm-lock.yaml":
		return `\b(?:tarball|repo): [^\s,}]*`
	case "bun.lock":
		return `"(?:[^"\n]*@(?:git\+)?)?https?://[^"]*`
	case "deno.lock":
		return `"https?://[^"]*":`
	case "Cargo.lock":
		return `\nsource = .*`
	case "uv.lock", "poetry.lock", "pdm.lock", "pylock.toml":
		return `\b(?:url|registry|git|index) = "[^"]*`
	case "Pipfile.lock":
		return `"(?:url|file|git)":\s*"[^"]*`
	case "requirements.txt", "requirements-dev.txt":
		return `(?m)^(?:-[ief]|--(?:extra-)?index-url|--find-links|[\w.,\[\]-]+ *@|(?:git\+)?https?:)[ =]*\S*`
	case "Gemfile.lock":
		return `\n +remote: .*`
	case "composer.lock":
		return `"(?:dist|source)":\s*\{[^}]*`
	case "pubspec.lock":
		return `\n +url: .*`
	case "Package.resolved":
		return `"(?:location|repositoryURL)"\s*:\s*"[^"]*`
	case "mix.lock":
		return `\{:git, "[^"]*`
	case "gradle-wrapper.properties":
		return `(?m)^distributionUrl=.*`
	// The lock files of pnpm and Yarn omit the registry, which these files name.
	case ".npmrc":
		return npmrcLocations
	case ".yarnrc", ".yarnrc.yml":
		return yarnrcLocations
	}
	return ""
}

// readLockFileHosts returns the download hosts in the lock files under checkout. It follows no symbolic link.
func readLockFileHosts(checkout string) hostList {
	if checkout == "" {
		return nil
	}
	type searchDir struct {
		path  string
		depth int
	}
	var hosts hostList
	// The search is breadth-first, so that the limit on directories drops the deepest ones.
	queue := []searchDir{{path: checkout}}
	for i := 0; i < min(len(queue), maxSearchDirCount); i++ {
		dir := queue[i]
		entries, _ := os.ReadDir(dir.path)
		// A nested working tree may be the worktree of a lane.
		if dir.depth > 0 && slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == ".git" }) {
			continue
		}
		for _, entry := range entries {
			if entry.IsDir() && dir.depth < maxSearchDepth && isSourceDir(entry.Name()) {
				queue = append(queue, searchDir{path: filepath.Join(dir.path, entry.Name()), depth: dir.depth + 1})
			} else if locations := findLockFileLocations(entry.Name()); locations != "" && entry.Type().IsRegular() {
				hosts = append(hosts, readLocationHosts(filepath.Join(dir.path, entry.Name()), locations)...)
			}
		}
	}
	return hosts
}

// isSourceDir reports whether a directory called name can contain the project's own lock files, not a dependency's.
func isSourceDir(name string) bool {
	excluded := []string{"node_modules", "vendor", "target", "deps", "venv", "site-packages", "testdata"}
	return !strings.HasPrefix(name, ".") && !slices.Contains(excluded, name)
}
