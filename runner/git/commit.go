package git

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/nightlane/nightlane/runner/store"
)

// Trailer keys that identify the lane and iteration of a commit, and of any cherry-pick of it.
const (
	LaneTrailer      = "Nightlane-Lane"
	IterationTrailer = "Nightlane-Iteration"
)

// Temporary commits have fixed metadata, so that the same tree and parent always give the same commit ID.
const (
	temporaryCommitUser    = "nightlane"
	temporaryCommitDate    = "1000000000 +0000"
	temporaryCommitMessage = "throwaway"
)

// FormatTrailers returns the last paragraph of the commit message of an iteration.
func FormatTrailers(laneID string, iteration int) string {
	return fmt.Sprintf("%s: %s\n%s: %d", LaneTrailer, laneID, IterationTrailer, iteration)
}

// ShortID abbreviates a commit ID for display.
func ShortID(commit string) string { return commit[:min(len(commit), 7)] }

// IsAncestor reports whether commit is tip or an ancestor of tip.
func (g Git) IsAncestor(commit, tip string) bool {
	return tip == commit || g.Run("merge-base", "--is-ancestor", commit, tip) == nil
}

// Commit is the metadata that is needed to cherry-pick a commit.
type Commit struct {
	Parents []string
	// Date is the author date in git's raw format: Unix seconds and a time zone offset.
	Author, Email, Date string
	Subject, Message    string
}

// Parent returns the first parent, or "" for a root commit.
func (c Commit) Parent() string {
	if len(c.Parents) == 0 {
		return ""
	}
	return c.Parents[0]
}

// ReadCommits reads the commits with these ids in one git process. It omits those that do not exist.
func (g Git) ReadCommits(ids []string) (map[string]Commit, error) {
	commits := map[string]Commit{}
	if len(ids) == 0 {
		return commits, nil
	}
	const fieldsPerCommit = 7
	fields, err := g.WithInput(strings.Join(ids, "\n")+"\n").OutputFields(
		"log", "-z", "--ignore-missing", "--no-walk", "--no-show-signature", "--encoding=UTF-8", "--date=raw",
		"--format=%H%x00%P%x00%an%x00%ae%x00%ad%x00%s%x00%B", "--stdin", "--")
	for record := range slices.Chunk(fields, fieldsPerCommit) {
		if len(record) < fieldsPerCommit {
			break
		}
		commits[record[0]] = Commit{
			Parents: strings.Fields(record[1]),
			Author:  record[2],
			Email:   record[3],
			Date:    record[4],
			Subject: record[5],
			Message: record[6],
		}
	}
	return commits, err
}

// CreateTemporaryCommit creates a commit that no ref points to, as the input of a merge or a checkout.
// The same tree and parent always give the same commit.
func (g Git) CreateTemporaryCommit(tree, parent string) (string, error) {
	for _, role := range []string{"GIT_AUTHOR", "GIT_COMMITTER"} {
		g = g.WithEnv(role+"_NAME="+temporaryCommitUser, role+"_EMAIL="+temporaryCommitUser, role+"_DATE=@"+temporaryCommitDate)
	}
	return g.Output("commit-tree", "--no-gpg-sign", "-m", temporaryCommitMessage, "-p", parent, tree)
}

// CreateTemporaryCommits is [Git.CreateTemporaryCommit] for each {tree ID, parent ID} pair, in one git process.
func (g Git) CreateTemporaryCommits(treeParentPairs [][2]string) ([]string, error) {
	dir, err := store.CreateTempDir()
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	identity := fmt.Sprintf("%s <%[1]s> %s", temporaryCommitUser, temporaryCommitDate)
	var paths strings.Builder
	for i, pair := range treeParentPairs {
		object := fmt.Sprintf("tree %s\nparent %s\nauthor %s\ncommitter %[3]s\n\n%s\n", pair[0], pair[1], identity, temporaryCommitMessage)
		path := filepath.Join(dir, strconv.Itoa(i))
		if err := os.WriteFile(path, []byte(object), 0o600); err != nil {
			return nil, err
		}
		paths.WriteString(path + "\n")
	}
	output, err := g.WithInput(paths.String()).Output("hash-object", "-t", "commit", "-w", "--no-filters", "--stdin-paths")
	return strings.Fields(output), err
}
