package keymap

import (
	"strings"
	"testing"

	"github.com/nightlane/nightlane/runner/config"
)

func mustNew(t *testing.T, overrides map[string]*config.List) Map {
	t.Helper()
	m, err := New(overrides)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestNew_DefaultKeysAreNormalizedAndReachable(t *testing.T) {
	m := mustNew(t, nil)
	for _, b := range m.Bindings() {
		for _, key := range b.Keys {
			if normalized, err := normalizeKey(key); normalized != key {
				t.Errorf("%s: normalizeKey(%q) = %q, %v", b.Action, key, normalized, err)
			}
			if actual, _ := m.Lookup(key, b.Scope); actual.Action != b.Action {
				t.Errorf("Lookup(%q) = %s, expected %s", key, actual.Action, b.Action)
			}
		}
	}
}

func TestNew_OverrideReplacesDefaultKeys(t *testing.T) {
	m := mustNew(t, map[string]*config.List{"pause": {"Space", "s"}, "steer": {}})
	for key, expected := range map[string]Action{"space": Pause, "s": Pause, "p": ""} {
		if actual, _ := m.Lookup(key, ScopeLive); actual.Action != expected {
			t.Errorf("Lookup(%q) = %q, expected %q", key, actual.Action, expected)
		}
	}
	if actual, _ := m.Lookup("space", ScopeReview); actual.Action != Pick {
		t.Errorf("Lookup(space, ScopeReview) = %q, expected %q", actual.Action, Pick)
	}
	if pauseKey, steerKey := m.Key(Pause), m.Key(Steer); pauseKey != "space" || steerKey != "" {
		t.Errorf("Key(Pause) = %q and Key(Steer) = %q, expected space and no key", pauseKey, steerKey)
	}
}

func TestNew_RejectsInvalidOverride(t *testing.T) {
	for _, tc := range []struct {
		action   string
		keys     config.List
		expected string
	}{
		{action: "paws", keys: config.List{"x"}, expected: "did you mean pause?"},
		{action: "submit", keys: config.List{"x"}, expected: "no such action"},
		{action: "pause", keys: config.List{"K"}, expected: "both pause and kill"},
		{action: "pick", keys: config.List{"p"}, expected: "both pause and pick"},
		{action: "quit", keys: config.List{"space"}, expected: "both pick and quit"},
		{action: "zoom", keys: config.List{"enter"}, expected: "both open and zoom"},
		{action: "pause", keys: config.List{"ctrl+b"}, expected: "tmux"},
		{action: "pause", keys: config.List{"ctrl+m"}, expected: "from tab, enter or esc"},
		{action: "pause", keys: config.List{"shift+p"}, expected: "is not a key"},
		{action: "quit", expected: "needs a key"},
	} {
		_, err := New(map[string]*config.List{tc.action: &tc.keys})
		if err == nil || !strings.Contains(err.Error(), tc.expected) {
			t.Errorf("%s: %v: error = %v, expected %q", tc.action, tc.keys, err, tc.expected)
		}
	}
}

func TestNew_OverrideMayUseModalKey(t *testing.T) {
	m := mustNew(t, map[string]*config.List{"pause": {"o", "d", "ctrl+g", "ctrl+n", "ctrl+o"}})
	if actual, _ := m.Lookup("o", ScopeLanes); actual.Action != Pause {
		t.Errorf("Lookup(o) = %q, expected %q", actual.Action, Pause)
	}
}

func TestScrollKeys_FollowOverrides(t *testing.T) {
	for expected, overrides := range map[string]map[string]*config.List{
		"↑/↓": nil,
		"k/x": {"down": {"x"}},
		"":    {"up": {}},
	} {
		if actual := mustNew(t, overrides).ScrollKeys(); actual != expected {
			t.Errorf("ScrollKeys() = %q, expected %q", actual, expected)
		}
	}
}

func TestModalScope_EveryKeySelectsItsAction(t *testing.T) {
	for scope, bindings := range modalBindings {
		for _, b := range bindings {
			for _, key := range b.Keys {
				if normalized, err := normalizeKey(key); normalized != key && key != Interrupt {
					t.Errorf("%s: normalizeKey(%q) = %q, %v", scope, key, normalized, err)
				}
				if actual := scope.Lookup(key); actual != b.Action {
					t.Errorf("%s.Lookup(%q) = %q, expected %q", scope, key, actual, b.Action)
				}
			}
		}
	}
}
