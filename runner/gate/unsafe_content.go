package gate

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/secrets"
	"github.com/nightlane/nightlane/runner/text"
)

const (
	// maxFileBytes is the size limit of a committed file.
	maxFileBytes = 50 << 20
	// maxFingerprints limits the secrets that one iteration records, and thus that one answer confirms.
	maxFingerprints = 1000
)

// UnsafeContent is the result of [CheckUnsafeContent]. It never includes a secret.
type UnsafeContent struct {
	// Problem describes the changes that must not be committed. It is empty if there are none.
	Problem string
	// Fingerprints identify the secrets, in ascending order. The user can confirm that they are false matches.
	Fingerprints []string
}

// secretFinding is a secret in the changed file at path.
type secretFinding struct {
	secrets.FileMatch
	path, fingerprint string
}

// CheckUnsafeContent checks the staged changes in the worktree of repo for oversized files, and for secrets
// that are neither in the commit from nor in confirmedFingerprints.
func CheckUnsafeContent(repo git.Git, from string, changes []git.Change, confirmedFingerprints []string) UnsafeContent {
	var problems []string
	var findings []secretFinding
	isSkipped := map[string]bool{}
	for _, fingerprint := range confirmedFingerprints {
		isSkipped[fingerprint] = true
	}
	for _, change := range changes {
		isRegularFile := strings.HasPrefix(change.Mode, "100")
		if change.Status == 'D' || !isRegularFile {
			continue
		}
		err := scanChange(repo, change, func(match secrets.FileMatch) {
			if fingerprint := secrets.Fingerprint(match.Secret); !isSkipped[fingerprint] {
				isSkipped[fingerprint] = true
				findings = append(findings, secretFinding{FileMatch: match, path: change.Path, fingerprint: fingerprint})
			}
		})
		switch {
		case errors.Is(err, errFileTooLarge):
			problems = append(problems, formatProblem(change.Path, err.Error()))
		case err != nil:
			problems = append(problems, formatProblem(change.Path, "cannot be scanned for secrets: "+text.SingleLine(err.Error(), 200)))
		}
	}
	var fingerprints []string
	for _, finding := range (secretBaseline{repo: repo, commit: from, changes: changes}).selectNew(findings) {
		problems = append(problems, formatProblem(finding.path, finding.describe()))
		fingerprints = append(fingerprints, finding.fingerprint)
	}
	slices.Sort(fingerprints)
	return UnsafeContent{Problem: text.JoinTruncated(problems, "; "), Fingerprints: fingerprints[:min(len(fingerprints), maxFingerprints)]}
}

func formatProblem(file, problem string) string {
	return text.SingleLine(secrets.Redact(file), maxDisplayedPathBytes) + " " + problem
}

func (f secretFinding) describe() string {
	if f.Line == 0 {
		return "is " + f.Kind
	}
	return fmt.Sprintf("has %s on line %d", f.Kind, f.Line)
}

// scanChange calls report for each secret in the staged file of change.
func scanChange(repo git.Git, change git.Change, report func(secrets.FileMatch)) error {
	content, err := openStagedFile(repo, change)
	if err != nil {
		return err
	}
	defer content.Close()
	// A key store is encrypted, so its content cannot be judged. Its object ID takes the place of the secret.
	if change.Status == 'A' && slices.Contains([]string{".p12", ".pfx", ".jks"}, strings.ToLower(path.Ext(change.Path))) {
		report(secrets.FileMatch{Kind: "a key store", Secret: change.Object})
	}
	return secrets.ScanFile(change.Path, content, report)
}

var errFileTooLarge = errors.New("is over 50 MB")

// openStagedFile opens the file in the worktree, which is much faster than reading the staged blob. It falls back to the blob
// if a sparse checkout omits the file, or if the file is oversized, because Git LFS stages only a small pointer.
func openStagedFile(repo git.Git, change git.Change) (io.ReadCloser, error) {
	file := filepath.Join(repo.Dir, change.Path)
	if info, err := os.Lstat(file); err == nil && info.Mode().IsRegular() && info.Size() <= maxFileBytes {
		return os.Open(file)
	}
	sizeText, _ := repo.Output("cat-file", "-s", change.Object)
	if size, _ := strconv.Atoi(sizeText); size > maxFileBytes {
		return nil, errFileTooLarge
	}
	content, err := repo.RawOutput("cat-file", "blob", change.Object)
	return io.NopCloser(strings.NewReader(content)), err
}
