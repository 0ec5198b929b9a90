package git

import (
	"os"
	"path/filepath"
	"strings"
)

const (
	// HeadsPrefix starts the full ref name of every local branch.
	HeadsPrefix = "refs/heads/"
	// LaneBranchPrefix starts the name of every branch that is created for a lane.
	LaneBranchPrefix = "nightlane/"
)

// Ref is the full name of a ref and the ID of the object that it points to.
type Ref struct{ Name, Object string }

// ListRefs returns the refs under prefixes, sorted by name.
func (g Git) ListRefs(prefixes ...string) []Ref {
	output, _ := g.Output(append([]string{"for-each-ref", "--format=%(refname) %(objectname)"}, prefixes...)...)
	var refs []Ref
	for line := range strings.Lines(output) {
		name, object, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		refs = append(refs, Ref{Name: name, Object: object})
	}
	return refs
}

// ResolveCommit returns the ID of the commit that revision names, or "" if there is none.
func (g Git) ResolveCommit(revision string) string {
	if revision == "" {
		return ""
	}
	commit, err := g.Output("rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{commit}")
	if err != nil || strings.HasPrefix(commit, "^") {
		return ""
	}
	return commit
}

// ResolveCommits is [Git.ResolveCommit] for each of revisions, in one git process.
func (g Git) ResolveCommits(revisions []string) []string {
	commits := make([]string, len(revisions))
	if len(revisions) == 0 {
		return commits
	}
	var input strings.Builder
	for _, revision := range revisions {
		if revision != "" && !strings.Contains(revision, "\n") {
			input.WriteString(revision + "^{commit}")
		}
		input.WriteByte('\n')
	}
	output, _ := g.WithInput(input.String()).Output("cat-file", "--batch-check=%(objectname)")
	for i, line := range strings.SplitN(output, "\n", len(revisions)) {
		// A failure has the form "REVISION missing" or "REVISION ambiguous".
		if !strings.Contains(line, " ") {
			commits[i] = line
		}
	}
	return commits
}

// ResolveBranch returns the short name of the local branch that revision names, or "" if it names no branch.
func (g Git) ResolveBranch(revision string) string {
	ref, _ := g.Output("rev-parse", "--verify", "--quiet", "--symbolic-full-name", "--end-of-options", revision)
	if branch, ok := strings.CutPrefix(ref, HeadsPrefix); ok && !strings.Contains(branch, "\n") {
		return branch
	}
	return ""
}

// ReadLooseRef returns the trimmed content of the file name in gitDir, without starting git.
// It returns "" if there is no such file, as for a ref that is packed or in a reftable; the caller must then run git.
func ReadLooseRef(gitDir, name string) string {
	data, _ := os.ReadFile(filepath.Join(gitDir, name))
	return strings.TrimSpace(string(data))
}

// FindCheckout returns the worktree in which branch is checked out, or "".
func (g Git) FindCheckout(branch string) string {
	fields, _ := g.OutputFields("worktree", "list", "--porcelain", "-z")
	dir := ""
	for _, field := range fields {
		if path, ok := strings.CutPrefix(field, "worktree "); ok {
			dir = path
		}
		if field != "branch "+HeadsPrefix+branch {
			continue
		}
		if _, err := os.Stat(dir); err == nil {
			return dir
		}
	}
	return ""
}
