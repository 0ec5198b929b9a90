package sandbox

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nightlane/nightlane/runner/paths"
	"github.com/nightlane/nightlane/runner/text"
)

// maxScannedBytes limits how much of a config file or a hook is searched.
const maxScannedBytes = 256 << 10

// gitConfigPathPattern matches the values of include.path, includeIf.*.path and core.hooksPath.
var gitConfigPathPattern = text.LazyRegexp(`(?im)^\s*(?:hooks)?path\s*=\s*"?([^"\n]*[^"\s])`)

// listToolPaths returns the resolved paths of the programs and config files that must stay readable even if they
// are in a hidden directory: those on PATH, those that commands name, and those that git's config and hooks name.
func listToolPaths(layout Layout, commands []string) []string {
	var tools []string
	if executable, err := os.Executable(); err == nil {
		tools = append(tools, executable)
	}
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		if layout.Checkout != "" && filepath.Clean(dir) == layout.Checkout {
			tools = append(tools, listExecutables(dir)...)
		}
		tools = append(tools, dir)
	}
	for _, command := range commands {
		if program, err := exec.LookPath(command); err == nil {
			tools = append(tools, program)
		}
		tools = append(tools, findCheckoutPaths(command, layout.Checkout)...)
	}
	if layout.CommonDir != "" {
		tools = append(tools, listGitToolPaths(layout)...)
	}
	var roots []string
	for _, path := range tools {
		if _, err := os.Stat(path); err == nil && filepath.IsAbs(path) {
			// The two differ for a link such as the interpreter of a virtual environment.
			roots = append(roots, paths.Resolve(findInstallRoot(path)), findInstallRoot(paths.Resolve(path)))
		}
	}
	return roots
}

// listGitToolPaths returns the hooks and included config files of a repository, and the checkout paths that they name.
func listGitToolPaths(layout Layout) []string {
	home, _ := os.UserHomeDir()
	configFiles := []string{
		filepath.Join(layout.CommonDir, "config"),
		filepath.Join(home, ".gitconfig"),
		filepath.Join(getConfigHome(), "git", "config"),
		os.Getenv("GIT_CONFIG_GLOBAL"),
	}
	// A config file is itself a link into the checkout if the repository contains the user's dotfiles.
	tools := slices.Clone(configFiles)
	hookDirs := []string{filepath.Join(layout.CommonDir, "hooks")}
	for _, configFile := range configFiles {
		content := readFilePrefix(configFile)
		tools = append(tools, findCheckoutPaths(content, layout.Checkout)...)
		for _, match := range gitConfigPathPattern().FindAllStringSubmatch(content, -1) {
			path := match[1]
			if rest, ok := strings.CutPrefix(path, "~/"); ok {
				path = filepath.Join(home, rest)
			} else if !filepath.IsAbs(path) {
				path = filepath.Join(filepath.Dir(configFile), path)
			}
			hookDirs = append(hookDirs, path)
		}
	}
	for _, dir := range hookDirs {
		tools = append(tools, dir)
		for _, hook := range listExecutables(dir) {
			tools = append(tools, hook)
			tools = append(tools, findCheckoutPaths(readFilePrefix(hook), layout.Checkout)...)
		}
	}
	return tools
}

// listExecutables returns the executable files in dir, except for git's sample hooks.
func listExecutables(dir string) []string {
	entries, _ := os.ReadDir(dir)
	var executables []string
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), ".sample") {
			continue
		}
		path := filepath.Join(dir, entry.Name())
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0 {
			executables = append(executables, path)
		}
	}
	return executables
}

// findCheckoutPaths returns the absolute paths inside checkout that occur in content.
func findCheckoutPaths(content, checkout string) []string {
	if checkout == "" {
		return nil
	}
	var found []string
	for _, rest := range strings.Split(content, checkout+"/")[1:] {
		if end := strings.IndexAny(rest, " \t\r\n\"'`\\;:,&|<>()$*"); end >= 0 {
			rest = rest[:end]
		}
		found = append(found, filepath.Join(checkout, rest))
	}
	return found
}

// findInstallRoot returns the directory that a program at path needs in order to run: the enclosing node_modules,
// Husky directory, or Python environment. If there is none, it returns path.
func findInstallRoot(path string) string {
	for _, name := range []string{"/node_modules", "/.husky"} {
		if prefix, _, ok := strings.Cut(path, name+"/"); ok {
			return prefix + name
		}
	}
	for _, binDir := range []string{path, filepath.Dir(path)} {
		if filepath.Base(binDir) != "bin" {
			continue
		}
		for _, marker := range []string{"pyvenv.cfg", "conda-meta"} {
			if _, err := os.Stat(filepath.Join(filepath.Dir(binDir), marker)); err == nil {
				return filepath.Dir(binDir)
			}
		}
	}
	return path
}

// readFilePrefix returns up to maxScannedBytes of the regular file at path, or "" if it cannot be read.
func readFilePrefix(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	content, _ := io.ReadAll(io.LimitReader(file, maxScannedBytes))
	return string(content)
}
