package lanetest

import (
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/nightlane/nightlane/runner/proc"
)

// defaultPrograms are the real programs on the PATH of every Env. [Env.LinkPrograms] adds others.
const defaultPrograms = "git sh env cat cp mv rm ls ln mkdir mkfifo chmod touch grep sed head tail tr wc sleep dirname basename uname"

// Env is an isolated environment for the binary. Its methods fail the test on any error.
type Env struct {
	// Binary is the path of nightlane.
	Binary string
	// Repo is a repository on the branch main, with README.md in its one commit. Commands run there.
	Repo string
	// Home is the home directory. It contains the git identity and the XDG directories.
	Home string
	// Bin is the only directory on the PATH.
	Bin string
	// Vars is the whole environment of every command. A later entry overrides an earlier one.
	Vars []string

	t   T
	tag proc.EnvTag
}

// T is the subset of [testing.TB] that an Env uses. The benchmark also implements it.
type T interface {
	Helper()
	Error(args ...any)
	Errorf(format string, args ...any)
	Fatal(args ...any)
	Fatalf(format string, args ...any)
	Cleanup(func())
	TempDir() string
}

// NewEnv returns an Env whose agent meets any goal in one commit. When the test ends, the Env kills its lanes and fails
// the test if any process is still running.
func NewEnv(t T) *Env {
	t.Helper()
	binary := os.Getenv(binaryVariable)
	if binary == "" {
		t.Fatal("the package needs: func TestMain(m *testing.M) { lanetest.Main(m) }")
	}
	if err := registerSourceDependencies(); err != nil {
		t.Fatal(err)
	}
	return NewEnvWithBinary(t, binary)
}

// NewEnvWithBinary is [NewEnv] for a binary that is built already.
func NewEnvWithBinary(t T, binary string) *Env {
	t.Helper()
	env := &Env{t: t, Binary: binary}
	root, err := filepath.EvalSymlinks(t.TempDir())
	env.requireNoError(err)
	env.Repo, env.Home, env.Bin, env.tag = filepath.Join(root, "repo"), filepath.Join(root, "home"), filepath.Join(root, "bin"), proc.NewEnvTag(root)
	tmp := filepath.Join(root, "tmp")
	for _, dir := range []string{env.Repo, env.Bin, tmp, env.ScratchPath("")} {
		env.requireNoError(os.MkdirAll(dir, 0o755))
	}
	env.Vars = []string{
		"PATH=" + env.Bin, "HOME=" + env.Home, "TMPDIR=" + tmp, "SHELL=/bin/sh", "LANG=C.UTF-8", "TZ=UTC",
		"XDG_CONFIG_HOME=" + env.Home + "/.config", "XDG_STATE_HOME=" + env.Home + "/.local/state", "XDG_CACHE_HOME=" + env.Home + "/.cache",
		"GIT_CONFIG_NOSYSTEM=1", "SCRATCH=" + env.ScratchPath(""), string(env.tag),
		// A detached process has no stderr that the test reads, so race reports go to files.
		"GORACE=atexit_sleep_ms=0 log_path=" + env.ScratchPath("data-race"),
	}
	env.inheritSandboxSwitches()
	t.Cleanup(env.reportRaces)
	env.LinkPrograms(strings.Fields(defaultPrograms)...)
	env.installStubs()
	env.WriteFile(env.Home+"/.gitconfig", "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n")
	env.Git("init", "--quiet", "--template=")
	env.WriteFile("README.md", "# Sample\n")
	env.CommitAll("Start")
	t.Cleanup(env.stopLanes)
	return env
}

// WithDir returns a copy of the Env that runs commands and resolves relative paths in dir.
func (env *Env) WithDir(dir string) *Env {
	clone := *env
	clone.Repo = env.resolvePath(dir)
	return &clone
}

func (env *Env) requireNoError(err error) {
	env.t.Helper()
	if err != nil {
		env.t.Fatal(err)
	}
}

// ListProcesses returns the IDs of the running processes that this Env's commands started.
func (env *Env) ListProcesses() []int { return proc.ListTagged(env.tag) }

// KillProcesses kills the processes that [Env.ListProcesses] returns.
func (env *Env) KillProcesses() { proc.KillTagged(env.tag) }

func (env *Env) stopLanes() {
	if len(env.ListProcesses()) == 0 {
		return
	}
	defer env.KillProcesses()
	killed := env.Run("kill", "--all")
	if !pollUntil(10*time.Second, func() bool { return len(env.ListProcesses()) == 0 }) {
		env.t.Errorf("processes %v are still running after the test; kill --all output: %s", env.ListProcesses(), killed)
	}
}

func (env *Env) reportRaces() {
	reports, _ := filepath.Glob(env.ScratchPath("data-race.*"))
	for _, report := range reports {
		env.t.Error(env.ReadFile(report))
	}
}
