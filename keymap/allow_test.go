package keymap

import (
	"testing"

	"github.com/nightlane/nightlane/runner/config"
)

func TestNew_UserKeyReplacesDefaultOfAllow(t *testing.T) {
	keys, err := New(map[string]*config.List{string(Attach): {"A"}})
	if err != nil {
		t.Fatal(err)
	}
	if binding, _ := keys.Lookup("A", ScopeLanes); binding.Action != Attach {
		t.Errorf("A is bound to %q, expected %q", binding.Action, Attach)
	}
}
