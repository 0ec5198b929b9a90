package sandbox

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// seatbeltPreamble allows everything except writes, signals to outside processes and connections to Unix sockets.
const seatbeltPreamble = `(version 1)
(allow default)
(deny file-write*)
(deny signal)
(allow signal (target same-sandbox))
(deny network-outbound (remote unix-socket (subpath "/")))
(allow network-outbound (remote unix-socket (path-literal "/private/var/run/mDNSResponder")))
(allow network-outbound (remote unix-socket (path-literal "/private/var/run/syslog")))
` +
	// A sandboxed process cannot run setuid programs. ps is setuid, and test runners use it to find their children.
	`(allow process-exec (literal "/bin/ps") (with no-sandbox))`

// The rules for each list of a [Policy]. %[1]s is the filter that matches the path.
const (
	seatbeltWriteRule    = "(allow file-read-data file-write* %[1]s)\n(allow network-outbound (remote unix-socket %[1]s))"
	seatbeltReadOnlyRule = "(deny file-write* %[1]s)"
	// Directories stay listable, as under Landlock, because getcwd and module lookups list the ancestors of a path.
	seatbeltHiddenRule   = "(deny file-read-data (require-all %[1]s (vnode-type REGULAR-FILE)))\n(deny file-write* %[1]s)"
	seatbeltReadableRule = "(allow file-read-data %[1]s)"
)

// buildSeatbeltArgs returns the sandbox-exec options that enforce policy.
// Paths are passed as profile parameters, so that a path cannot inject a rule.
func buildSeatbeltArgs(policy Policy) []string {
	type pathRule struct{ path, format string }
	var rules []pathRule
	addRules := func(format string, paths []string) {
		for _, path := range paths {
			rules = append(rules, pathRule{path: path, format: format})
		}
	}
	addRules(seatbeltWriteRule, policy.Write)
	addRules(seatbeltReadOnlyRule, policy.ReadOnly)
	addRules(seatbeltHiddenRule, policy.Hidden)
	addRules(seatbeltReadableRule, policy.Readable)
	// The last matching rule applies, so a path must follow its ancestors.
	slices.SortStableFunc(rules, func(a, b pathRule) int { return cmp.Compare(a.path, b.path) })

	profile := []string{seatbeltPreamble}
	var args []string
	for i, rule := range rules {
		args = append(args, "-D", fmt.Sprintf("P%d=%s", i, rule.path))
		profile = append(profile, fmt.Sprintf(rule.format, fmt.Sprintf(`(subpath (param "P%d"))`, i)))
	}
	return append(args, "-p", strings.Join(profile, "\n"))
}
