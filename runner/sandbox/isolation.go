package sandbox

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"syscall"

	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/paths"
	"github.com/nightlane/nightlane/runner/sandbox/namespace"
	"github.com/nightlane/nightlane/runner/store"
)

const sharedMemoryDir = "/dev/shm"

// isolation is the user, mount, PID and network namespaces of a sandbox. It is nil where they are unavailable.
type isolation struct {
	namespaces        *namespace.Namespaces
	hasPrivateNetwork bool
	// backingDir contains the private /tmp and /var/tmp. It is not writable under its own path.
	backingDir string
	// privateDirs and sockets are passed on in [mountPlan].
	privateDirs map[string]string
	sockets     []string

	finderMu sync.Mutex
	finder   *sharedPathFinder
}

// openIsolation sets s.isolation if this machine supports namespaces. Their absence is not an error:
// the other layers apply, and [ProbeLayers] reports the cause.
func (s *Sandbox) openIsolation(settings config.Sandbox, checkout string) error {
	opened, err := newIsolation(settings, checkout)
	if errors.Is(err, errBackingDir) {
		return err
	}
	s.isolation = opened
	return nil
}

func newIsolation(settings config.Sandbox, checkout string) (*isolation, error) {
	hasPrivateNetwork := settings.Network != config.NetworkOpen
	namespaces, err := openNamespaces(hasPrivateNetwork, checkout)
	if err != nil {
		return nil, err
	}
	backingDir, err := store.CreateTempDir()
	if err != nil {
		namespaces.Close()
		return nil, fmt.Errorf("%w: %w", errBackingDir, err)
	}
	privateDirs := listPrivateDirs(backingDir)
	return &isolation{
		namespaces:        namespaces,
		hasPrivateNetwork: hasPrivateNetwork,
		backingDir:        backingDir,
		privateDirs:       privateDirs,
		sockets:           listDaemonSockets(hasPrivateNetwork),
		finder:            newSharedPathFinder(slices.Collect(maps.Keys(privateDirs))),
	}, nil
}

var errBackingDir = errors.New("prepare the sandbox's private /tmp")

// ErrForeignOwner means that root runs Nightlane on another user's files. Programs in the namespaces have no
// capabilities, so they could not use those files.
var ErrForeignOwner = errors.New("belongs to another user, and root has no special access inside the namespaces")

func openNamespaces(privateNetwork bool, checkout string) (*namespace.Namespaces, error) {
	if readTestSwitch(NoNamespacesVariable) != "" {
		return nil, fmt.Errorf("%s is set", NoNamespacesVariable)
	}
	for _, dir := range []string{checkout, os.Getenv("HOME")} {
		if foreignDir := findForeignDir(dir); foreignDir != "" {
			return nil, fmt.Errorf("%s %w", foreignDir, ErrForeignOwner)
		}
	}
	return namespace.Open(privateNetwork)
}

// findForeignDir returns dir if root needs capabilities to write it, or an ancestor that root needs them to search.
// It returns "" if there is none, or if this user is not root.
func findForeignDir(dir string) string {
	if os.Geteuid() != 0 || !filepath.IsAbs(dir) {
		return ""
	}
	dir = paths.Resolve(dir)
	for path := dir; path != "/"; path = filepath.Dir(path) {
		var stat syscall.Stat_t
		if syscall.Stat(path, &stat) == nil && stat.Uid != 0 && (path == dir || stat.Mode&syscall.S_IXOTH == 0) {
			return path
		}
	}
	return ""
}

// listPrivateDirs returns the value of [mountPlan.privateDirs].
func listPrivateDirs(backingDir string) map[string]string {
	dirs := map[string]string{sharedMemoryDir: "", "/run/user/" + strconv.Itoa(os.Geteuid()): ""}
	// A runtime directory that contains the home directory cannot be replaced with an empty one.
	home, _ := os.UserHomeDir()
	if runtimeDir := os.Getenv("XDG_RUNTIME_DIR"); filepath.IsAbs(runtimeDir) && !paths.Contains(paths.Resolve(runtimeDir), paths.Resolve(home)) {
		dirs[paths.Resolve(runtimeDir)] = ""
	}
	dirs[paths.Resolve("/var/tmp")] = filepath.Join(backingDir, "var-tmp")
	dirs[paths.Resolve("/tmp")] = filepath.Join(backingDir, "tmp")
	return dirs
}

// prepareMounts returns the mounts for the executable program, whose environment is variables.
// It creates the backing directories, which a cleaner of temporary files may have removed since the previous program.
func (i *isolation) prepareMounts(policy *Policy, program string, variables []string) ([]namespace.Mount, error) {
	for _, dir := range i.privateDirs {
		if dir == "" {
			continue
		}
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return nil, fmt.Errorf("%w: %w", errBackingDir, err)
		}
	}
	allowedSockets := listAllowedSockets(variables)
	i.finderMu.Lock()
	defer i.finderMu.Unlock()
	return mountPlan{
		policy:      policy,
		privateDirs: i.privateDirs,
		sharedPaths: i.finder.listSharedPaths(policy, program, variables),
		sockets:     slices.DeleteFunc(slices.Clone(i.sockets), func(path string) bool { return slices.Contains(allowedSockets, path) }),
	}.listMounts(), nil
}

func (i *isolation) close() {
	if i != nil {
		i.namespaces.Close()
		_ = os.RemoveAll(i.backingDir)
	}
}

// HasPrivateMounts reports whether the programs of s have their own mount namespace, which enforces [Policy.ReadOnly].
func (s *Sandbox) HasPrivateMounts() bool { return s != nil && s.isolation != nil }

// HasPrivateNetwork reports whether the programs of s have their own network namespace.
func (s *Sandbox) HasPrivateNetwork() bool {
	return s.HasPrivateMounts() && s.isolation.hasPrivateNetwork
}

// createSocket creates an unbound socket in the private network namespace. The arguments are those of socket(2).
func (i *isolation) createSocket(domain, socketType, protocol int) (*os.File, error) {
	return i.namespaces.CreateSocket(domain, socketType, protocol)
}
