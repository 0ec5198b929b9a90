package sandbox

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/nightlane/nightlane/runner/text"
)

// npm and pip ignore a config that they cannot read, and use the public registry instead of the user's mirror.
// A public package could then replace a private one. Both therefore get the mirror's address without its credentials.

var urlUserInfoPattern = text.LazyRegexp(`://[^/\s]+@`)

// registryConfig locates the user's config of a package manager.
type registryConfig struct {
	// paths are the possible locations, in order of precedence.
	paths []string
	// variables select another file.
	variables []string
}

func listRegistryConfigs() []registryConfig {
	home, _ := os.UserHomeDir()
	return []registryConfig{
		{
			paths:     []string{cmp.Or(os.Getenv("npm_config_userconfig"), getBaseDir("NPM_CONFIG_USERCONFIG", ".npmrc"))},
			variables: []string{"NPM_CONFIG_USERCONFIG", "npm_config_userconfig"},
		},
		{
			paths: []string{
				os.Getenv("PIP_CONFIG_FILE"),
				filepath.Join(home, "Library/Application Support/pip/pip.conf"),
				filepath.Join(getConfigHome(), "pip/pip.conf"),
				filepath.Join(home, ".pip/pip.conf"),
			},
			variables: []string{"PIP_CONFIG_FILE"},
		},
	}
}

// redirectRegistryConfigs copies each registry config that policy hides to the temporary directory,
// without its credentials. It returns the NAME=VALUE entries that select the copies.
func (s *Sandbox) redirectRegistryConfigs(policy *Policy) []string {
	var entries []string
	for _, config := range listRegistryConfigs() {
		path := findFirstExisting(config.paths)
		if path == "" || !policy.IsHidden(path) {
			continue
		}
		copyPath := filepath.Join(s.tempDir, strings.ToLower(config.variables[0]))
		content := credentialLinePattern().ReplaceAllString(stripURLUserInfo(readFilePrefix(path)), "")
		createMissingFiles(map[string]string{copyPath: content})
		for _, variable := range config.variables {
			entries = append(entries, variable+"="+copyPath)
		}
	}
	return entries
}

// findFirstExisting returns the resolved form of the first of paths that exists, or "".
func findFirstExisting(paths []string) string {
	for _, path := range paths {
		if _, err := os.Stat(path); err == nil {
			target, _ := filepath.EvalSymlinks(path)
			return target
		}
	}
	return ""
}

// stripURLUserInfo removes the user name and the password from each URL in content.
func stripURLUserInfo(content string) string {
	return urlUserInfoPattern().ReplaceAllString(content, "://")
}

// isRegistryVariable reports whether the environment variable called name selects a package registry.
func isRegistryVariable(name string) bool {
	return matchesAny([]string{"PIP_*INDEX_URL", "UV_*INDEX", "UV_*INDEX_URL", "NPM_CONFIG_*REGISTRY", "YARN_*REGISTRY*", "GOPROXY"},
		strings.ToUpper(name))
}
