// Package sandbox restricts the files, environment variables, processes and hosts that a program and its
// descendants can access. It uses Landlock and namespaces on Linux, and sandbox-exec on macOS.
package sandbox

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/store"
)

// Sandbox builds the policies for the programs of one lane or scratch worktree,
// and owns their temporary directory. A nil *Sandbox restricts nothing.
type Sandbox struct {
	tempDir       string
	tempVariables []string
	// defaultPaths are the paths that agents and build tools usually write, sorted.
	defaultPaths []string
	// userPaths are the paths from the sandbox.allow_write setting.
	userPaths []string
	// allowedVariables are the name patterns from the sandbox.allow_env setting.
	allowedVariables []string
	agents           map[string]AgentRequirements
	reads            readRules
	rulesets         *rulesetCache
	isolation        *isolation
	network          *network
}

// Requirements describes what the programs in a sandbox need, apart from the worktree.
type Requirements struct {
	// Caches are writable files and directories. They are not created if they are missing.
	Caches []string
	// Agents has the requirements of each agent that may run, by name.
	Agents map[string]AgentRequirements
	// AgentStores are the state paths of all known agents. They are hidden, except for those that Agents require.
	AgentStores []string
	// Commands are the configured programs and command lines. The checkout paths that they name stay readable.
	Commands []string
	// Endpoints are the agents' providers, as host patterns such as *.example.com, as HOST:PORT, or as URLs.
	Endpoints []string
	// Checkout is the user's working tree. The hosts in its lock files are allowed.
	Checkout string
}

// AgentRequirements describes what one agent CLI needs from the sandbox, and which of its files need protection.
type AgentRequirements struct {
	// Dirs are writable, and are created if they are missing. Caches are writable if they exist.
	Dirs, Caches []string
	// TempVariables names the environment variables, besides TMPDIR, to set to the sandbox's temporary directory.
	TempVariables []string
	// Settings are the files and directories in Dirs that the user's own sessions load, such as instructions and hooks.
	// They are read-only. Where that cannot be enforced, [Sandbox.BackUpSettings] covers them.
	Settings []string
	// Placeholders maps a path in Settings to the content with which it is created if it is missing,
	// because a read-only mount needs an existing file. A path that ends with a slash is created as a directory.
	Placeholders map[string]string
	// ReadOnly are further read-only paths in Dirs. They are too large to back up, or change during normal use.
	ReadOnly []string
	// FindProjectDir returns the directory in ReadOnly that stores the sessions of worktree. It may be nil.
	FindProjectDir func(worktree string) string

	// Variables are the name patterns of the secret variables that the agent receives, and no other program.
	Variables []string
	// Readable are hidden paths that the agent can read, and no other program.
	Readable []string
	// TokenCaches are hidden paths that the agent can write, and no other program.
	TokenCaches []string
	// Endpoints has the format of [Requirements.Endpoints].
	Endpoints []string
}

// Open creates a sandbox and its temporary directory.
func Open(settings config.Sandbox, requirements Requirements) (*Sandbox, error) {
	s, err := newSandbox(settings, requirements)
	if err != nil {
		return nil, err
	}
	if err := s.openIsolation(settings, requirements.Checkout); err != nil {
		s.Close()
		return nil, err
	}
	s.addSystemPaths()
	if err := s.openNetwork(settings, requirements); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// newSandbox returns a sandbox without namespaces, a network filter and system paths.
func newSandbox(settings config.Sandbox, requirements Requirements) (*Sandbox, error) {
	tempDir, err := store.CreateTempDir()
	if err != nil {
		return nil, err
	}
	s := &Sandbox{
		tempDir:          tempDir,
		tempVariables:    []string{"TMPDIR"},
		defaultPaths:     slices.Clone(requirements.Caches),
		userPaths:        settings.AllowWrite,
		allowedVariables: settings.AllowEnv,
		agents:           requirements.Agents,
		reads: readRules{
			stores:   slices.Concat(listCredentialStores(), requirements.AgentStores),
			allowed:  settings.AllowRead,
			commands: requirements.Commands,
		},
		rulesets: &rulesetCache{},
	}
	createDirs(s.userPaths)
	for _, agent := range s.agents {
		createDirs(agent.Dirs)
		s.defaultPaths = slices.Concat(s.defaultPaths, agent.Dirs, agent.Caches)
		s.tempVariables = append(s.tempVariables, agent.TempVariables...)
	}
	return s, nil
}

// addSystemPaths completes s.defaultPaths. The result depends on s.isolation.
func (s *Sandbox) addSystemPaths() {
	s.defaultPaths = append(s.defaultPaths, s.listSystemWritablePaths()...)
	slices.Sort(s.defaultPaths)
}

// listSystemWritablePaths returns the writable paths that belong to no agent and no build tool.
func (s *Sandbox) listSystemWritablePaths() []string {
	if runtime.GOOS == "darwin" {
		if userDir, ok := store.MacOSUserDir(); ok {
			// Apple's compilers and frameworks ignore TMPDIR, and store their caches and temporary files in these directories.
			return []string{"/dev", filepath.Join(userDir, "C"), filepath.Join(userDir, "T")}
		}
		return []string{"/dev"}
	}
	// The rest of /dev is not writable, because root owns the disks there.
	devices := joinEach("/dev", "null zero full random urandom tty ptmx pts kvm dri kfd dxg")
	gpus, _ := filepath.Glob("/dev/nvidia*")
	if s.isolation == nil {
		// POSIX semaphores need this directory. Namespaces provide a private one.
		devices = append(devices, "/dev/shm")
	}
	return append(devices, gpus...)
}

// createDirs creates the missing directories in dirs. A rule needs an existing path,
// and a sandboxed program cannot create the path itself. A directory that cannot be created gets no rule.
func createDirs(dirs []string) {
	for _, dir := range dirs {
		if filepath.IsAbs(dir) {
			_ = os.MkdirAll(dir, 0o700)
		}
	}
}

// Close removes the temporary directory.
func (s *Sandbox) Close() {
	if s != nil {
		s.network.close()
		s.isolation.close()
		s.rulesets.close()
		_ = os.RemoveAll(s.tempDir)
	}
}

// ensureTempDir recreates the temporary directory if a program has deleted or replaced it.
func (s *Sandbox) ensureTempDir() {
	if info, err := os.Lstat(s.tempDir); err != nil || !info.IsDir() {
		_ = os.Remove(s.tempDir)
		_ = os.Mkdir(s.tempDir, 0o700)
	}
}
