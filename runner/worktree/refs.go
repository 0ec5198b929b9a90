package worktree

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

const (
	// RefPrefix is the namespace of the refs that preserve commits that are on no branch.
	RefPrefix = "refs/nightlane/"
	// AllShelvesPrefix is the parent of every lane's [ShelfRefPrefix].
	AllShelvesPrefix = RefPrefix + "shelf/"
)

// ShelfRef returns the name of the ref for a shelved iteration.
func ShelfRef(laneID string, iteration int) string {
	return ShelfRefPrefix(laneID) + strconv.Itoa(iteration)
}

// ShelfRefPrefix returns the namespace of a lane's shelf refs.
func ShelfRefPrefix(laneID string) string { return AllShelvesPrefix + laneID + "/" }

// ArchiveRefPrefix returns the namespace of a lane's archive refs.
func ArchiveRefPrefix(laneID string) string { return RefPrefix + "archive/" + laneID + "/" }

// createUniqueRef points a ref at commit, and returns the ref's name. It never overwrites a ref:
// if baseName points to a different commit, it tries baseName.2, baseName.3 and so on.
func (w *Worktree) createUniqueRef(baseName, commit string) (string, error) {
	ref := baseName
	for suffix := 2; ; suffix++ {
		switch w.ResolveCommit(ref) {
		case commit:
			return ref, nil
		case "":
			if err := clearStaleLock(filepath.Join(w.readCommonDir(), ref+".lock")); err != nil {
				return "", err
			}
			return ref, w.WithConfig("core.fsync", "reference").Run("update-ref", ref, commit, "")
		}
		ref = fmt.Sprintf("%s.%d", baseName, suffix)
	}
}

// SaveStashes creates a ref, named after baseRef, for each unsaved stash entry that was created on the lane's branch
// at or after since. It returns the refs, newest first. It does not modify the stash, which the user shares.
func (w *Worktree) SaveStashes(since time.Time, baseRef string) ([]string, error) {
	entries, err := w.OutputFields("stash", "list", "-z", "--format=%H %ct %s")
	if err != nil {
		return nil, err
	}
	var refs []string
	for _, entry := range entries {
		commit, rest, _ := strings.Cut(entry, " ")
		timestamp, subject, _ := strings.Cut(rest, " ")
		createdAt, _ := strconv.ParseInt(timestamp, 10, 64)
		// The subject starts with "WIP on BRANCH:" or "On BRANCH:".
		subjectPrefix, _, _ := strings.Cut(subject, ":")
		if createdAt < since.Unix() || !strings.HasSuffix(subjectPrefix, " "+w.Branch) {
			continue
		}
		if existingRefs, _ := w.Output("for-each-ref", "--points-at", commit, RefPrefix); existingRefs != "" {
			continue
		}
		ref, err := w.createUniqueRef(baseRef, commit)
		if err != nil {
			return nil, err
		}
		refs = append(refs, ref)
	}
	return refs, nil
}
