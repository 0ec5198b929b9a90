// Package gate implements the checks that a change must pass before it is committed.
package gate

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/nightlane/nightlane/runner/git"
)

// Commands has a project's shell commands. Setup prepares a new worktree, and Verify checks each change.
type Commands struct{ Setup, Verify []string }

// project is the root directory of a commit.
type project struct {
	repo   git.Git
	commit string
	// entries has the names of the files and directories.
	entries []string
}

func (p project) hasAny(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return slices.Contains(p.entries, name) })
}

// readFile returns the content of the file name, or "" if it does not exist.
func (p project) readFile(name string) string {
	if !p.hasAny(name) {
		return ""
	}
	content, _ := p.repo.Output("cat-file", "blob", p.commit+":"+name)
	return strings.TrimPrefix(content, "\uFEFF")
}

// Detect infers a project's commands from the files in commit.
func Detect(repo git.Git, commit string) (Commands, error) {
	entries, err := repo.OutputFields("ls-tree", "-z", "--name-only", commit)
	p := project{repo: repo, commit: commit, entries: entries}
	var all Commands
	for _, detected := range []Commands{p.detectGo(), p.detectNode(), p.detectRust(), p.detectPython()} {
		all.Setup = append(all.Setup, detected.Setup...)
		all.Verify = append(all.Verify, detected.Verify...)
	}
	if len(all.Verify) == 0 {
		all.Verify = p.detectMakeTarget()
	}
	return all, err
}

func (p project) detectGo() Commands {
	if !p.hasAny("go.mod") {
		return Commands{}
	}
	return Commands{Verify: []string{"go vet ./...", "go test ./..."}}
}

func (p project) detectRust() Commands {
	if !p.hasAny("Cargo.toml") {
		return Commands{}
	}
	return Commands{Verify: []string{"cargo test"}}
}

func (p project) detectNode() Commands {
	var manifest struct {
		Scripts struct{ Typecheck, Test string }
		// These are only tested for emptiness, so their values can have any type.
		Dependencies, DevDependencies json.RawMessage
	}
	if json.Unmarshal([]byte(p.readFile("package.json")), &manifest) != nil {
		return Commands{}
	}
	hasDependencies := strings.Contains(string(manifest.Dependencies)+string(manifest.DevDependencies), ":")
	packageManager, installCommand := p.detectPackageManager(hasDependencies)

	var commands Commands
	if installCommand != "" {
		commands.Setup = []string{installCommand}
	}
	if manifest.Scripts.Typecheck != "" {
		commands.Verify = append(commands.Verify, packageManager+" run typecheck")
	}
	// npm init writes a test script that always fails.
	if script := manifest.Scripts.Test; script != "" && !strings.Contains(script, "no test specified") {
		testCommand := packageManager + " test"
		if packageManager == "bun" {
			testCommand = "bun run test" // "bun test" is Bun's own test runner, and ignores the script.
		}
		commands.Verify = append(commands.Verify, testCommand)
	}
	return commands
}

// detectPackageManager selects the Node package manager by the lock file. installCommand is "" if there is nothing to install.
func (p project) detectPackageManager(hasDependencies bool) (name, installCommand string) {
	switch {
	case p.hasAny("pnpm-lock.yaml"):
		return "pnpm", "pnpm install --frozen-lockfile"
	case p.hasAny("yarn.lock") && p.hasAny(".yarnrc.yml"):
		return "yarn", "yarn install --immutable"
	case p.hasAny("yarn.lock"):
		return "yarn", "yarn install --frozen-lockfile"
	case p.hasAny("bun.lock", "bun.lockb"):
		return "bun", "bun install --frozen-lockfile"
	case p.hasAny("package-lock.json", "npm-shrinkwrap.json"):
		return "npm", "npm ci"
	case hasDependencies:
		return "npm", "npm install --no-package-lock"
	}
	return "npm", ""
}

func (p project) detectPython() Commands {
	var commands Commands
	if !p.isPython() {
		return commands
	}
	python := "python3"
	switch {
	case p.hasAny("uv.lock"):
		python = "uv run python"
		commands.Setup = []string{"uv sync --frozen"}
	case p.hasAny("poetry.lock"):
		python = "poetry run python"
		commands.Setup = []string{"poetry install"}
	}
	testFiles := []string{"test_*.py", "*/test_*.py", "*_test.py"}
	if !p.containsText("def test", testFiles) {
		return commands
	}
	configFiles := []string{"*.toml", "*.cfg", "*.ini", "requirements*.txt"}
	usesOnlyUnittest := p.containsText("unittest", testFiles) &&
		!p.hasAny("pytest.ini", "conftest.py") && !p.containsText("pytest", slices.Concat(testFiles, configFiles))
	if usesOnlyUnittest {
		commands.Verify = []string{python + " -m unittest" + p.unittestDiscoveryArgs()}
	} else {
		commands.Verify = []string{python + " -m pytest"}
	}
	return commands
}

// isPython reports whether the project may have Python tests.
func (p project) isPython() bool {
	hasTestFile := slices.ContainsFunc(p.entries, func(name string) bool {
		return strings.HasPrefix(name, "test_") && strings.HasSuffix(name, ".py")
	})
	// In a project of another language, Python files in a test directory are more likely fixtures.
	hasTestDir := p.hasAny("tests", "test") && !p.hasAny("go.mod", "Cargo.toml", "package.json", "GNUmakefile", "makefile", "Makefile")
	return hasTestFile || hasTestDir || p.hasAny("pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "pytest.ini", "tox.ini")
}

// containsText reports whether any file that matches pathspecs contains substring.
func (p project) containsText(substring string, pathspecs []string) bool {
	return p.repo.Run(append([]string{"grep", "--quiet", "--fixed-strings", "-e", substring, p.commit, "--"}, pathspecs...)...) == nil
}

// unittestDiscoveryArgs returns the arguments that make unittest search a test directory that is not a package.
// Without them, unittest would find no tests there.
func (p project) unittestDiscoveryArgs() string {
	for _, dir := range []string{"tests", "test"} {
		if p.hasAny(dir) && p.repo.Run("cat-file", "-e", p.commit+":"+dir+"/__init__.py") != nil {
			return " discover -s " + dir
		}
	}
	return ""
}

func (p project) detectMakeTarget() []string {
	makefile := p.readFile("GNUmakefile") + "\n" + p.readFile("makefile") + "\n" + p.readFile("Makefile")
	for _, target := range []string{"test", "check"} {
		if regexp.MustCompile(`(?m)^(?:[\w-]+ +)*` + target + `(?: +[\w-]+)* *:(?:[^=]|$)`).MatchString(makefile) {
			return []string{"make " + target}
		}
	}
	return nil
}
