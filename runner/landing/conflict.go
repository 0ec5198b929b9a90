package landing

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/nightlane/nightlane/runner/git"
)

var errNoConflict = errors.New("no unresolved conflict")

// Conflict is a pick that cannot be applied until all of its files are resolved.
type Conflict struct {
	Pick Pick
	// Files are the unresolved files. The list is empty for a conflict that git attributes to no file, such as a directory rename.
	Files []string
}

func (c *Conflict) Error() string {
	files := cmp.Or(strings.Join(c.Files, ", "), "the location of its files")
	return fmt.Sprintf("%s (%s) conflicts in %s", git.ShortID(c.Pick.Commit), c.Pick.Subject, files)
}

// Conflict returns the conflict that blocks the draft, or nil if every pick has been applied or skipped.
func (d *Draft) Conflict() *Conflict {
	if d.resolver == nil {
		return nil
	}
	return &Conflict{Pick: d.pending[0], Files: d.resolver.listFiles(d.resolver.listUnresolved(""))}
}

// ReadConflictFile returns an unresolved file with diff3 conflict markers.
// If the file cannot be merged as text, editable is false and content describes both sides.
func (d *Draft) ReadConflictFile(file string) (content string, editable bool) {
	if d.resolver == nil {
		return "", false
	}
	unresolved := d.resolver.listUnresolved(file)
	if len(unresolved) == 0 {
		return "", false
	}
	conflict := unresolved[0]
	theirLabel := cmp.Or(d.pending[0].Lane, git.ShortID(d.pending[0].Commit))
	if content, ok := d.resolver.mergeText(conflict, "--diff3", "-L", d.Branch, "-L", "base", "-L", theirLabel); ok {
		return content, true
	}
	return fmt.Sprintf("This file cannot be merged line by line: %s %s, and the lane %s.",
		d.Branch, describeVersion(conflict.ours), describeVersion(conflict.theirs)), false
}

func describeVersion(version treeEntry) string {
	if !version.exists() {
		return "has no file at this path"
	}
	return "has a different version"
}

// ResolveWithSide resolves file in favor of side. If file is empty, it resolves every file.
func (d *Draft) ResolveWithSide(file string, side Side) error {
	return d.resolveFile(file, func(conflict unmergedPath) error { return d.resolver.resolveWithSide(conflict, side) })
}

// ResolveWithContent resolves file with content. It returns an error if content still has conflict markers.
func (d *Draft) ResolveWithContent(file, content string) error {
	return d.resolveFile(file, func(conflict unmergedPath) error {
		if d.resolver.hasNewMarkers(conflict, content) {
			return fmt.Errorf("%s still has conflict markers", file)
		}
		return d.resolver.resolveWithContent(conflict, content)
	})
}

// ResolveByDeleting resolves file by deleting it.
func (d *Draft) ResolveByDeleting(file string) error {
	return d.resolveFile(file, func(conflict unmergedPath) error {
		d.resolver.resolutions[conflict.path] = treeEntry{}
		return nil
	})
}

// resolveFile calls resolve for each unresolved path of file. Once no path is unresolved, it continues with the pending picks.
func (d *Draft) resolveFile(file string, resolve func(unmergedPath) error) error {
	if d.resolver == nil {
		return errNoConflict
	}
	unresolved := d.resolver.listUnresolved(file)
	if file != "" && len(unresolved) == 0 {
		return fmt.Errorf("resolve %s: %w", file, errNoConflict)
	}
	for _, conflict := range unresolved {
		if err := resolve(conflict); err != nil {
			return err
		}
		d.ResolvedCount++
	}
	if len(d.resolver.listUnresolved("")) > 0 {
		return nil
	}
	tree, err := d.resolver.writeTree()
	if err != nil {
		return err
	}
	if err := d.acceptPick(tree); err != nil {
		return err
	}
	return d.applyPendingPicks()
}

// SkipPick skips the conflicting pick, and continues with the next.
func (d *Draft) SkipPick() error {
	if d.resolver == nil {
		return errNoConflict
	}
	d.ResolvedCount -= len(d.resolver.resolutions)
	d.Skipped = append(d.Skipped, d.pending[0])
	d.pending = d.pending[1:]
	return d.applyPendingPicks()
}

// CreateConflictCommit returns a temporary commit of the conflicting merge, including its markers, for an agent to resolve.
// It returns an error unless every conflict is in the content of a regular file.
func (d *Draft) CreateConflictCommit() (string, error) {
	if d.resolver == nil {
		return "", errNoConflict
	}
	unresolved := d.resolver.listUnresolved("")
	hasStructuralConflict := len(unresolved) == 0 || slices.ContainsFunc(unresolved, func(conflict unmergedPath) bool {
		wasMoved := d.resolver.originalPath(conflict.path) != conflict.path
		return wasMoved || !cmp.Or(conflict.ours, conflict.theirs, conflict.base).isRegularFile()
	})
	if hasStructuralConflict {
		return "", fmt.Errorf("%w; the conflict is not in the content of regular files, so choose one side", d.Conflict())
	}
	return d.repo.CreateTemporaryCommit(d.resolver.tree, d.Tip)
}
