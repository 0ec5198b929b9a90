package sandbox

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/nightlane/nightlane/runner/config"
)

// isolatedTest is a sandbox with namespaces, and a directory under /tmp with the subdirectory work.
type isolatedTest struct {
	*testing.T
	sandbox *Sandbox
	root    string
}

func newIsolatedTest(t *testing.T) isolatedTest {
	t.Helper()
	test := isolatedTest{T: t, sandbox: &Sandbox{}, root: createSharedTempDir(t)}
	test.requireNoError(test.sandbox.openIsolation(config.Sandbox{}, ""))
	if !test.sandbox.HasPrivateMounts() {
		t.Skip("the sandbox has no namespaces here")
	}
	t.Cleanup(test.sandbox.isolation.close)
	test.writeFile("writable/file", "original")
	return test
}

// createSharedTempDir creates a directory directly under the machine's /tmp, whatever TMPDIR is.
func createSharedTempDir(t *testing.T) string {
	t.Helper()
	dir, err := os.MkdirTemp("/tmp", "isolation-test-") //nolint:usetesting // the location is under test
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(dir) })
	return dir
}

func (t isolatedTest) requireNoError(err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (t isolatedTest) writeFile(name, content string) {
	t.Helper()
	path := filepath.Join(t.root, name)
	t.requireNoError(os.MkdirAll(filepath.Dir(path), 0o755))
	t.requireNoError(os.WriteFile(path, []byte(content), 0o644))
}

func (t isolatedTest) joinRoot(names ...string) (paths []string) {
	for _, name := range names {
		paths = append(paths, filepath.Join(t.root, name))
	}
	return paths
}

// newPolicy returns a policy under which work and the devices are writable.
func (t isolatedTest) newPolicy() *Policy {
	writable := filepath.Join(t.root, "writable")
	return &Policy{Write: []string{writable, "/dev"}, isolation: t.sandbox.isolation, layout: Layout{Worktree: writable}}
}

// runScript runs script in t.root, and returns both output streams.
func (t isolatedTest) runScript(policy *Policy, script string, variables ...string) string {
	t.Helper()
	readEnd, writeEnd, err := os.Pipe()
	t.requireNoError(err)
	defer readEnd.Close()
	cmd := exec.Command("/bin/sh", "-c", script)
	cmd.Dir = t.root
	cmd.Env = append([]string{"PATH=/usr/bin:/bin", "LC_ALL=C"}, variables...)
	cmd.Stdout = writeEnd
	cmd.Stderr = writeEnd
	process, err := policy.StartIsolated(cmd)
	writeEnd.Close()
	t.requireNoError(err)
	defer process.Release()
	output, err := io.ReadAll(readEnd)
	t.requireNoError(err)
	process.Wait()
	return strings.TrimSpace(string(output))
}

// assertOutputs runs each script, and checks that its output ends with the expected text.
func (t isolatedTest) assertOutputs(policy *Policy, expectedByScript map[string]string) {
	t.Helper()
	for script, expected := range expectedByScript {
		if actual := t.runScript(policy, script); !strings.HasSuffix(actual, expected) {
			t.Errorf("%s: output %q, expected the suffix %q", script, actual, expected)
		}
	}
}

const (
	readOnlyError   = "Read-only file system"
	permissionError = "Permission denied"
	busyError       = "Device or resource busy"
	missingError    = "No such file or directory"
)

func TestIsolation_DeepestRuleApplies(t *testing.T) {
	test := newIsolatedTest(t)
	for _, name := range []string{"other", "secret", "keys/id", "checkout/env", "checkout/git/config", "writable/a/settings", "writable/projects/own/x"} {
		test.writeFile(name, "content")
	}
	test.requireNoError(os.Symlink("file", test.root+"/writable/link"))
	policy := test.newPolicy()
	policy.Write = append(policy.Write, test.joinRoot("writable/projects/own", "missing")...)
	policy.ReadOnly = test.joinRoot("writable/a/settings", "writable/projects", "writable/link", "writable/missing")
	policy.Hidden = test.joinRoot("secret", "keys", "checkout")
	policy.Readable = test.joinRoot("checkout/git")
	test.assertOutputs(policy, map[string]string{
		"echo ok >writable/new && cat writable/new":                       "ok",
		"echo ok >writable/projects/own/x && cat writable/projects/own/x": "ok",
		"cat other":                                "content",
		"cat checkout/git/config":                  "content",
		"touch other":                              readOnlyError,
		"chmod 600 other":                          readOnlyError,
		"touch checkout/git/config":                readOnlyError,
		"touch writable/a/settings":                readOnlyError,
		"touch writable/projects/new":              readOnlyError,
		"rm -f writable/a/settings":                busyError,
		"rm -f writable/link":                      busyError,
		"mv writable/a writable/b":                 busyError,
		"cat secret":                               permissionError,
		"cat keys/id":                              permissionError,
		"cat checkout/env":                         permissionError,
		"chmod 600 secret":                         readOnlyError,
		"cat /proc/1/root" + test.root + "/secret": permissionError,
	})
}

func TestIsolation_TemporaryDirectoriesArePrivate(t *testing.T) {
	test := newIsolatedTest(t)
	unrelatedDir := createSharedTempDir(t)
	name := filepath.Base(test.root) + "-file"
	for _, dir := range []string{"/tmp/", "/var/tmp/", "/dev/shm/"} {
		test.runScript(test.newPolicy(), "echo private >"+dir+name)
		test.assertOutputs(test.newPolicy(), map[string]string{"cat " + dir + name: "private"})
		if err := os.Remove(dir + name); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%s exists outside the sandbox: %v", dir+name, err)
		}
	}
	test.assertOutputs(test.newPolicy(), map[string]string{"ls " + unrelatedDir: missingError})
}

