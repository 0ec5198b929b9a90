package gate

import (
	"slices"
	"strings"

	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/secrets"
)

const (
	// blobBatchSize limits the number of blobs that are in memory at once.
	blobBatchSize = 500
	// searchBatchSize limits the number of secrets in one search, whose time grows with that number.
	searchBatchSize = 200
)

// secretBaseline recognizes the secrets that a commit already contains, such as a key in a test fixture.
// Changes that copy or move such a secret do not leak it.
type secretBaseline struct {
	repo    git.Git
	commit  string
	changes []git.Change
}

// selectNew returns the findings whose secret is absent from the commit.
func (b secretBaseline) selectNew(findings []secretFinding) []secretFinding {
	if len(findings) == 0 {
		return nil
	}
	findings = b.removeThoseInChangedFiles(findings)
	for len(findings) > 0 {
		batch := findings[:min(len(findings), searchBatchSize)]
		findings = findings[len(batch):]
		// One new secret fails the gate, so the remaining batches need no search.
		if newFindings := b.removeThoseInCommit(batch); len(newFindings) > 0 {
			return slices.Concat(newFindings, findings)
		}
	}
	return nil
}

// removeThoseInChangedFiles scans the previous versions of the changed files. They contain most old secrets, and need no search.
func (b secretBaseline) removeThoseInChangedFiles(findings []secretFinding) []secretFinding {
	var blobNames []string
	for _, change := range b.changes {
		if change.Status != 'A' {
			blobNames = append(blobNames, b.commit+":"+change.Path)
		}
	}
	fingerprints := map[string]bool{}
	b.visitBlobs(blobNames, func(name, content string) {
		_ = secrets.ScanFile(strings.TrimPrefix(name, b.commit+":"), strings.NewReader(content), func(match secrets.FileMatch) {
			fingerprints[secrets.Fingerprint(match.Secret)] = true
		})
	})
	return slices.DeleteFunc(findings, func(finding secretFinding) bool { return fingerprints[finding.fingerprint] })
}

// removeThoseInCommit searches all files of the commit. The patterns go to standard input, because arguments are public.
func (b secretBaseline) removeThoseInCommit(findings []secretFinding) []secretFinding {
	var patterns strings.Builder
	for _, finding := range findings {
		patterns.WriteString(secrets.FindLongestWord(finding.Secret) + "\n")
	}
	blobNames, _ := b.repo.WithInput(patterns.String()).OutputFields("grep", "--files-with-matches", "-z", "--no-color",
		"--no-recurse-submodules", "--fixed-strings", "-f", "-", b.commit, "--")
	b.visitBlobs(blobNames, func(_, content string) {
		content = secrets.RemoveWhitespace(content)
		findings = slices.DeleteFunc(findings, func(finding secretFinding) bool {
			return strings.Contains(content, secrets.RemoveWhitespace(finding.Secret))
		})
	})
	return findings
}

func (b secretBaseline) visitBlobs(blobNames []string, visit func(name, content string)) {
	for batch := range slices.Chunk(blobNames, blobBatchSize) {
		for i, content := range b.repo.ReadBlobs(batch) {
			visit(batch[i], content)
		}
	}
}
