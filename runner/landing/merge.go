package landing

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nightlane/nightlane/runner/git"
)

// treeEntry is one version of a file. It is zero if the file does not exist in that version.
type treeEntry struct{ mode, objectID string }

func (e treeEntry) exists() bool { return e != treeEntry{} }

func (e treeEntry) isRegularFile() bool { return strings.HasPrefix(e.mode, "100") }

// unmergedPath is a path with a merge conflict, and its three versions.
type unmergedPath struct {
	path               string
	base, ours, theirs treeEntry
}

// commitPair is two commits to merge (ours and theirs) or to compare (from and to).
type commitPair = [2]string

// mergeResult is the output of git merge-tree. If the merge is not clean, tree contains conflict markers.
type mergeResult struct {
	tree     string
	clean    bool
	unmerged []unmergedPath
	// ours and theirs are the merged commits.
	ours, theirs string
}

// listFiles returns the sorted original paths of unmerged, without duplicates.
func (m mergeResult) listFiles(unmerged []unmergedPath) []string {
	paths := make([]string, len(unmerged))
	for i, conflict := range unmerged {
		paths[i] = m.originalPath(conflict.path)
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

func (m mergeResult) conflictFiles() []string { return m.listFiles(m.unmerged) }

// originalPath removes the suffix "~COMMIT" that git appends to a file that conflicts with a directory.
func (m mergeResult) originalPath(path string) string {
	return strings.TrimSuffix(strings.TrimSuffix(path, "~"+m.ours), "~"+m.theirs)
}

// mergeCommits merges the commits ours and theirs. A conflict is not an error.
func mergeCommits(g git.Git, ours, theirs string) (mergeResult, error) {
	fields, err := g.OutputFields("merge-tree", "--write-tree", "-z", "--no-messages", ours, theirs)
	// A conflict and an invalid revision have the same exit code, but only a conflict prints a tree ID.
	if len(fields) == 0 || len(fields[0]) != len(ours) {
		return mergeResult{}, fmt.Errorf("merge %s: %w", git.ShortID(theirs), err)
	}
	return parseMergeResult(commitPair{ours, theirs}, err == nil, fields), nil
}

// mergeBatch merges each pair in a single git process. It returns the results up to
// the first pair that fails, and no results if git does not support merge-tree --stdin.
func mergeBatch(g git.Git, pairs []commitPair) (results []mergeResult) {
	output, _ := g.WithInput(formatPairs(pairs)).RawOutput("merge-tree", "--stdin", "--no-messages")
	for _, pair := range pairs {
		// Each record consists of a status, a tree ID and the unmerged paths.
		record, remaining, complete := strings.Cut(output, "\x00\x00")
		fields := strings.Split(record, "\x00")
		if !complete || len(fields) < 2 {
			break
		}
		results = append(results, parseMergeResult(pair, fields[0] == "1", fields[1:]))
		output = remaining
	}
	return results
}

// formatPairs returns one line for each pair, as input for the --stdin option of git.
func formatPairs(pairs []commitPair) string {
	var lines strings.Builder
	for _, pair := range pairs {
		lines.WriteString(pair[0] + " " + pair[1] + "\n")
	}
	return lines.String()
}

// parseMergeResult parses the fields that merge-tree prints: a tree ID, then "MODE OBJECT STAGE\tPATH" for each unmerged version.
func parseMergeResult(pair commitPair, clean bool, fields []string) mergeResult {
	result := mergeResult{tree: fields[0], clean: clean, ours: pair[0], theirs: pair[1]}
	for _, field := range fields[1:] {
		info, path, _ := strings.Cut(field, "\t")
		parts := strings.Fields(info)
		if len(parts) != 3 {
			break
		}
		if len(result.unmerged) == 0 || result.unmerged[len(result.unmerged)-1].path != path {
			result.unmerged = append(result.unmerged, unmergedPath{path: path})
		}
		conflict := &result.unmerged[len(result.unmerged)-1]
		entry := treeEntry{mode: parts[0], objectID: parts[1]}
		switch stage := parts[2]; stage {
		case "1":
			conflict.base = entry
		case "2":
			conflict.ours = entry
		case "3":
			conflict.theirs = entry
		}
	}
	return result
}

// applyCommit applies the difference between commit and its first parent to tree, as git cherry-pick does.
func applyCommit(g git.Git, tree, commit string) (mergeResult, error) {
	ours, err := g.CreateTemporaryCommit(tree, commit+"^")
	if err != nil {
		return mergeResult{}, err
	}
	return mergeCommits(g, ours, commit)
}

func resolveTree(g git.Git, commit string) (string, error) {
	return g.Output("rev-parse", "--verify", commit+"^{tree}")
}
