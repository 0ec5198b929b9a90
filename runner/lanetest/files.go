package lanetest

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

func (env *Env) resolvePath(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(env.Repo, name)
}

// WriteFile writes content to name and creates its parent directories. A relative name is resolved in Repo. The file is
// executable if content starts with #!.
func (env *Env) WriteFile(name, content string) {
	env.t.Helper()
	env.requireNoError(os.MkdirAll(filepath.Dir(env.resolvePath(name)), 0o755))
	mode := os.FileMode(0o644)
	if strings.HasPrefix(content, "#!") {
		mode = 0o755
		// A child forked by a parallel test would inherit the open file, and executing the file would fail with
		// ETXTBSY.
		syscall.ForkLock.RLock()
		defer syscall.ForkLock.RUnlock()
	}
	env.requireNoError(os.WriteFile(env.resolvePath(name), []byte(content), mode))
}

// ReadFile returns a file's content, or "" if there is no such file. A relative name is in Repo.
func (env *Env) ReadFile(name string) string {
	env.t.Helper()
	data, err := os.ReadFile(env.resolvePath(name))
	if !os.IsNotExist(err) {
		env.requireNoError(err)
	}
	return string(data)
}

// FileExists reports whether there is such a file. A relative name is in Repo.
func (env *Env) FileExists(name string) bool {
	_, err := os.Lstat(env.resolvePath(name))
	return err == nil
}

// CommitConfig writes the repository's config file, and commits everything.
func (env *Env) CommitConfig(yaml string) {
	env.t.Helper()
	env.WriteFile(".nightlane/config.yaml", yaml)
	env.CommitAll("Configure nightlane")
}

// WriteUserConfig writes the user's own config file.
func (env *Env) WriteUserConfig(yaml string) {
	env.t.Helper()
	env.WriteFile(env.Home+"/.config/nightlane/config.yaml", yaml)
}

// Git runs git in Repo, and returns its output without the last newline.
func (env *Env) Git(args ...string) string {
	env.t.Helper()
	out := env.RunCommand(env.Program("git", args...))
	if out.ExitCode != 0 {
		env.t.Fatalf("git %s: %s", strings.Join(args, " "), out)
	}
	return strings.TrimSuffix(out.Stdout, "\n")
}

// CommitAll commits everything in Repo.
func (env *Env) CommitAll(message string) {
	env.t.Helper()
	env.Git("add", "--all")
	env.Git("commit", "--quiet", "--allow-empty", "--message", message)
}