func TestIsolation_SharesTargetsOfLinksOnPath(t *testing.T) {
	test := newIsolatedTest(t)
	toolDir, unrelatedDir := createSharedTempDir(t), createSharedTempDir(t)
	test.requireNoError(os.WriteFile(toolDir+"/data", []byte("shared"), 0o644))
	test.requireNoError(os.Mkdir(test.root+"/bin", 0o755))
	test.requireNoError(os.Symlink(toolDir+"/data", test.root+"/bin/tool"))
	test.requireNoError(os.Symlink(unrelatedDir, test.root+"/writable/planted"))
	actual := test.runScript(test.newPolicy(), "cat bin/tool; test -e writable/planted || echo ' only'",
		"PATH=/usr/bin:/bin:"+strings.Join(test.joinRoot("bin", "writable"), ":"))
	if expected := "shared only"; actual != expected {
		t.Errorf("output %q, expected %q", actual, expected)
	}
}

func TestIsolation_DoesNotMountThroughPlantedLink(t *testing.T) {
	test := newIsolatedTest(t)
	test.writeFile("other/dir/file", "content")
	test.runScript(test.newPolicy(), "ln -s ../other writable/link")
	policy := test.newPolicy()
	policy.Write = test.joinRoot("writable/link", "writable/link/dir")
	test.assertOutputs(policy, map[string]string{"touch other/new": readOnlyError, "touch other/dir/new": readOnlyError})
}

