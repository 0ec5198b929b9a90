package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/paths"
)

// testTree is a directory with a home directory, a checkout and a worktree. Paths in its methods are relative to root.
type testTree struct {
	t      *testing.T
	root   string
	layout Layout
}

// newTestTree creates a testTree, and replaces the environment of the test with one that refers only to it.
func newTestTree(t *testing.T) testTree {
	root := paths.Resolve(t.TempDir())
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		t.Setenv(name, "")
	}
	tree := testTree{t: t, root: root}
	tree.layout = Layout{Worktree: root + "/lane", GitDir: root + "/repo/.git/worktrees/1", Checkout: root + "/repo", CommonDir: root + "/repo/.git"}
	for _, path := range []string{"home/.profile", "lane/file", "repo/.git/worktrees/1/HEAD", "tmp/file"} {
		tree.writeFile(path, "")
	}
	t.Setenv("HOME", root+"/home")
	t.Setenv("TMPDIR", root+"/tmp")
	t.Setenv("PATH", "/usr/bin:/bin")
	return tree
}

func (tree testTree) joinPath(path string) string { return filepath.Join(tree.root, path) }

func (tree testTree) writeFile(path, content string) {
	tree.t.Helper()
	createDirs([]string{filepath.Dir(tree.joinPath(path))})
	if err := os.WriteFile(tree.joinPath(path), []byte(content), 0o700); err != nil {
		tree.t.Fatal(err)
	}
}

func (tree testTree) createLink(path, target string) {
	tree.t.Helper()
	createDirs([]string{filepath.Dir(tree.joinPath(path))})
	if err := os.Symlink(target, tree.joinPath(path)); err != nil {
		tree.t.Fatal(err)
	}
}

// newSandbox returns a sandbox without namespaces.
func (tree testTree) newSandbox(settings config.Sandbox, requirements Requirements) *Sandbox {
	tree.t.Helper()
	s, err := newSandbox(settings, requirements)
	if err != nil {
		tree.t.Fatal(err)
	}
	s.addSystemPaths()
	tree.t.Cleanup(s.Close)
	return s
}

// assertHidden checks policy against two lists of paths, which white space separates.
func (tree testTree) assertHidden(policy *Policy, hidden, readable string) {
	tree.t.Helper()
	for _, path := range strings.Fields(hidden + " " + readable) {
		expected := slices.Contains(strings.Fields(hidden), path)
		if actual := policy.IsHidden(paths.Resolve(tree.joinPath(path))); actual != expected {
			tree.t.Errorf("IsHidden(%s) = %t, expected %t", path, actual, expected)
		}
	}
}

func TestBuildPolicy_HidesCredentialStoresAndTheirLinkTargets(t *testing.T) {
	tree := newTestTree(t)
	const hidden = "home/.ssh/id home/.config/gh/hosts.yml home/.config/nightlane/config.yaml home/.codex/auth.json " +
		"home/dotfiles/netrc home/dotfiles/aws-credentials moved/kubeconfig home/.docker/config.json"
	const readable = "home/.gitconfig home/dotfiles/vimrc home/.ssh/known_hosts home/.azure/token home/.docker/cli-plugins/compose"
	for path := range strings.FieldsSeq(hidden + " " + readable) {
		tree.writeFile(path, "")
	}
	tree.createLink("home/.netrc", "dotfiles/netrc")
	tree.createLink("home/.aws/credentials", "../dotfiles/aws-credentials")
	tree.createLink("home/.bash_history", os.DevNull)
	t.Setenv("KUBECONFIG", tree.joinPath("moved/kubeconfig"))
	t.Setenv("GNUPGHOME", tree.root)

	settings := config.Sandbox{AllowRead: []string{tree.joinPath("home/.ssh/known_hosts"), tree.joinPath("home/.azure")}}
	policy := tree.newSandbox(settings, Requirements{AgentStores: []string{tree.joinPath("home/.codex")}}).BuildPolicy(tree.layout, false)
	tree.assertHidden(policy, hidden, readable)
	if policy.IsHidden(os.DevNull) {
		t.Errorf("%s is hidden", os.DevNull)
	}
}

func TestBuildPolicy_HidesCheckoutExceptForTools(t *testing.T) {
	tree := newTestTree(t)
	const hidden = "repo/.env repo/src/main.go repo/scripts/other"
	const readable = `repo/.git/objects/pack repo/.venv/pyvenv.cfg repo/.venv/bin/python repo/.venv/lib/site.py
		repo/node_modules/.bin/tsc repo/node_modules/typescript/index.js repo/.husky/_/pre-commit repo/.husky/pre-commit
		repo/shared.gitconfig repo/scripts/linked-hook repo/scripts/called-by-hook repo/scripts/verify lane/file`
	for path := range strings.FieldsSeq(hidden + " " + readable) {
		tree.writeFile(path, "")
	}
	tree.writeFile("repo/.git/config", "[core]\n\thooksPath = "+tree.joinPath("repo/.husky/_")+"\n[include]\n\tpath = ../shared.gitconfig\n")
	tree.writeFile("repo/.git/hooks/commit-msg", "exec '"+tree.joinPath("repo/scripts/called-by-hook")+"'\n")
	tree.createLink("repo/.git/hooks/pre-push", "../../scripts/linked-hook")
	t.Setenv("PATH", tree.joinPath("repo/.venv/bin")+":"+tree.joinPath("repo/node_modules/.bin"))

	command := "cd " + tree.layout.Checkout + "/ && sh " + tree.joinPath("repo/scripts/verify") + " --all"
	tree.assertHidden(tree.newSandbox(config.Sandbox{}, Requirements{Commands: []string{command}}).BuildPolicy(tree.layout, true), hidden, readable)
}

