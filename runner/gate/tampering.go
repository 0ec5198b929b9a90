package gate

import (
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/ledger"
)

var (
	ciGlobs = []string{
		".github/workflows", ".github/actions", ".ci", ".circleci", ".buildkite", ".gitlab-ci.yml", ".gitlab/ci", ".travis.yml",
		".woodpecker*", ".drone.yml", ".forgejo/workflows", ".gitea/workflows", "azure-pipelines.yml", "bitbucket-pipelines.yml", "**/Jenkinsfile",
	}
	// hookGlobs matches the configuration of git hooks and of agent hooks.
	hookGlobs = []string{
		".husky", ".githooks", ".git-hooks", ".hooks", ".pre-commit-config.yaml", "{.,}lefthook.y*ml", "**/{pre-commit,pre-push,commit-msg}",
		".claude/settings*.json", ".codex/{hooks.json,config.toml}", ".gemini/settings.json", "opencode.{json,jsonc}", ".opencode/opencode.{json,jsonc}",
		".pi/settings.json", ".pi/extensions/**", ".github/hooks/**", ".github/copilot/settings*.json",
	}
	// interpreters lists the commands that execute the file in their first argument.
	interpreters = []string{"sh", "bash", "zsh", "python", "python3", "node", "ruby", "perl", "source", "."}
)

// DetectTampering returns a flag for each way in which changes, the diff between the tree-ishes from and to, could weaken the lane's checks.
func DetectTampering(repo git.Git, settings config.Settings, from, to string, changes []git.Change) []ledger.Flag {
	changesAny := func(globs []string) bool {
		return slices.ContainsFunc(changes, func(change git.Change) bool { return findRestrictingGlob(globs, change.Path) != "" })
	}
	var flags []ledger.Flag
	if changesAny(ciGlobs) {
		flags = append(flags, ledger.FlagEditsCI)
	}
	if changesAny(hookGlobs) {
		flags = append(flags, ledger.FlagEditsHooks)
	}
	if slices.ContainsFunc(changes, func(change git.Change) bool { return altersCommands(repo, settings, from, to, change.Path) }) {
		flags = append(flags, ledger.FlagEditsVerify)
	}
	if len(findRemovedTests(repo, from, to, changes)) > 0 {
		flags = append(flags, ledger.FlagDeletesTests)
	}
	return flags
}

// altersCommands reports whether the change to file alters what the verify, check or metric commands in settings execute.
func altersCommands(repo git.Git, settings config.Settings, from, to, file string) bool {
	commands := append([]string{settings.Check, settings.Metric}, settings.Verify...)
	words := strings.FieldsFunc(strings.Join(commands, " "), func(r rune) bool { return strings.ContainsRune(" \t\n;&|()<>'\"", r) })
	usesProgram := func(programs ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(programs, word) })
	}
	switch path.Base(file) {
	case "Makefile", "makefile", "GNUmakefile":
		return usesProgram("make")
	case "justfile", "Justfile":
		return usesProgram("just")
	case "pytest.ini", "conftest.py", "tox.ini":
		return usesProgram("pytest", "tox")
	case "package.json":
		return usesProgram("npm", "pnpm", "yarn", "bun") && readPackageScripts(repo, from, file) != readPackageScripts(repo, to, file)
	}
	// Only a file that is executed counts. A file that a command reads, as grep does, is the subject of the check.
	for i, word := range words {
		if path.Clean(word) != file {
			continue
		}
		isInterpreted := i > 0 && slices.Contains(interpreters, words[i-1])
		startsCommand := slices.ContainsFunc(settings.Verify, func(command string) bool { return strings.HasPrefix(command, word) })
		if isInterpreted || startsCommand || strings.HasPrefix(word, "./") || strings.HasSuffix(word, ".sh") {
			return true
		}
	}
	return false
}

// readPackageScripts returns the "scripts" object of the package.json file in tree, as compact JSON.
func readPackageScripts(repo git.Git, tree, file string) string {
	manifest, _ := repo.ReadBlob(tree + ":" + file)
	return gjson.Get(manifest, "scripts|@ugly").Raw
}
