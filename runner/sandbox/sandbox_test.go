package sandbox

import (
	"slices"
	"testing"
)

func TestPolicy_OmitsDefaultPathsThatExposeProtectedPaths(t *testing.T) {
	t.Setenv("HOME", "/x/home")
	sandbox := Sandbox{
		tempDir:      t.TempDir(),
		defaultPaths: []string{"/x", "/x/home", "/x/home/.cache", "/y", "/y/repo/.git/hooks", "/z", "/z/lanes/2", "relative"},
	}
	layout := Layout{
		Worktree:     "/z/lanes/1",
		GitDir:       "/y/repo/.git/worktrees/1",
		Checkout:     "/y/repo",
		CommonDir:    "/y/repo/.git",
		WorktreesDir: "/z/lanes",
	}
	expected := []string{sandbox.tempDir, "/x/home/.cache"}
	if actual := sandbox.BuildPolicy(layout, true).Write; !slices.Equal(actual, expected) {
		t.Errorf("writable paths = %q, expected %q", actual, expected)
	}
}
