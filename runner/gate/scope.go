package gate

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/text"
)

// ProtectedDir is a glob that is protected in every lane, because it matches the repository's config and rules.
const ProtectedDir = config.ProjectDirName + "/**"

// maxDisplayedPathBytes limits a path in a message.
const maxDisplayedPathBytes = 200

// matchGlob reports whether glob matches file, by whole path segments. A glob whose last
// segment has no * or ? also matches everything under the directories that it matches.
func matchGlob(glob, file string) bool {
	glob = strings.TrimSuffix(glob, "/")
	if glob == "." || glob == file || strings.HasPrefix(file, glob+"/") || doublestar.MatchUnvalidated(glob, file) {
		return true
	}
	return !strings.ContainsAny(path.Base(glob), "*?") && matchParentDir(glob, file)
}

// matchParentDir reports whether glob matches a directory that contains file.
func matchParentDir(glob, file string) bool {
	return doublestar.MatchUnvalidated(strings.TrimSuffix(glob, "/")+"/**", file)
}

// findRestrictingGlob returns the first of globs that matches file or a directory that contains it, or "" if none does.
// It ignores letter case, because a different case would bypass the restriction on a case-insensitive file system.
func findRestrictingGlob(globs []string, file string) string {
	file = strings.ToLower(file)
	for _, glob := range globs {
		if lowercase := strings.ToLower(glob); matchGlob(lowercase, file) || matchParentDir(lowercase, file) {
			return glob
		}
	}
	return ""
}

// PathViolation returns why contract forbids a change to file, a path relative to the repository, or "" if it is allowed.
// The agent's hook calls it before a write, and [CheckScope] calls it afterwards.
func PathViolation(contract config.Contract, file string) string {
	if glob := findRestrictingGlob(append([]string{ProtectedDir}, contract.Protect...), file); glob != "" {
		return fmt.Sprintf("is protected (%s)", glob)
	}
	if len(contract.Scope) == 0 || slices.ContainsFunc(contract.Scope, func(glob string) bool { return matchGlob(glob, file) }) {
		return ""
	}
	for _, document := range contract.Require {
		if matchGlob(document.Path, file) {
			return ""
		}
	}
	return fmt.Sprintf("is outside the scope (%s)", contract.Scope)
}

// CheckScope returns how an iteration's changes violate contract, or "" if they do not.
// The limit on new files applies to the whole lane, which is the diff between baseCommit and tree.
func CheckScope(repo git.Git, contract config.Contract, baseCommit, tree string, changes []git.Change) (string, error) {
	var violations []string
	for _, change := range changes {
		if violation := PathViolation(contract, change.Path); violation != "" {
			violations = append(violations, text.SingleLine(change.Path, maxDisplayedPathBytes)+" "+violation)
		}
	}
	if len(violations) > 0 {
		return text.JoinTruncated(violations, "; "), nil
	}
	if contract.MaxNewFiles == nil || !slices.ContainsFunc(changes, func(change git.Change) bool { return change.Status == 'A' }) {
		return "", nil
	}
	newFiles, err := repo.OutputFields("diff-tree", "-r", "-z", "-M", "--name-only", "--diff-filter=A", baseCommit, tree, "--")
	if err != nil || len(newFiles) <= *contract.MaxNewFiles {
		return "", err
	}
	return fmt.Sprintf("the lane would have %s (%s), and --max-new-files is %d",
		text.Pluralize(len(newFiles), "new file"), text.JoinTruncated(newFiles, ", "), *contract.MaxNewFiles), nil
}

// HighRiskPaths returns the paths in changes that require the user's confirmation.
func HighRiskPaths(contract config.Contract, changes []git.Change) []string {
	var paths []string
	for _, change := range changes {
		if findRestrictingGlob(contract.HighRisk, change.Path) != "" {
			paths = append(paths, change.Path)
		}
	}
	return paths
}