func TestBuildPolicy_DoesNotHideCheckoutThatIsHomeOrWorktree(t *testing.T) {
	tree := newTestTree(t)
	tree.writeFile("home/.ssh/id", "")
	s := tree.newSandbox(config.Sandbox{}, Requirements{})
	home := tree.joinPath("home")
	tree.assertHidden(s.BuildPolicy(Layout{Worktree: tree.layout.Worktree, Checkout: home}, true), "home/.ssh/id", "home/.profile")
	tree.assertHidden(s.BuildPolicy(Layout{Worktree: tree.layout.Worktree, Checkout: tree.layout.Worktree}, true), "", "lane/file")
}

func TestBuildAgentPolicy_GrantsProviderFilesOnlyToTheAgent(t *testing.T) {
	tree := newTestTree(t)
	tree.writeFile("home/.aws/credentials", "")
	stateDir := tree.joinPath("home/.cli")
	s := tree.newSandbox(config.Sandbox{}, Requirements{AgentStores: []string{stateDir}, Agents: map[string]AgentRequirements{"cli": {
		Dirs:           []string{stateDir},
		Settings:       []string{stateDir + "/settings.json"},
		ReadOnly:       []string{stateDir + "/projects"},
		FindProjectDir: func(worktree string) string { return stateDir + "/projects/" + filepath.Base(worktree) },
		Readable:       []string{tree.joinPath("home/.aws")},
	}}})
	tree.assertHidden(s.BuildPolicy(tree.layout, false), "home/.aws/credentials", "")
	policy := s.BuildAgentPolicy(tree.layout, false, "cli")
	tree.assertHidden(policy, "", "home/.aws/credentials home/.cli/settings.json")
	for path, expected := range map[string]bool{"token": true, "settings.json": false, "projects/other/a": false, "projects/lane/a": true} {
		if actual := policy.IsWritable(filepath.Join(stateDir, path)); actual != expected {
			t.Errorf("IsWritable(%s) = %t, expected %t", path, actual, expected)
		}
	}
}

func TestCredentialLinePattern_MatchesOnlyLiteralCredentials(t *testing.T) {
	for content, expected := range map[string]bool{
		"registry=https://mirror.example:8443/npm/\nalways-auth=true": false,
		"//registry.example/:_authToken=${NPM_TOKEN}":                 false,
		"# password = example\n; token=example":                       false,
		"<password>${env.PASSWORD}</password>":                        false,
		"index-url = https://user:${PASSWORD}@mirror.example/simple":  false,
		"BUNDLE_MIRROR__ALL: \"https://mirror.example\"":              false,
		"credential-provider = \"cargo:token\"":                       false,
		"a=b\n//registry.example/:_authToken=dummy":                   true,
		"_auth=ZHVtbXk=":        true,
		"token = \"dummy\"":     true,
		"  npmAuthToken: dummy": true,
		"index-url = https://user:dummy@mirror.example/simple": true,
		"  <password>dummy</password>":                         true,
		`<add key="ClearTextPassword" value="dummy" />`:        true,
		`BUNDLE_GEMS__EXAMPLE: "user:dummy"`:                   true,
	} {
		if actual := credentialLinePattern().MatchString(content); actual != expected {
			t.Errorf("match in %q = %t, expected %t", content, actual, expected)
		}
	}
}

func TestBuildPolicy_ReplacesHiddenRegistryConfigs(t *testing.T) {
	tree := newTestTree(t)
	tree.writeFile("home/.npmrc", "registry=https://mirror.example/\n//mirror.example/:_authToken=dummy\n")
	tree.writeFile("home/.config/pip/pip.conf", "[global]\nindex-url = https://user:dummy@mirror.example/simple\n")
	tree.writeFile("home/.cargo/config.toml", "[source.mirror]\nregistry = \"https://mirror.example/\"\n")
	policy := tree.newSandbox(config.Sandbox{}, Requirements{}).BuildPolicy(tree.layout, false)
	tree.assertHidden(policy, "home/.npmrc home/.config/pip/pip.conf", "home/.cargo/config.toml")
	copies := map[string]string{}
	for _, entry := range policy.Env {
		name, path, _ := strings.Cut(entry, "=")
		copies[name] = strings.TrimSpace(readFilePrefix(path))
	}
	for name, expected := range map[string]string{
		"NPM_CONFIG_USERCONFIG": "registry=https://mirror.example/",
		"PIP_CONFIG_FILE":       "[global]\nindex-url = https://mirror.example/simple",
	} {
		if copies[name] != expected {
			t.Errorf("content of $%s = %q, expected %q", name, copies[name], expected)
		}
	}
}
