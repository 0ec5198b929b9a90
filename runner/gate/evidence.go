package gate

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/store"
	"github.com/nightlane/nightlane/runner/text"
)

// CommandRunner runs commands on commit, and returns their results.
type CommandRunner func(commit string, commands []string) ([]ledger.Check, error)

// CollectEvidence determines whether the lane's head commit has the evidence that its contract requires.
// verifyChecks has the results of the verify commands on that commit. runCommands runs all other commands.
func CollectEvidence(repo git.Git, lane *ledger.LaneState, verifyChecks []ledger.Check, runCommands CommandRunner) (ledger.Evidence, error) {
	evidence := ledger.Evidence{Commit: lane.Head, AfterIteration: len(lane.Iterations)}
	for _, check := range ledger.FailedChecks(verifyChecks) {
		evidence.Missing = append(evidence.Missing, check.DescribeFailure())
	}
	if question, ok := lane.BlockingQuestion(); ok {
		evidence.Missing = append(evidence.Missing, "a blocking question is open: "+question.Text)
	}
	contract := lane.Settings.Contract
	if contract.Intent == config.IntentFeature && len(contract.Require) == 0 && contract.Check == "" {
		return evidence, nil
	}

	changes, err := repo.DiffTrees(lane.BaseCommit, lane.Head)
	if err != nil {
		return evidence, err
	}
	evidence.Missing = slices.Concat(evidence.Missing, listMissingDocuments(contract, changes), listUnmetIntentRules(repo, lane, changes))
	if contract.Check != "" {
		evidence.Checks, err = runCommands(lane.Head, []string{contract.Check})
		if err != nil {
			return evidence, err
		}
		for _, check := range ledger.FailedChecks(evidence.Checks) {
			evidence.Missing = append(evidence.Missing, "the check "+check.DescribeFailure())
		}
	}
	if contract.Intent != config.IntentBug || len(evidence.Missing) > 0 {
		return evidence, nil
	}
	reproduced, err := isReproducedOnBase(repo, lane, changes, runCommands)
	if err == nil && !reproduced {
		evidence.Flags = append(evidence.Flags, ledger.FlagNotReproduced)
	}
	return evidence, err
}

// listMissingDocuments returns a message for each required document to which changes add no lines.
func listMissingDocuments(contract config.Contract, changes []git.Change) []string {
	var messages []string
	for _, kind := range RequiredDocuments(contract, len(HighRiskPaths(contract, changes)) > 0) {
		glob := contract.Require[kind].Path
		if !slices.ContainsFunc(changes, func(change git.Change) bool { return change.Added > 0 && matchGlob(glob, change.Path) }) {
			messages = append(messages, fmt.Sprintf("the required %s is missing: no lines were added to %s", config.LookupDocumentKind(kind).Name, glob))
		}
	}
	return messages
}

// listUnmetIntentRules returns a message if a refactor removes tests, or if a required conclusion is incomplete.
func listUnmetIntentRules(repo git.Git, lane *ledger.LaneState, changes []git.Change) []string {
	switch {
	case lane.Settings.Intent == config.IntentRefactor:
		if files := findRemovedTests(repo, lane.BaseCommit, lane.Head, changes); len(files) > 0 {
			return []string{"a refactor must keep every test, but tests were removed or skipped in " + text.JoinTruncated(files, ", ")}
		}
	case lane.Settings.RequiresConclusion():
		if lane.Conclusion.Conclusion == "" || lane.Conclusion.NotVerified == "" {
			return []string{"the result needs a `conclusion`, and `not_verified` must say what was not verified"}
		}
	}
	return nil
}

// isReproducedOnBase reports whether the bug causes a failure on the base commit. If the lane has a check command,
// that command decides. Otherwise the verify commands must fail on the base, with or without the lane's test files.
func isReproducedOnBase(repo git.Git, lane *ledger.LaneState, changes []git.Change, runCommands CommandRunner) (bool, error) {
	if lane.Settings.Check != "" {
		return lane.ReproducedOnBase, nil
	}
	if len(ledger.FailedChecks(lane.BaseChecks)) > 0 {
		return true, nil
	}
	testChanges := slices.DeleteFunc(slices.Clone(changes), func(change git.Change) bool {
		return !isTestPath(change.Path) || change.Status == 'D'
	})
	if len(testChanges) == 0 || len(lane.Settings.Verify) == 0 {
		return false, nil
	}
	commit, err := commitChangesOnto(repo, lane.BaseCommit, testChanges)
	if err != nil {
		return false, err
	}
	checks, err := runCommands(commit, lane.Settings.Verify)
	return len(ledger.FailedChecks(checks)) > 0, err
}

// commitChangesOnto creates a temporary child commit of parent with the files in changes. It does not modify the index.
func commitChangesOnto(repo git.Git, parent string, changes []git.Change) (string, error) {
	var indexEntries strings.Builder
	for _, change := range changes {
		fmt.Fprintf(&indexEntries, "%s %s\t%s\x00", change.Mode, change.Object, change.Path)
	}
	dir, err := store.CreateTempDir()
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	tree, err := repo.WithIndex(filepath.Join(dir, "index")).EditTree(parent, indexEntries.String())
	if err != nil {
		return "", err
	}
	return repo.CreateTemporaryCommit(tree, parent)
}

// RequiredDocuments returns the sorted keys of the documents that contract requires.
// changesHighRisk is set if the lane changes a high-risk path.
func RequiredDocuments(contract config.Contract, changesHighRisk bool) []string {
	var kinds []string
	for _, kind := range slices.Sorted(maps.Keys(contract.Require)) {
		when := contract.Require[kind].When
		if len(when) == 0 || slices.Contains(when, contract.Intent) || changesHighRisk && slices.Contains(when, config.WhenHighRisk) {
			kinds = append(kinds, kind)
		}
	}
	return kinds
}
