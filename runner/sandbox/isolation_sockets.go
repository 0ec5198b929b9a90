package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/nightlane/nightlane/runner/paths"
)

// systemSockets are the sockets, and directories of sockets, of daemons that run commands or change the machine on request.
var systemSockets = []string{
	"/run/docker.sock", "/run/docker", "/run/containerd", "/run/podman", "/run/crio", "/run/buildkit", "/run/k3s",
	"/run/dbus", "/run/systemd/private", "/run/libvirt", "/run/snapd.socket", "/run/screen", "/run/tailscale", "/run/WSL",
	"/var/lib/lxd/unix.socket", "/var/snap/lxd/common/lxd/unix.socket", "/var/lib/incus/unix.socket",
}

// homeSockets is like systemSockets, relative to the home directory.
var homeSockets = []string{".docker/run", ".docker/desktop", ".colima", ".lima", ".rd/docker.sock", ".1password"}

// resolverSocket would let a program in a private network send DNS queries past the proxy.
const resolverSocket = "/run/systemd/resolve/io.systemd.Resolve"

// socketVariables are the environment variables that contain the address of a daemon.
var socketVariables = []string{"SSH_AUTH_SOCK", "TMUX", "DOCKER_HOST", "CONTAINER_HOST", "DBUS_SESSION_BUS_ADDRESS", "NVIM"}

// listDaemonSockets returns the resolved paths of the daemon sockets that are usual, or that this process's environment names.
// Landlock does not restrict connections to them before ABI 9, and neither does a read-only mount.
func listDaemonSockets(privateNetwork bool) []string {
	sockets := slices.Clone(systemSockets)
	if privateNetwork {
		sockets = append(sockets, resolverSocket)
	}
	if home, err := os.UserHomeDir(); err == nil {
		for _, path := range homeSockets {
			sockets = append(sockets, filepath.Join(home, path))
		}
	}
	if dir := os.Getenv("TMUX_TMPDIR"); dir != "" {
		sockets = append(sockets, filepath.Join(dir, "tmux-"+strconv.Itoa(os.Getuid())))
	}
	for _, name := range socketVariables {
		if path := parseSocketAddress(os.Getenv(name)); path != "" {
			sockets = append(sockets, path)
		}
	}
	for i, path := range sockets {
		sockets[i] = paths.Resolve(path)
	}
	return sockets
}

// parseSocketAddress returns the path in the value of one of socketVariables, or "".
func parseSocketAddress(address string) string {
	address = strings.TrimPrefix(strings.TrimPrefix(address, "unix://"), "unix:path=")
	path, _, _ := strings.Cut(address, ",")
	if !filepath.IsAbs(path) {
		return ""
	}
	return path
}

// listAllowedSockets returns the resolved paths of the sockets that variables name.
// A program has such a variable only if sandbox.allow_env lists it.
func listAllowedSockets(variables []string) []string {
	var sockets []string
	for _, variable := range variables {
		if value, ok := strings.CutPrefix(variable, "SSH_AUTH_SOCK="); ok && filepath.IsAbs(value) {
			sockets = append(sockets, paths.Resolve(value))
		}
	}
	return sockets
}
