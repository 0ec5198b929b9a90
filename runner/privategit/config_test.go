package privategit

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nightlane/nightlane/runner/git/gittest"
)

func TestBuildPrivateConfig_OmitsRemotesAndCredentials(t *testing.T) {
	for _, test := range []struct{ key, value, expected string }{
		{"core.autocrlf", "input", "input"},
		{"filter.strip.clean", "sh clean.sh", "sh clean.sh"},
		{"branch.token-refresh.description", "text", "text"},
		{"extensions.objectformat", "sha256", "sha256"},
		{"submodule.lib.url", "https://user:dummy@example.com/lib", "https://example.com/lib"},
		{"submodule.lib.url", "https://dummy@example.com/lib", "https://example.com/lib"},
		{"submodule.lib.url", "ssh://git@example.com/lib", "ssh://git@example.com/lib"},
		{"remote.origin.url", "https://example.com/app", ""},
		{"branch.main.remote", "origin", ""},
		{"credential.helper", "store", ""},
		{"http.https://example.com/.extraheader", "Authorization: dummy", ""},
		{"url.https://dummy@example.com/.insteadof", "https://example.com/", ""},
		{"github.token", "dummy", ""},
		{"include.path", "other", ""},
		{"core.worktree", "/other", ""},
		{"extensions.refstorage", "reftable", ""},
	} {
		actual := ""
		for _, current := range buildPrivateConfig([]setting{{test.key, test.value}}) {
			if current.Key == test.key {
				actual += current.Value
			}
		}
		if actual != test.expected {
			t.Errorf("%s = %s became %q, expected %q", test.key, test.value, actual, test.expected)
		}
	}
}

func TestFormatConfig_GitReadsSameSettings(t *testing.T) {
	expected := []setting{{`a.Sub "x".\y.key`, "line\n[core]\n\tpager = \"x\" \\ # ;"}, {"b.empty", ""}}
	repo := gittest.NewRepo(t, map[string]string{"file": formatConfig(expected)})
	fields, err := repo.OutputFields("config", "-z", "--file", "file", "--list")
	gittest.Must(t, err)
	var actual []setting
	for _, field := range fields {
		actual = append(actual, parseSetting(field))
	}
	if !slices.Equal(actual, expected) {
		t.Errorf("git read %q, expected %q", actual, expected)
	}
}

func TestWrapFilter_TrustsOnlyStandardLFSCommands(t *testing.T) {
	for command, isConfined := range map[string]bool{
		"git-lfs filter-process": false, "git-lfs clean -- %f": false, "git-lfs smudge --skip -- %f": false, "": false,
		"./git-lfs filter-process": true, "git-lfs clean -- %f | sh x.sh": true, "git-crypt clean": true,
	} {
		if wrapped := wrapFilter(setting{"filter.x.clean", command}, "/bin/nightlane", "/git"); strings.Contains(wrapped, FilterSubcommand) != isConfined {
			t.Errorf("%q became %q, expected confined = %t", command, wrapped, isConfined)
		}
	}
}

func TestSnapshotRecord_LargeSnapshotIsRenewedAtIntervals(t *testing.T) {
	now := time.Now()
	changed := stampSet{"/": "outdated"}
	for name, test := range map[string]struct {
		record   snapshotRecord
		isUsable bool
	}{
		"small":        {snapshotRecord{CreatedAt: now, RefCount: 10, Sources: changed}, false},
		"large":        {snapshotRecord{CreatedAt: now, RefCount: 50000, Sources: changed}, true},
		"large, old":   {snapshotRecord{CreatedAt: now.Add(-time.Hour), RefCount: 50000, Sources: changed}, false},
		"large, stale": {snapshotRecord{CreatedAt: now, RefCount: 50000, Sources: changed, PackedRefsStamp: "outdated"}, false},
	} {
		if actual := test.record.isUsable("", now); actual != test.isUsable {
			t.Errorf("%s: isUsable = %t, expected %t", name, actual, test.isUsable)
		}
	}
}
