package sandbox

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	landlock "github.com/landlock-lsm/go-landlock/landlock/syscall"

	"github.com/nightlane/nightlane/runner/config"
)

func TestSelectRestrictions_FollowsABIVersion(t *testing.T) {
	const optionalAccess = landlock.AccessFSReadFile | landlock.AccessFSTruncate | landlock.AccessFSResolveUnix
	const scopes = landlock.ScopeSignal | landlock.ScopeAbstractUnixSocket
	for abiVersion, expected := range map[int]landlock.RulesetAttr{
		2: {HandledAccessFS: landlock.AccessFSReadFile},
		5: {HandledAccessFS: landlock.AccessFSReadFile | landlock.AccessFSTruncate},
		6: {HandledAccessFS: landlock.AccessFSReadFile | landlock.AccessFSTruncate, Scoped: scopes},
		8: {HandledAccessFS: landlock.AccessFSReadFile | landlock.AccessFSTruncate, Scoped: scopes},
		9: {HandledAccessFS: optionalAccess, Scoped: scopes},
	} {
		actual := selectRestrictions(abiVersion)
		actual.HandledAccessFS &= optionalAccess
		if actual != expected {
			t.Errorf("selectRestrictions(%d) = %+v, expected %+v", abiVersion, actual, expected)
		}
	}
}

// readInSandbox returns the concatenated content of those of relativePaths that a program in s can read.
func (tree testTree) readInSandbox(s *Sandbox, relativePaths string) string {
	tree.t.Helper()
	if detectLandlockABI() < referABI {
		tree.t.Skip("Landlock is unavailable")
	}
	var output strings.Builder
	cmd := exec.Command("cat", strings.Fields(relativePaths)...)
	cmd.Dir, cmd.Stdout = tree.root, &output
	if err := s.BuildPolicy(tree.layout, false).Start(cmd); err != nil {
		tree.t.Fatal(err)
	}
	_ = cmd.Wait()
	return output.String()
}

func TestLandlock_DeniesReadsThroughSymbolicLinks(t *testing.T) {
	tree := newTestTree(t)
	tree.writeFile("home/.ssh/id", "key ")
	tree.writeFile("home/dotfiles/netrc", "netrc ")
	tree.writeFile("home/dotfiles/vimrc", "vimrc")
	tree.createLink("home/keys", ".ssh")
	tree.createLink("home/.netrc", "dotfiles/netrc")
	tree.createLink("home/.vimrc", "dotfiles/vimrc")
	s := tree.newSandbox(config.Sandbox{}, Requirements{})
	if actual := tree.readInSandbox(s, "home/.ssh/id home/keys/id home/.netrc home/dotfiles/netrc home/.vimrc"); actual != "vimrc" {
		t.Errorf("content = %q, expected only vimrc", actual)
	}
}

func TestRulesetCache_IsReusedUntilAListedDirectoryChanges(t *testing.T) {
	tree := newTestTree(t)
	tree.writeFile("home/.netrc", "old-password ")
	tree.writeFile("home/draft", "new-password ")
	s := tree.newSandbox(config.Sandbox{}, Requirements{})
	// Other tests change the ancestors of the tree, which also invalidates the ruleset.
	for deadline := time.Now().Add(time.Minute); ; {
		previous := slices.Clone(s.rulesets.rulesets)
		tree.readInSandbox(s, "home/.profile")
		if slices.Equal(previous, s.rulesets.rulesets) {
			break
		}
		if time.Now().After(deadline) {
			t.Fatal("the ruleset was never reused")
		}
	}
	tree.writeFile("home/created", "created")
	if err := os.Rename(tree.joinPath("home/draft"), tree.joinPath("home/.netrc")); err != nil {
		t.Fatal(err)
	}
	if actual := tree.readInSandbox(s, "home/.netrc home/created"); actual != "created" {
		t.Errorf("content = %q, expected only the created file", actual)
	}
}

func TestBackUpSettings_ReportsCreatedModifiedAndDeletedFiles(t *testing.T) {
	tree := newTestTree(t)
	for _, name := range []string{"modified", "rewritten", "skills/deleted", "skills/kept"} {
		tree.writeFile("home/.cli/"+name, name)
	}
	settings := joinEach(tree.joinPath("home/.cli"), "created modified rewritten skills")
	backup := tree.newSandbox(config.Sandbox{}, Requirements{Agents: map[string]AgentRequirements{"cli": {Settings: settings}}}).BackUpSettings()
	for _, name := range []string{"created", "modified", "skills/.system/internal"} {
		tree.writeFile("home/.cli/"+name, "new")
	}
	if err := os.Chtimes(settings[2], time.Time{}, time.Unix(1, 0)); err != nil {
		t.Fatal(err)
	}
	if err := os.Remove(settings[3] + "/deleted"); err != nil {
		t.Fatal(err)
	}
	var actual []string
	for _, change := range backup.ListChanges() {
		actual = append(actual, strings.TrimPrefix(change.Path, tree.joinPath("home/.cli"))+"="+readFilePrefix(change.BackupPath))
	}
	if expected := []string{"/created=", "/modified=modified", "/skills/deleted=skills/deleted"}; !slices.Equal(actual, expected) {
		t.Errorf("changes and their backups = %q, expected %q", actual, expected)
	}
}
