package git

import (
	"fmt"
	"slices"
	"strings"
)

// Minor versions of git 2.
const (
	minSupportedMinor = 38
	// configHooksMinor added hooks that are defined in git's config.
	configHooksMinor = 54
	// disableHookEventMinor added the hook.<event>.enabled setting.
	disableHookEventMinor = 55
)

// Version is the output of "git version", such as "git version 2.39.5".
// A value that cannot be parsed is treated as the newest version.
type Version string

// Version runs "git version".
func (g Git) Version() Version {
	output, _ := g.Output("version")
	return Version(output)
}

// Check returns an error if v is older than the minimum supported version.
func (v Version) Check() error {
	if v.isOlderThan(minSupportedMinor) {
		return fmt.Errorf("%s is too old; install git 2.%d or later", v, minSupportedMinor)
	}
	return nil
}

// isOlderThan reports whether v is older than git 2.minor.
func (v Version) isOlderThan(minor int) bool {
	var actualMajor, actualMinor int
	_, err := fmt.Sscanf(string(v), "git version %d.%d", &actualMajor, &actualMinor)
	return err == nil && slices.Compare([]int{actualMajor, actualMinor}, []int{2, minor}) < 0
}

// SupportsConfigHooks reports whether version v runs hooks that are defined in git's config.
func (v Version) SupportsConfigHooks() bool { return !v.isOlderThan(configHooksMinor) }

// ListConfigHooks returns the events for which git's config defines a hook.
func (g Git) ListConfigHooks() []string {
	entries, _ := g.OutputFields("config", "-z", "--get-regexp", `^hook\..*\.event$`)
	var events []string
	for _, entry := range entries {
		_, event, _ := strings.Cut(entry, "\n")
		events = append(events, event)
	}
	return events
}

// CheckHooksDisabled returns an error if a hook would run despite [Git.WithoutHooks].
// That happens only with git 2.54, which runs config hooks but cannot disable them by event.
func (g Git) CheckHooksDisabled(version Version) error {
	if !version.SupportsConfigHooks() || !version.isOlderThan(disableHookEventMinor) {
		return nil
	}
	for _, event := range g.ListConfigHooks() {
		if slices.Contains(implicitHookEvents, event) {
			return fmt.Errorf("git 2.54 would run the %s hook in its config outside the sandbox; "+
				"install git 2.55 or later, or run with --sandbox off", event)
		}
	}
	return nil
}
