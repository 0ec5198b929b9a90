package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nightlane/nightlane/runner/paths"
)

// BuildPolicy returns the policy for a program that runs in layout.Worktree. If readOnly is set, the worktree
// and its git data are not writable. The policy omits any default or user path that exposes a protected path.
func (s *Sandbox) BuildPolicy(layout Layout, readOnly bool) *Policy {
	return s.BuildAgentPolicy(layout, readOnly, "")
}

// BuildAgentPolicy is like [Sandbox.BuildPolicy], and adds the paths that only the agent called agentName may access.
func (s *Sandbox) BuildAgentPolicy(layout Layout, readOnly bool, agentName string) *Policy {
	if s == nil {
		return nil
	}
	s.ensureTempDir()
	agent := s.agents[agentName]
	policy := &Policy{Env: s.network.listVariables(), isolation: s.isolation, rulesets: s.rulesets, layout: layout}
	for _, name := range s.tempVariables {
		policy.Env = append(policy.Env, name+"="+s.tempDir)
	}
	policy.Write = append([]string{s.tempDir}, s.resolveWritablePaths(layout, agent)...)
	if !readOnly {
		policy.Write = append(policy.Write, layout.prepareWritablePaths()...)
	}
	policy.Write = append(policy.Write, s.prepareProjectDirs(layout.Worktree, agentName)...)
	policy.ReadOnly = s.resolveReadOnlyPaths(policy.Write)
	policy.Hidden, policy.Readable = s.reads.resolvePaths(layout, policy.Write, agent)
	policy.Env = append(policy.Env, s.redirectRegistryConfigs(policy)...)
	return policy
}

// resolveWritablePaths returns the targets of the default and user paths that expose no protected path of layout.
func (s *Sandbox) resolveWritablePaths(layout Layout, agent AgentRequirements) []string {
	protected := layout.resolveProtectedPaths()
	var granted, targets []string
	for _, path := range slices.Concat(s.defaultPaths, agent.TokenCaches) {
		// Skip a path under a writable directory: a program could have replaced it with a link to any target.
		if !filepath.IsAbs(path) || isUnderAnyClean(granted, filepath.Clean(path)) {
			continue
		}
		if target := paths.Resolve(path); protected.findExposed(target) == "" {
			granted = append(granted, filepath.Clean(path))
			targets = append(targets, target)
		}
	}
	for _, path := range s.userPaths {
		if target := paths.Resolve(path); protected.findExposed(target) == "" {
			targets = append(targets, target)
		}
	}
	return targets
}

// prepareProjectDirs returns the existing directories in which the agents store the sessions of worktree,
// after it has created that of the agent called agentName. It omits a symbolic link that leaves the agent's directories.
func (s *Sandbox) prepareProjectDirs(worktree, agentName string) []string {
	var dirs []string
	for name, agent := range s.agents {
		if agent.FindProjectDir == nil {
			continue
		}
		dir := agent.FindProjectDir(paths.Resolve(worktree))
		if name == agentName {
			createDirs([]string{dir})
		}
		if info, err := os.Lstat(dir); err == nil && info.IsDir() && isUnderAnyClean(resolveNonEmpty(agent.Dirs...), paths.Resolve(dir)) {
			dirs = append(dirs, paths.Resolve(dir))
		}
	}
	slices.Sort(dirs)
	return slices.Compact(dirs)
}

// resolveReadOnlyPaths returns the agents' read-only paths that are under a path in writable.
// A path that is itself in writable, such as one from sandbox.allow_write, is omitted.
func (s *Sandbox) resolveReadOnlyPaths(writable []string) []string {
	var readOnly []string
	for _, agent := range s.agents {
		if s.isolation != nil {
			createMissingFiles(agent.Placeholders)
		}
		resolver := parentResolver{}
		for _, path := range slices.Concat(agent.Settings, agent.ReadOnly) {
			target := resolver.resolvePath(path)
			if isUnderAnyClean(writable, target) && !slices.Contains(writable, target) {
				readOnly = append(readOnly, target)
			}
		}
	}
	slices.Sort(readOnly)
	return slices.Compact(readOnly)
}

// createMissingFiles creates each missing file or directory in contentByPath. It follows no symbolic link, and ignores errors.
func createMissingFiles(contentByPath map[string]string) {
	for path, content := range contentByPath {
		if strings.HasSuffix(path, "/") {
			_ = os.Mkdir(path, 0o700)
		} else if file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600); err == nil {
			_, _ = file.WriteString(content)
			_ = file.Close()
		}
	}
}
