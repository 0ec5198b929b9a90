package git

import (
	"slices"
	"strconv"
	"strings"

	"github.com/nightlane/nightlane/runner/ledger"
)

// GitlinkMode is the mode of a tree entry that points to a commit of another repository, such as a submodule.
const GitlinkMode = "160000"

// Change is the difference in one path between two trees.
type Change struct {
	Path string
	// Status is git's status letter: A (added), D (deleted), M (modified) or T (type changed).
	Status byte
	// Mode and Object describe the entry in the new tree.
	Mode, Object string
	// Added and Removed are line counts. Both are 0 for a binary file.
	Added, Removed int
}

// DiffTrees compares two trees or commits. A rename is reported as a deletion and an addition.
func (g Git) DiffTrees(from, to string) ([]Change, error) {
	return g.WithoutHooks().listChanges("diff-tree", "-r", from, to)
}

// DiffIndex compares the commit from with the index.
func (g Git) DiffIndex(from string) ([]Change, error) {
	return g.listChanges("diff-index", "--cached", "--ita-invisible-in-index", from)
}

func (g Git) listChanges(subcommand string, args ...string) ([]Change, error) {
	command := []string{subcommand, "-z", "--no-renames", "--ignore-submodules=none", "--raw", "--numstat"}
	fields, err := g.OutputFields(slices.Concat(command, args, []string{"--"})...)
	if err != nil {
		return nil, err
	}
	// The output has two --raw fields for each path, followed by one --numstat field for each path.
	changes := make([]Change, len(fields)/3)
	numstatFields := fields[2*len(changes):]
	for i := range changes {
		raw := strings.Fields(fields[2*i]) // :OLD_MODE NEW_MODE OLD_ID NEW_ID STATUS
		changes[i] = Change{Path: fields[2*i+1], Mode: raw[1], Object: raw[3], Status: raw[4][0]}
		numstat := strings.SplitN(numstatFields[i], "\t", 3)
		changes[i].Added, _ = strconv.Atoi(numstat[0])
		changes[i].Removed, _ = strconv.Atoi(numstat[1])
	}
	return changes, nil
}

// SumChanges returns the file count and the total line counts of changes.
func SumChanges(changes []Change) ledger.Size {
	size := ledger.Size{Files: len(changes)}
	for _, change := range changes {
		size.Added += change.Added
		size.Removed += change.Removed
	}
	return size
}
