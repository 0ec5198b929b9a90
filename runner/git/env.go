package git

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
)

// repositoryVariables are the environment variables that override the repository that git finds from its directory.
var repositoryVariables = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_PREFIX", "GIT_NAMESPACE",
}

// implicitHookEvents are the hook events that Nightlane's own git commands trigger as a side effect.
var implicitHookEvents = []string{"reference-transaction", "post-index-change", "post-checkout"}

// New returns a Git that runs in dir, with [Environ] applied to this process's environment.
func New(dir string) Git { return Git{Dir: dir, Env: Environ(os.Environ())} }

// StripRepositoryEnv returns a copy of env without the variables that select a repository, such as GIT_DIR.
func StripRepositoryEnv(env []string) []string {
	return slices.DeleteFunc(slices.Clone(env), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(repositoryVariables, name)
	})
}

// Environ adapts env for a process that may run git unattended, concurrently with other lanes.
func Environ(env []string) []string {
	g := Git{Env: StripRepositoryEnv(env)}
	g = g.WithEnv("GIT_TERMINAL_PROMPT=0", "GIT_OPTIONAL_LOCKS=0")
	// Automatic garbage collection makes concurrent commits fail.
	g = g.WithConfig("gc.auto", "0").WithConfig("maintenance.auto", "false")
	// A reftable has one lock for all refs, and git's default timeout for that lock is only 100 ms.
	return g.WithConfig("reftable.lockTimeout", "30000").Env
}

// WithEnv returns a copy of g with additional NAME=VALUE environment entries.
func (g Git) WithEnv(entries ...string) Git {
	g.Env = slices.Concat(g.Env, entries)
	return g
}

// WithIndex returns a copy of g that uses the index file at path.
func (g Git) WithIndex(path string) Git { return g.WithEnv("GIT_INDEX_FILE=" + path) }

// WithConfig returns a copy of g with the config key set to value.
// The setting is in the environment, so git's child processes inherit it.
func (g Git) WithConfig(key, value string) Git {
	count := 0
	for _, entry := range g.Env {
		if digits, ok := strings.CutPrefix(entry, "GIT_CONFIG_COUNT="); ok {
			count, _ = strconv.Atoi(digits)
		}
	}
	return g.WithEnv(
		fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", count, key),
		fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", count, value),
		fmt.Sprintf("GIT_CONFIG_COUNT=%d", count+1),
	)
}

// WithoutHooks returns a copy of g that runs neither the repository's hooks nor its file system monitor.
func (g Git) WithoutHooks() Git {
	// core.hooksPath does not affect the hooks that are defined in git's config.
	for _, event := range implicitHookEvents {
		g = g.WithConfig("hook."+event+".enabled", "false")
	}
	return g.WithConfig("core.hooksPath", os.DevNull).WithConfig("core.fsmonitor", "false")
}
