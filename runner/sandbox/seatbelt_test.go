package sandbox

import (
	"slices"
	"strings"
	"testing"
)

func TestBuildSeatbeltArgs_OrdersRulesFromAncestorToDescendant(t *testing.T) {
	actual := buildSeatbeltArgs(Policy{
		Write:    []string{"/cli/projects/lane", "/cli"},
		ReadOnly: []string{"/cli/projects"},
		Hidden:   []string{"/repo"},
		Readable: []string{"/repo/.git"},
	})
	expected := append(strings.Fields("-D P0=/cli -D P1=/cli/projects -D P2=/cli/projects/lane -D P3=/repo -D P4=/repo/.git -p"), `(version 1)
(allow default)
(deny file-write*)
(deny signal)
(allow signal (target same-sandbox))
(deny network-outbound (remote unix-socket (subpath "/")))
(allow network-outbound (remote unix-socket (path-literal "/private/var/run/mDNSResponder")))
(allow network-outbound (remote unix-socket (path-literal "/private/var/run/syslog")))
(allow process-exec (literal "/bin/ps") (with no-sandbox))
(allow file-read-data file-write* (subpath (param "P0")))
(allow network-outbound (remote unix-socket (subpath (param "P0"))))
(deny file-write* (subpath (param "P1")))
(allow file-read-data file-write* (subpath (param "P2")))
(allow network-outbound (remote unix-socket (subpath (param "P2"))))
(deny file-read-data (require-all (subpath (param "P3")) (vnode-type REGULAR-FILE)))
(deny file-write* (subpath (param "P3")))
(allow file-read-data (subpath (param "P4")))`)
	if !slices.Equal(actual, expected) {
		t.Errorf("args = %q, expected %q", actual, expected)
	}
}

func TestBuildSeatbeltArgs_PassesPathsAsParameters(t *testing.T) {
	const path = `/a") (allow process-fork`
	actual := buildSeatbeltArgs(Policy{Hidden: []string{path}})
	if actual[1] != "P0="+path || strings.Contains(actual[len(actual)-1], "process-fork") {
		t.Errorf("args = %q, expected the path only in parameter P0", actual)
	}
}
