package sandbox

import (
	"strings"
	"testing"
)

func TestListMounts_AppliesDeepestRule(t *testing.T) {
	split := strings.Fields
	for _, test := range []struct {
		name     string
		policy   Policy
		shared   string
		expected string
	}{
		{"nested writable paths", Policy{Write: split("/a/b /a /a-b relative")}, "", "writable:/a writable:/a-b private:/tmp"},
		{"devices", Policy{Write: split("/dev /dev/null /dev/shm /dev/shm/a")}, "", "writable:/dev/shm/a private:/tmp"},
		{"ancestors are pinned", Policy{Write: split("/a"), Hidden: split("/a/b/c")}, "", "writable:/a writable:/a/b masked:/a/b/c private:/tmp"},
		{"writable under read-only", Policy{Write: split("/a /a/b/c"), ReadOnly: split("/a/b /d")}, "", "writable:/a read-only:/a/b writable:/a/b/c private:/tmp"},
		{"readable under hidden", Policy{Hidden: split("/a /a/c"), Readable: split("/a/b /d")}, "", "masked:/a read-only:/a/b private:/tmp"},
		{"read-only does not reveal", Policy{Write: split("/a"), Hidden: split("/a/b"), ReadOnly: split("/a/b /a/b/c")}, "", "writable:/a masked:/a/b private:/tmp"},
		{"read-only and readable", Policy{Hidden: split("/a"), Readable: split("/a/b"), ReadOnly: split("/a/b")}, "", "masked:/a read-only:/a/b private:/tmp"},
		{"shared entry", Policy{Hidden: split("/tmp/a/key /tmp/b/key")}, "/tmp/a", "private:/tmp read-only:/tmp/a masked:/tmp/a/key"},
		{"hidden entry is not shared", Policy{Hidden: split("/tmp/a"), Readable: split("/tmp/a/git")}, "/tmp/a", "private:/tmp read-only:/tmp/a/git"},
		{"the user allows /tmp", Policy{Write: split("/tmp")}, "/tmp/a", "writable:/tmp"},
	} {
		plan := mountPlan{policy: &test.policy, privateDirs: map[string]string{"/tmp": ""}, sharedPaths: split(test.shared)}
		var actual []string
		for _, mount := range plan.listMounts() {
			actual = append(actual, string(mount.Kind)+":"+mount.Path)
		}
		if strings.Join(actual, " ") != test.expected {
			t.Errorf("%s: mounts %q, expected %q", test.name, actual, test.expected)
		}
	}
}

func TestParseSocketAddress_ReturnsOnlyPaths(t *testing.T) {
	for address, expected := range map[string]string{
		"/a/agent.sock":           "/a/agent.sock",
		"/a/default,12,0":         "/a/default",
		"unix:///a/docker.sock":   "/a/docker.sock",
		"unix:path=/a/bus,guid=1": "/a/bus",
		"unix:abstract=/a":        "",
		"tcp://localhost:2375":    "",
	} {
		if actual := parseSocketAddress(address); actual != expected {
			t.Errorf("parseSocketAddress(%q) = %q, expected %q", address, actual, expected)
		}
	}
}

func TestTestSwitches_AreIgnoredWithoutLinkerFlag(t *testing.T) {
	if testSwitches != "" {
		t.Skip("the test binary is linked with the switches")
	}
	t.Setenv(LandlockABIVariable, "2")
	if actual := limitLandlockABI(9); actual != 9 {
		t.Errorf("limitLandlockABI(9) = %d, expected 9", actual)
	}
}
