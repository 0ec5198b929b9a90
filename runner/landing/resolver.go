package landing

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/store"
	"github.com/nightlane/nightlane/runner/text"
)

// Side is one of the two sides of a conflict.
type Side string

// The values of [Side].
const (
	SideOurs   Side = "ours"   // the target branch
	SideTheirs Side = "theirs" // the lane
)

// maxTextMergeBytes is the size above which a file is not merged line by line.
const maxTextMergeBytes = 8 << 20

var conflictMarkerPattern = text.LazyRegexp(`(?m)^(?:<{7,}|>{7,})(?: |\r?$)`)

// resolver resolves the unmerged paths of one merge.
type resolver struct {
	mergeResult
	git git.Git
	// tempDir contains the index and the input files of git merge-file.
	tempDir string
	// resolutions maps each resolved path to its version. A zero entry deletes the path.
	resolutions map[string]treeEntry
}

func newResolver(g git.Git, tempDir string, merge mergeResult) *resolver {
	r := &resolver{mergeResult: merge, git: g, tempDir: tempDir, resolutions: map[string]treeEntry{}}
	r.unmerged = slices.Clone(merge.unmerged)
	for i := range r.unmerged {
		if conflict := &r.unmerged[i]; !conflict.base.exists() {
			conflict.ours = r.findOriginalVersion(conflict.ours, merge.ours, conflict.path)
			conflict.theirs = r.findOriginalVersion(conflict.theirs, merge.theirs, conflict.path)
		}
	}
	return r
}

// findOriginalVersion returns the version of path in commit if entry has more conflict markers, and otherwise entry.
// After a rename, git can report an intermediate merge with markers as the version of one side.
func (r *resolver) findOriginalVersion(entry treeEntry, commit, path string) treeEntry {
	if !entry.isRegularFile() {
		return entry
	}
	originalID, err := r.git.Output("rev-parse", "--verify", commit+":"+path)
	if err == nil && originalID != entry.objectID && r.countMarkers(entry.objectID) > r.countMarkers(originalID) {
		entry.objectID = originalID
	}
	return entry
}

func (r *resolver) countMarkers(blobID string) int {
	content, _ := r.git.ReadBlob(blobID)
	return len(conflictMarkerPattern().FindAllString(content, -1))
}

// listUnresolved returns the unresolved paths whose original path is file, or all of them if file is empty.
func (r *resolver) listUnresolved(file string) []unmergedPath {
	return slices.DeleteFunc(slices.Clone(r.unmerged), func(conflict unmergedPath) bool {
		_, resolved := r.resolutions[conflict.path]
		return resolved || file != "" && r.originalPath(conflict.path) != file
	})
}

// mergeText merges the versions of a file with git merge-file and options. ok is false if they cannot be merged as text.
func (r *resolver) mergeText(conflict unmergedPath, options ...string) (content string, ok bool) {
	if !conflict.ours.isRegularFile() || !conflict.theirs.isRegularFile() {
		return "", false
	}
	args := append([]string{"merge-file", "-p"}, options...)
	for i, version := range []treeEntry{conflict.ours, conflict.base, conflict.theirs} {
		path := filepath.Join(r.tempDir, fmt.Sprint("version-", i))
		if !r.writeTextVersion(path, version) {
			return "", false
		}
		args = append(args, path)
	}
	content, err := r.git.RawOutput(args...)
	// An exit code from 1 to 127 is the number of conflicts.
	gitErr, isGitErr := errors.AsType[*git.Error](err)
	return content, err == nil || isGitErr && gitErr.Code > 0 && gitErr.Code < 128
}

// writeTextVersion writes version to path, as an empty file if it is not a regular file, and reports success.
func (r *resolver) writeTextVersion(path string, version treeEntry) bool {
	var content string
	if version.isRegularFile() {
		var err error
		content, err = r.git.ReadBlob(version.objectID)
		if err != nil || len(content) > maxTextMergeBytes {
			return false
		}
	}
	return os.WriteFile(path, []byte(content), 0o600) == nil
}

// resolveWithSide resolves conflict in favor of side. In a text file, side applies only to the conflicting lines.
func (r *resolver) resolveWithSide(conflict unmergedPath, side Side) error {
	if content, ok := r.mergeText(conflict, "--"+string(side)); ok {
		return r.resolveWithContent(conflict, content)
	}
	if side == SideTheirs {
		r.resolutions[conflict.path] = conflict.theirs
	} else {
		r.resolutions[conflict.path] = conflict.ours
	}
	return nil
}

// resolveWithContent resolves conflict with content. The file mode is theirs unless ours changed it.
func (r *resolver) resolveWithContent(conflict unmergedPath, content string) error {
	mode := cmp.Or(conflict.ours.mode, conflict.theirs.mode, conflict.base.mode)
	if conflict.theirs.mode != "" && conflict.ours.mode == conflict.base.mode {
		mode = conflict.theirs.mode
	}
	objectID, err := r.git.WithInput(content).Output("hash-object", "-w", "--no-filters", "--stdin")
	if err != nil {
		return err
	}
	r.resolutions[conflict.path] = treeEntry{mode: mode, objectID: objectID}
	return nil
}

// hasNewMarkers reports whether content has more conflict markers than both sides together.
// A file can contain markers legitimately, as documentation about git does.
func (r *resolver) hasNewMarkers(conflict unmergedPath, content string) bool {
	allowed := 0
	for _, version := range []treeEntry{conflict.ours, conflict.theirs} {
		if version.isRegularFile() {
			allowed += r.countMarkers(version.objectID)
		}
	}
	return len(conflictMarkerPattern().FindAllString(content, allowed+1)) > allowed
}

// writeTree returns the merged tree with all resolutions applied.
func (r *resolver) writeTree() (string, error) {
	var removals, additions strings.Builder
	zeroID := strings.Repeat("0", len(r.tree))
	for _, conflict := range r.unmerged {
		fmt.Fprintf(&removals, "0 %s\t%s\x00", zeroID, conflict.path)
		if entry := r.resolutions[conflict.path]; entry.exists() {
			fmt.Fprintf(&additions, "%s %s\t%s\x00", entry.mode, entry.objectID, r.originalPath(conflict.path))
		}
	}
	return r.git.WithIndex(filepath.Join(r.tempDir, "index")).EditTree(r.tree, removals.String()+additions.String())
}

// resolveAllWithSide returns the tree of merge with every conflict resolved in favor of side.
func resolveAllWithSide(g git.Git, merge mergeResult, side Side) (string, error) {
	if merge.clean {
		return merge.tree, nil
	}
	tempDir, err := store.CreateTempDir()
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(tempDir)
	r := newResolver(g, tempDir, merge)
	for _, conflict := range merge.unmerged {
		if err := r.resolveWithSide(conflict, side); err != nil {
			return "", err
		}
	}
	return r.writeTree()
}
