package doctor

import (
	"fmt"
	"strings"
	"syscall"
	"testing"

	"github.com/nightlane/nightlane/runner/sandbox"
)

func TestDescribeLayers_NamesMechanismsAndGaps(t *testing.T) {
	const withoutNamespaces = "network hosts, file permissions, the agent's settings"
	for layers, expected := range map[sandbox.Layers]string{
		{LandlockABI: 9, Namespaces: true, PrivateNetwork: true}: "Landlock ABI 9, namespaces, a network filter",
		{LandlockABI: 2, Namespaces: true, PrivateNetwork: true}: "Landlock ABI 2, namespaces, a network filter; not restricted: sockets of unknown daemons (needs ABI 9)",
		{LandlockABI: 9, Namespaces: true}:                       "Landlock ABI 9, namespaces; not restricted: network hosts",
		{LandlockABI: 9}:                                         "Landlock ABI 9; not restricted: " + withoutNamespaces,
		{LandlockABI: 2}: "Landlock ABI 2; not restricted: " + withoutNamespaces + ", truncation of files (needs ABI 3), " +
			"signals (needs ABI 6), abstract sockets (needs ABI 6), sockets of daemons (needs ABI 9)",
		{Seatbelt: true}: "Seatbelt; not restricted: network hosts",
	} {
		if actual := describeLayers(layers); actual != "enforced by "+expected {
			t.Errorf("describeLayers(%+v) = %q, expected %q", layers, actual, expected)
		}
	}
}

func TestExplainMissingNamespaces_NamesRemedy(t *testing.T) {
	for _, test := range []struct {
		cause    error
		host     hostRestrictions
		expected string
	}{
		{syscall.EACCES, hostRestrictions{appArmorExecutable: "/opt/my bin/nightlane"}, "profile nightlane-local \"/opt/my bin/nightlane\" flags=(unconfined) {\n  userns,\n}"},
		{syscall.EACCES, hostRestrictions{appArmorExecutable: "/a\"*\n"}, `"/a\x22\x2a\x0a"`},
		{syscall.ENOSPC, hostRestrictions{disablingSysctl: "user.max_user_namespaces=16384"}, "sudo sysctl user.max_user_namespaces=16384"},
		{syscall.EPERM, hostRestrictions{isContainer: true, appArmorExecutable: "/nightlane"}, "This container"},
		{fmt.Errorf("/repo %w", sandbox.ErrForeignOwner), hostRestrictions{isContainer: true}, "as the user who owns"},
		{syscall.EPERM, hostRestrictions{}, "operation not permitted"},
	} {
		if actual := explainMissingNamespaces(test.cause, test.host); !strings.Contains(actual, test.expected) {
			t.Errorf("%v, %+v: explanation %q, expected substring %q", test.cause, test.host, actual, test.expected)
		}
	}
}
