package gate

import (
	"path"
	"slices"

	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/text"
)

var (
	testPathPattern = text.LazyRegexp(`(?:^|/)(?:tests?|__tests__|specs?|testdata)/|(?:^|/)test[_.-][^/]*$|[_.-](?:test|spec)s?\.\w+$|[a-z0-9]Tests?\.\w+$`)
	testCasePattern = text.LazyRegexp(`(?m)^\s*(?:func (?:Test|Fuzz|Example|test)|(?:async )?def test|(?:it|test)(?:\.each|\.concurrent)?[ (]["'` + "`" + `\[]|#\[(?:\w+::)?test\b|@Test\b|@test |\[(?:Fact|Test)\])`)
	testSkipPattern = text.LazyRegexp(`\bt\.Skip(?:Now|f)?\(|@(?:pytest\.mark|unittest)\.skip|#\[ignore|@(?:Disabled|Ignore)\b|\bdescribe\.skip\(|\bxdescribe\(`)
)

// isTestPath reports whether file is a test or test data.
func isTestPath(file string) bool { return testPathPattern().MatchString(file) }

// findRemovedTests returns the files in which changes delete or skip tests. changes is the diff between the
// tree-ishes from and to. It returns nil if other files gain at least as many tests, as they do when tests move.
func findRemovedTests(repo git.Git, from, to string, changes []git.Change) []string {
	// Rust source files contain their unit tests.
	changes = slices.DeleteFunc(slices.Clone(changes), func(change git.Change) bool {
		return !isTestPath(change.Path) && path.Ext(change.Path) != ".rs"
	})
	if !slices.ContainsFunc(changes, func(change git.Change) bool { return change.Status != 'A' }) {
		return nil
	}
	var blobNames []string
	for _, change := range changes {
		blobNames = append(blobNames, from+":"+change.Path, to+":"+change.Path)
	}
	contents := repo.ReadBlobs(blobNames)

	// A test file without recognized test cases counts as one test. Such files are
	// summed separately, so that a new fixture does not offset a removed test case.
	var files []string
	removedCaseCount, removedFileCount := 0, 0
	for i, change := range changes {
		before, after := contents[2*i], contents[2*i+1]
		var removedCount int
		if isTestPath(change.Path) && !testCasePattern().MatchString(before) && !testCasePattern().MatchString(after) {
			removedCount = countActiveFiles(before) - countActiveFiles(after)
			removedFileCount += removedCount
		} else {
			removedCount = countActiveCases(before) - countActiveCases(after)
			removedCaseCount += removedCount
		}
		if removedCount > 0 {
			files = append(files, change.Path)
		}
	}
	if removedCaseCount <= 0 && removedCaseCount+removedFileCount <= 0 {
		return nil
	}
	return files
}

// countActiveCases returns the number of test cases in content minus the number of skips.
func countActiveCases(content string) int {
	caseCount := len(testCasePattern().FindAllStringIndex(content, -1))
	skipCount := len(testSkipPattern().FindAllStringIndex(content, -1))
	return max(caseCount-skipCount, 0)
}

// countActiveFiles returns 0 if content is empty or has a skip, and 1 otherwise.
func countActiveFiles(content string) int {
	if content == "" || testSkipPattern().MatchString(content) {
		return 0
	}
	return 1
}
