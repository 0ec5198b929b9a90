package sandbox

import (
	"fmt"
	"runtime"

	"github.com/nightlane/nightlane/runner/config"
)

// The Landlock ABI versions that introduced the features in use.
const (
	// referABI is the minimum: version 1 denies every rename between directories, which builds need.
	referABI       = 2
	truncateABI    = 3
	scopeABI       = 6
	resolveUnixABI = 9
)

// NetworkLayer is the name of [Layers.PrivateNetwork] in [Layers.ListNames].
const NetworkLayer = "network"

// Layers describes the operating system mechanisms that enforce a sandbox. The zero value means no sandbox.
type Layers struct {
	// LandlockABI is the Landlock ABI version in use, or 0 on macOS.
	LandlockABI int
	Seatbelt    bool
	// Namespaces is set if programs run in their own user, mount and PID namespaces.
	Namespaces bool
	// PrivateNetwork is set if programs also have their own network namespace, and reach hosts only through the proxy.
	PrivateNetwork bool
}

// Layers returns the mechanisms that enforce s.
func (s *Sandbox) Layers() Layers {
	if s == nil {
		return Layers{}
	}
	return Layers{
		LandlockABI:    detectLandlockABI(),
		Seatbelt:       runtime.GOOS == "darwin",
		Namespaces:     s.isolation != nil,
		PrivateNetwork: s.HasPrivateNetwork(),
	}
}

// ProbeLayers returns the layers that a sandbox with settings would have for a lane of checkout.
// namespacesErr is the reason why it would have no namespaces.
func ProbeLayers(settings config.Sandbox, checkout string) (layers Layers, namespacesErr error) {
	var probe Sandbox
	probe.isolation, namespacesErr = newIsolation(settings, checkout)
	defer probe.isolation.close()
	return probe.Layers(), namespacesErr
}

// ListGaps names the resources that l does not restrict, and the Landlock ABI version that would restrict them.
func (l Layers) ListGaps() []string {
	var gaps []string
	addGap := func(isOpen bool, resource string) {
		if isOpen {
			gaps = append(gaps, resource)
		}
	}
	addLandlockGap := func(isOpen bool, resource string, requiredABI int) {
		addGap(isOpen && l.LandlockABI < requiredABI, fmt.Sprintf("%s (needs ABI %d)", resource, requiredABI))
	}
	addGap(!l.PrivateNetwork, "network hosts")
	if l.Seatbelt {
		return gaps
	}
	addGap(!l.Namespaces, "file permissions")
	addGap(!l.Namespaces, "the agent's settings")
	addLandlockGap(!l.Namespaces, "truncation of files", truncateABI)
	addLandlockGap(!l.Namespaces, "signals", scopeABI)
	addLandlockGap(!l.PrivateNetwork, "abstract sockets", scopeABI)
	addLandlockGap(!l.Namespaces, "sockets of daemons", resolveUnixABI)
	addLandlockGap(l.Namespaces, "sockets of unknown daemons", resolveUnixABI)
	return gaps
}

// ListNames returns the names of the mechanisms in force: "landlock", "seatbelt", "namespaces" and "network".
func (l Layers) ListNames() []string {
	var names []string
	if l.LandlockABI > 0 {
		names = append(names, "landlock")
	}
	if l.Seatbelt {
		names = append(names, "seatbelt")
	}
	if l.Namespaces {
		names = append(names, "namespaces")
	}
	if l.PrivateNetwork {
		names = append(names, NetworkLayer)
	}
	return names
}
