package main

import (
	"runtime/debug"
	"strings"
)

// release is the version of a packaged build. The linker sets it: see .goreleaser.yaml.
var release string

// getVersion returns release, or else the tag or commit that go build recorded. A build outside a clone has neither.
func getVersion() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(info.Main.Version, "v") {
		return info.Main.Version[1:]
	}
	return "0.1.0-dev"
}
