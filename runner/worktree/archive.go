package worktree

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/nightlane/nightlane/runner/git"
)

// An archive is a commit whose tree has every tracked and untracked file, and whose message body is
// the JSON of an archiveMetadata. These revision suffixes select its three parents.
const (
	headParent     = "^1" // the commit at HEAD
	indexParent    = "^2" // a commit of the index
	verbatimParent = "^3" // a commit of the changed files, without line ending conversion
)

// archiveMetadata is the worktree state that a git tree cannot store. Its paths are encoded with escapePath.
type archiveMetadata struct {
	// HeadRef is the ref that HEAD pointed to, or "" if HEAD was detached.
	HeadRef string `json:"head,omitempty"`
	// IntentToAdd lists the paths that were added with git add --intent-to-add.
	IntentToAdd []string `json:"intended,omitempty"`
	// Modes has the permissions of the changed files whose mode is not 0644.
	Modes map[string]fs.FileMode `json:"modes,omitempty"`
}

// Archive saves HEAD and the staged, unstaged and untracked changes on a ref named after baseRef,
// and returns that ref. It does not modify the worktree.
func (w *Worktree) Archive(baseRef string) (ref string, err error) {
	head := w.ResolveCommit("HEAD")
	if head == "" {
		return "", errors.New("the worktree's HEAD is on a branch with no commits; create a commit, or switch branches")
	}
	index, err := w.createTempIndex()
	if err != nil {
		return "", err
	}
	defer index.remove()
	changedFiles, err := w.listChangedFiles(head)
	if err != nil {
		return "", err
	}
	message, err := w.buildArchiveMessage(index.Git, changedFiles)
	if err != nil {
		return "", err
	}

	// The temporary index has the content of each of the three trees in turn.
	indexCommit, err := commitIndex(index.Git, "The index of an archive\n", head)
	if err != nil {
		return "", err
	}
	if err := w.runGitAdd(index.WithConfig("core.safecrlf", "false")); err != nil {
		return "", err
	}
	filesTree, err := index.Output("write-tree")
	if err != nil {
		return "", err
	}
	if err := stageVerbatim(index.Git, changedFiles); err != nil {
		return "", err
	}
	verbatimCommit, err := commitIndex(index.Git, "The changed files of an archive, byte for byte\n", head)
	if err != nil {
		return "", err
	}

	archive, err := createCommit(index.Git, filesTree, message, head, indexCommit, verbatimCommit)
	if err != nil {
		return "", err
	}
	return w.createUniqueRef(baseRef, archive)
}

// commitIndex creates a commit object from the index of g.
func commitIndex(g git.Git, message, parent string) (string, error) {
	tree, err := g.Output("write-tree")
	if err != nil {
		return "", err
	}
	return createCommit(g, tree, message, parent)
}

// buildArchiveMessage returns the commit message of an archive. g must use an unmodified copy of the index.
func (w *Worktree) buildArchiveMessage(g git.Git, changedFiles []string) (string, error) {
	metadata := archiveMetadata{Modes: w.readFileModes(changedFiles)}
	metadata.HeadRef, _ = w.Output("symbolic-ref", "--quiet", "HEAD")
	intentToAdd, err := g.OutputFields("diff-files", "-z", "--name-only", "--no-renames", "--ita-invisible-in-index", "--diff-filter=A")
	if err != nil {
		return "", err
	}
	for _, path := range intentToAdd {
		metadata.IntentToAdd = append(metadata.IntentToAdd, escapePath(path))
	}
	body, err := json.Marshal(metadata)
	return fmt.Sprintf("An archived worktree\n\n%s\n", body), err
}

func readArchiveMetadata(g git.Git, archive string) (archiveMetadata, error) {
	var metadata archiveMetadata
	body, err := g.Output("log", "-1", "--no-show-signature", "--format=%b", archive, "--")
	if err == nil {
		err = json.Unmarshal([]byte(body), &metadata)
	}
	return metadata, err
}

// HasUncommittedChanges reports whether the files or the index in archive differ from its HEAD. It returns true if git fails.
func HasUncommittedChanges(g git.Git, archive string) bool {
	trees, err := g.Output("rev-parse", archive+"^{tree}", archive+headParent+"^{tree}", archive+indexParent+"^{tree}")
	return err != nil || len(slices.Compact(strings.Fields(trees))) > 1
}

// ReadArchivedTip returns the commit that branch pointed to when archive was created, or "" if HEAD was not on branch.
func ReadArchivedTip(g git.Git, archive, branch string) string {
	metadata, err := readArchiveMetadata(g, archive)
	if err != nil || metadata.HeadRef != git.HeadsPrefix+branch {
		return ""
	}
	return g.ResolveCommit(archive + headParent)
}

// Restore populates a new worktree from archive. If the lane's branch has moved since the archive was created,
// it only checks out the branch; isComplete is then false if that omits uncommitted changes.
func (w *Worktree) Restore(archive string) (isComplete bool, err error) {
	metadata, err := readArchiveMetadata(w.Git, archive)
	if err != nil {
		return false, fmt.Errorf("read archive %s: %w", archive, err)
	}
	head := w.ResolveCommit(archive + headParent)
	hasBranchMoved := w.ResolveCommit(metadata.HeadRef) != head
	isLaneBranch := metadata.HeadRef == git.HeadsPrefix+w.Branch
	switch {
	case isLaneBranch && hasBranchMoved:
		return !HasUncommittedChanges(w.Git, archive), w.Checkout()
	case isLaneBranch, !hasBranchMoved && w.FindCheckout(strings.TrimPrefix(metadata.HeadRef, git.HeadsPrefix)) == "":
		err = w.Run("symbolic-ref", "HEAD", metadata.HeadRef)
	default:
		err = w.Run("update-ref", "--no-deref", "HEAD", head)
	}
	if err != nil {
		return false, err
	}
	// The index is restored last, so that IsCheckedOut is false if the process is killed before the files are complete.
	if err := w.restoreFiles(archive, metadata); err != nil {
		return false, err
	}
	if err := w.Run("read-tree", archive+indexParent); err != nil {
		return false, err
	}
	_ = w.Run("update-index", "-q", "--refresh")
	return true, w.restoreIntentToAdd(metadata.IntentToAdd)
}

// restoreFiles checks out the files of archive through a temporary index.
func (w *Worktree) restoreFiles(archive string, metadata archiveMetadata) error {
	indexPath := w.laneDir.Path("restore.index")
	_ = os.Remove(indexPath)
	defer os.Remove(indexPath)
	if err := checkoutTree(w.WithIndex(indexPath).WithConfig("checkout.workers", "0"), archive); err != nil {
		return err
	}
	if err := w.restoreVerbatim(archive + verbatimParent); err != nil {
		return err
	}
	return w.restoreFileModes(metadata.Modes)
}

func (w *Worktree) restoreIntentToAdd(escapedPaths []string) error {
	if len(escapedPaths) == 0 {
		return nil
	}
	paths := make([]string, len(escapedPaths))
	for i, escapedPath := range escapedPaths {
		paths[i] = unescapePath(escapedPath)
	}
	g := w.WithEnv("GIT_LITERAL_PATHSPECS=1").WithInput(strings.Join(paths, "\x00"))
	return g.Run("add", "--force", "--intent-to-add", "--pathspec-from-file=-", "--pathspec-file-nul")
}
