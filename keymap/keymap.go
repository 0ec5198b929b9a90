package keymap

import (
	"fmt"
	"maps"
	"slices"

	"github.com/nightlane/nightlane/runner/config"
)

// Map is the table of pane bindings, with the user's overrides applied.
type Map struct{ bindings []Binding }

// New returns the default bindings, with the keys of each action named in overrides replaced.
// It rejects an unknown action, an invalid key, and a key that is bound to two actions in one pane.
func New(overrides map[string]*config.List) (Map, error) {
	m := Map{bindings: defaultBindings()}
	for _, name := range slices.Sorted(maps.Keys(overrides)) {
		if err := m.rebind(Action(name), *overrides[name]); err != nil {
			return Map{}, fmt.Errorf("keys.%s: %w", name, err)
		}
	}
	if overrides[string(Allow)] == nil {
		m.removeKeysBoundElsewhere(Allow)
	}
	return m, m.checkCollisions(overrides)
}

// removeKeysBoundElsewhere unbinds the keys of action that another action has. It keeps a config valid that predates action.
func (m Map) removeKeysBoundElsewhere(action Action) {
	binding := &m.bindings[m.indexOf(action)]
	binding.Keys = slices.DeleteFunc(slices.Clone(binding.Keys), func(key string) bool {
		return slices.ContainsFunc(m.bindings, func(other Binding) bool { return other.Action != action && slices.Contains(other.Keys, key) })
	})
}

func (m Map) rebind(action Action, keys []string) error {
	i := m.indexOf(action)
	if i < 0 {
		var names []string
		for _, b := range m.bindings {
			names = append(names, string(b.Action))
		}
		return fmt.Errorf("no such action; did you mean %s?", config.ClosestName(string(action), names))
	}
	binding := &m.bindings[i]
	if binding.Essential && len(keys) == 0 {
		return fmt.Errorf("action %s needs a key; bind one, such as %s", action, binding.Keys[0])
	}
	binding.Keys = nil
	for _, key := range keys {
		name, err := normalizeKey(key)
		if err != nil {
			return err
		}
		binding.Keys = append(binding.Keys, name)
	}
	return nil
}

// checkCollisions returns an error if one key would select two actions in the same pane.
func (m Map) checkCollisions(overrides map[string]*config.List) error {
	// A pane's default key may shadow a global key that the user chose. Enter is
	// the exception: nearly every pane binds it, so a global enter would never apply.
	mayShadow := func(local, global Binding, key string) bool {
		isPaneDefault := local.Scope != ScopeGlobal && overrides[string(local.Action)] == nil
		return isPaneDefault && global.Scope == ScopeGlobal && !global.Essential && key != "enter"
	}
	for i, later := range m.bindings {
		for _, earlier := range m.bindings[:i] {
			if !later.AppliesTo(earlier.Scope) && !earlier.AppliesTo(later.Scope) {
				continue
			}
			for _, key := range later.Keys {
				if slices.Contains(earlier.Keys, key) && !mayShadow(later, earlier, key) && !mayShadow(earlier, later, key) {
					return fmt.Errorf("keys: %q is bound to both %s and %s; bind one of them to another key", key, earlier.Action, later.Action)
				}
			}
		}
	}
	return nil
}

func (m Map) indexOf(action Action) int {
	return slices.IndexFunc(m.bindings, func(b Binding) bool { return b.Action == action })
}

// Bindings returns all pane bindings. The caller must not modify the slice.
func (m Map) Bindings() []Binding { return m.bindings }

// Lookup returns the binding of key in scope. If key is bound only in another scope,
// Lookup returns that binding, so that the caller can name the pane in which the key works.
func (m Map) Lookup(key string, scope Scope) (match Binding, ok bool) {
	for _, b := range m.bindings {
		if !slices.Contains(b.Keys, key) {
			continue
		}
		isCloser := b.Scope == scope || b.AppliesTo(scope) && !match.AppliesTo(scope)
		if !ok || isCloser {
			match, ok = b, true
		}
	}
	return match, ok
}

// IsReachable reports whether the first key of b selects b in scope.
func (m Map) IsReachable(b Binding, scope Scope) bool {
	if len(b.Keys) == 0 || !b.AppliesTo(scope) {
		return false
	}
	match, _ := m.Lookup(b.Keys[0], scope)
	return match.Action == b.Action
}

// Key returns the display form of the first key of action, or "" if action is unbound.
func (m Map) Key(action Action) string {
	if keys := m.bindings[m.indexOf(action)].Keys; len(keys) > 0 {
		return FormatKey(keys[0])
	}
	return ""
}

// Hint returns the key of action followed by label, or "" if action is unbound.
func (m Map) Hint(action Action, label string) string {
	if key := m.Key(action); key != "" {
		return key + " " + label
	}
	return ""
}

// ScrollKeys returns the display form of the keys of [Up] and [Down], preferring the arrow keys.
// It returns "" if either action is unbound.
func (m Map) ScrollKeys() string {
	up, down := m.bindings[m.indexOf(Up)].Keys, m.bindings[m.indexOf(Down)].Keys
	switch {
	case slices.Contains(up, "up") && slices.Contains(down, "down"):
		return FormatKey("up") + "/" + FormatKey("down")
	case len(up) == 0 || len(down) == 0:
		return ""
	}
	return m.Key(Up) + "/" + m.Key(Down)
}