func TestIsolation_RebuildsMountsOnlyAfterChange(t *testing.T) {
	test := newIsolatedTest(t)
	policy := test.newPolicy()
	policy.ReadOnly = test.joinRoot("writable/file")
	const printNamespace = "readlink /proc/self/ns/mnt"
	if first, second := test.runScript(policy, printNamespace), test.runScript(policy, printNamespace); first != second {
		t.Errorf("mount namespaces %q and %q differ", first, second)
	}
	test.requireNoError(os.RemoveAll(test.root + "/writable"))
	test.writeFile("writable/file", "recreated")
	test.assertOutputs(policy, map[string]string{"cat writable/file": "recreated", "touch writable/file": readOnlyError, "touch writable/new && echo ok": "ok"})

	// The inode stays the same, but the kernel detaches the mount.
	test.requireNoError(os.Link(test.root+"/writable/file", test.root+"/writable/copy"))
	test.requireNoError(os.Remove(test.root + "/writable/file"))
	test.requireNoError(os.Rename(test.root+"/writable/copy", test.root+"/writable/file"))
	test.assertOutputs(policy, map[string]string{"touch writable/file": readOnlyError})

	test.runScript(policy, "chmod 000 writable")
	test.assertOutputs(policy, map[string]string{"chmod 700 writable; touch writable/file": readOnlyError})
}

func TestIsolation_ProgramHasNoPrivileges(t *testing.T) {
	t.Setenv("SAMPLE_TOKEN", "withheld")
	test := newIsolatedTest(t)
	test.assertOutputs(test.newPolicy(), map[string]string{
		"grep -c '^Cap.*:.0*$' /proc/self/status":                          "5",
		"grep NoNewPrivs /proc/self/status":                                "1",
		"grep SigIgn /proc/self/status":                                    "0000000000000000",
		"cat /proc/1/environ":                                              permissionError,
		"echo fds: $(ls /proc/self/fd)":                                    "fds: 0 1 2 3",
		"for signal in $(seq 64); do kill -$signal 1; done 2>&-; echo ran": "ran",
	})
	test.assertOutputs(test.newPolicy(), map[string]string{"cat /proc/1/comm": "nightlane-init"})
}

func TestIsolation_MasksDaemonSocketUnlessVariableIsAllowed(t *testing.T) {
	socketPath := createSharedTempDir(t) + "/agent.sock"
	if err := syscall.Mknod(socketPath, syscall.S_IFSOCK|0o600, 0); err != nil {
		t.Fatal(err)
	}
	t.Setenv("SSH_AUTH_SOCK", socketPath)
	test := newIsolatedTest(t)
	for variable, expected := range map[string]string{"SIBLING": "regular empty file", "SSH_AUTH_SOCK": "socket"} {
		if actual := test.runScript(test.newPolicy(), "stat -c %F "+socketPath, variable+"="+socketPath); actual != expected {
			t.Errorf("with %s: file type %q, expected %q", variable, actual, expected)
		}
	}
}

func TestIsolation_StartErrorKeepsErrnoAndSandboxStaysUsable(t *testing.T) {
	test := newIsolatedTest(t)
	cmd := exec.Command(test.root + "/missing")
	cmd.Dir = test.root
	if _, err := test.newPolicy().StartIsolated(cmd); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("error %v, expected ENOENT", err)
	}
	if _, err := test.newPolicy().StartIsolated(exec.Command("/bin/sh", "a\x00b")); !errors.Is(err, syscall.EINVAL) {
		t.Errorf("error %v, expected EINVAL", err)
	}
	value := "\xff" + strings.Repeat("x", 100_000)
	if actual := test.runScript(test.newPolicy(), `echo "$A$B$C"`, "A="+value, "B="+value, "C="+value); actual != strings.Repeat(value, 3) {
		t.Errorf("the variables arrived as %d bytes, expected %d", len(actual), 3*len(value))
	}
}

func TestOpenIsolation_FallsBackForRootInForeignCheckout(t *testing.T) {
	test := newIsolatedTest(t)
	if os.Geteuid() != 0 || os.Chown(test.root, 12345, 12345) != nil {
		t.Skip("only root can give a directory to another user")
	}
	for _, checkout := range []string{test.root, test.root + "/writable"} {
		var opened Sandbox
		if err := opened.openIsolation(config.Sandbox{}, checkout); err != nil || opened.HasPrivateMounts() {
			t.Errorf("%s: error %v, namespaces %t; expected neither", checkout, err, opened.HasPrivateMounts())
		}
	}
}
