package sandbox

import (
	"path"
	"slices"
	"strings"

	"github.com/nightlane/nightlane/runner/secrets"
)

// FilterEnv splits the NAME=VALUE entries of env into those that a confined program receives and those that are
// withheld: secrets, and the addresses of services that act with the user's authority. A nil *Sandbox withholds nothing.
func (s *Sandbox) FilterEnv(env []string) (kept, withheld []string) {
	if s == nil {
		return env, nil
	}
	secretConfigIndexes := findSecretGitConfig(env)
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		index, isGitConfig := cutGitConfigIndex(name)
		switch {
		case matchesAny(s.allowedVariables, name):
			kept = append(kept, entry)
		case isGitConfig && slices.Contains(secretConfigIndexes, index):
			// Git fails if an index below GIT_CONFIG_COUNT is missing, so the key and the value are replaced.
			kept = append(kept, name+"=nightlane.withheld")
		case matchesAny([]string{"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"}, strings.ToUpper(name)):
			// Without the sandbox's own proxy, programs need the user's, including its password.
			if s.network == nil {
				kept = append(kept, entry)
			}
		case !isGitConfig && (isAuthorityVariable(name) || secrets.IsSecretVariable(name, value)):
			withheld = append(withheld, entry)
			if address := stripURLUserInfo(value); isRegistryVariable(name) && address != value {
				kept = append(kept, name+"="+address)
			}
		default:
			kept = append(kept, entry)
		}
	}
	return kept, withheld
}

// IsProviderVariable reports whether the agent called agentName receives the variable name even if it is a secret.
func (s *Sandbox) IsProviderVariable(agentName, name string) bool {
	return s != nil && s.agents[agentName].HasVariable(name)
}

// HasVariable reports whether name matches one of r.Variables.
func (r AgentRequirements) HasVariable(name string) bool { return matchesAny(r.Variables, name) }

// matchesAny reports whether name matches one of patterns, in which * matches any text.
func matchesAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, _ := path.Match(pattern, name)
		return matched
	})
}

// isAuthorityVariable reports whether name locates a credential helper, or a service that runs commands for the user.
func isAuthorityVariable(name string) bool {
	switch name {
	case "SSH_AUTH_SOCK", "SSH_AGENT_PID", "GPG_AGENT_INFO", "GNOME_KEYRING_CONTROL", "KRB5CCNAME", "DBUS_SESSION_BUS_ADDRESS",
		"TMUX", "TMUX_PANE", "STY", "ZELLIJ", "ZELLIJ_SESSION_NAME", "KITTY_LISTEN_ON", "WEZTERM_UNIX_SOCKET",
		"NVIM", "NVIM_LISTEN_ADDRESS", "VSCODE_IPC_HOOK", "VSCODE_IPC_HOOK_CLI", "VSCODE_GIT_IPC_HANDLE", "REMOTE_CONTAINERS_IPC",
		"SWAYSOCK", "I3SOCK", "AWS_CONTAINER_CREDENTIALS_FULL_URI", "AWS_CONTAINER_CREDENTIALS_RELATIVE_URI":
		return true
	}
	return strings.Contains(name, "ASKPASS")
}

// cutGitConfigIndex returns N if name is GIT_CONFIG_KEY_N or GIT_CONFIG_VALUE_N.
func cutGitConfigIndex(name string) (index string, ok bool) {
	if index, ok = strings.CutPrefix(name, "GIT_CONFIG_KEY_"); ok {
		return index, true
	}
	return strings.CutPrefix(name, "GIT_CONFIG_VALUE_")
}

// findSecretGitConfig returns each N for which GIT_CONFIG_KEY_N and GIT_CONFIG_VALUE_N in env supply a credential.
func findSecretGitConfig(env []string) []string {
	var indexes []string
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		index, ok := cutGitConfigIndex(name)
		if !ok {
			continue
		}
		key := strings.ToLower(value)
		isCredentialKey := strings.HasPrefix(name, "GIT_CONFIG_KEY_") &&
			(strings.HasPrefix(key, "credential.") || strings.HasSuffix(key, ".extraheader") || key == "core.askpass")
		if isCredentialKey || secrets.IsSecretVariable("URL", strings.TrimPrefix(value, "url.")) {
			indexes = append(indexes, index)
		}
	}
	return indexes
}
