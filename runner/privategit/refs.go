package privategit

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/store"
)

// The private directory has a snapshot of the shared refs as its packed-refs file. The refs that change in
// every iteration, which are the current branch and the lane's shelves, are loose refs that override the snapshot.

const (
	// snapshotRecordFile is the file in the state directory that contains a snapshotRecord.
	snapshotRecordFile = "refs.json"
	// maxWatchedDirs limits the directories of loose refs that are checked for changes at each start.
	maxWatchedDirs = 32
	// A snapshot of more than largeSnapshotRefCount refs is renewed at most once in largeSnapshotInterval.
	largeSnapshotRefCount = 2000
	largeSnapshotInterval = 5 * time.Minute
)

// snapshotRecord describes the shared refs at the time of the snapshot.
type snapshotRecord struct {
	CreatedAt time.Time `json:"created_at"`
	RefCount  int       `json:"ref_count"`
	// PackedRefsStamp changes when git moves loose refs to the shared packed-refs file.
	PackedRefsStamp string `json:"packed_refs_stamp"`
	// Sources are the directories of the loose refs, or the table list of a reftable.
	Sources stampSet `json:"sources"`
}

// isUsable reports whether the snapshot needs no renewal at now. packedRefsStamp is the current stamp of that file.
func (r snapshotRecord) isUsable(packedRefsStamp string, now time.Time) bool {
	if r.PackedRefsStamp != packedRefsStamp {
		return false
	}
	return r.RefCount > largeSnapshotRefCount && now.Sub(r.CreatedAt).Abs() < largeSnapshotInterval || r.Sources.isCurrent()
}

// listRefEntries returns HEAD and the refs of the private directory.
func (d *Dir) listRefEntries() (map[string]entry, error) {
	readRefs := d.readLooseRefs
	if exists(d.commonPath("reftable")) {
		readRefs = d.readReftableRefs
	}
	// The loose refs are read first, so that a ref that git packs concurrently is in the snapshot.
	refs := readRefs()
	if err := d.updateSnapshot(); err != nil {
		return nil, err
	}
	entries := map[string]entry{packedRefsFile: {kind: kindCopy, value: d.statePath(packedRefsFile)}}
	for name, value := range refs {
		if value != "" && filepath.IsLocal(name) && !strings.HasSuffix(name, ".lock") {
			entries[name] = entry{kind: kindText, value: value + "\n"}
		}
	}
	return entries, nil
}

// readLooseRefs returns the values of HEAD, its branch and the lane's shelves, without starting git.
func (d *Dir) readLooseRefs() map[string]string {
	refs := map[string]string{"HEAD": git.ReadLooseRef(d.layout.GitDir, "HEAD")}
	if branch, ok := strings.CutPrefix(refs["HEAD"], "ref: "); ok {
		refs[branch] = git.ReadLooseRef(d.layout.CommonDir, branch)
	}
	if prefix := d.layout.ShelfRefPrefix; prefix != "" {
		files, _ := os.ReadDir(d.commonPath(prefix))
		for _, file := range files {
			refs[prefix+file.Name()] = git.ReadLooseRef(d.layout.CommonDir, prefix+file.Name())
		}
	}
	return refs
}

// readReftableRefs is readLooseRefs for a repository that stores its refs in a reftable.
func (d *Dir) readReftableRefs() map[string]string {
	output, _ := d.git.Output("rev-parse", "HEAD", "--symbolic-full-name", "HEAD")
	commit, branch, _ := strings.Cut(output, "\n")
	refs := map[string]string{"HEAD": commit}
	if strings.HasPrefix(branch, git.HeadsPrefix) {
		refs = map[string]string{"HEAD": "ref: " + branch, branch: commit}
	}
	if d.layout.ShelfRefPrefix != "" {
		for _, ref := range d.git.ListRefs(d.layout.ShelfRefPrefix) {
			refs[ref.Name] = ref.Object
		}
	}
	return refs
}

// updateSnapshot writes the shared refs to the packed-refs file in the state directory, unless that is current.
func (d *Dir) updateSnapshot() error {
	packedRefsStamp := readStamp(d.commonPath(packedRefsFile))
	record, err := store.ReadJSON[snapshotRecord](d.statePath(snapshotRecordFile))
	if err == nil && record.isUsable(packedRefsStamp, time.Now()) && isNonEmpty(d.statePath(packedRefsFile)) {
		return nil
	}
	record = snapshotRecord{CreatedAt: time.Now(), PackedRefsStamp: packedRefsStamp, Sources: d.stampRefSources()}
	refs, err := d.git.RawOutput("for-each-ref", "--format=%(objectname) %(refname)",
		git.HeadsPrefix, "refs/remotes/", "refs/tags/", "refs/notes/", "refs/replace/", "refs/nightlane/shelf/")
	if err != nil {
		return fmt.Errorf("list refs: %w", err)
	}
	record.RefCount = strings.Count(refs, "\n")
	if err := store.WriteCacheFile(d.statePath(packedRefsFile), []byte("# pack-refs with: sorted \n"+refs)); err != nil {
		return err
	}
	return store.WriteCacheJSON(d.statePath(snapshotRecordFile), record)
}

// stampRefSources returns the stamps that change with a branch, a remote-tracking ref or a tag.
// It omits the branches of lanes, one of which moves in every iteration.
func (d *Dir) stampRefSources() stampSet {
	sources := stampSet{}
	if exists(d.commonPath("reftable")) {
		sources.add(d.commonPath("reftable/tables.list"))
		return sources
	}
	queue := []string{"refs/heads", "refs/remotes", "refs/tags"}
	for ; len(queue) > 0 && len(sources) < maxWatchedDirs; queue = queue[1:] {
		sources.add(d.commonPath(queue[0]))
		files, _ := os.ReadDir(d.commonPath(queue[0]))
		for _, file := range files {
			if dir := queue[0] + "/" + file.Name(); file.IsDir() && dir+"/" != git.HeadsPrefix+git.LaneBranchPrefix {
				queue = append(queue, dir)
			}
		}
	}
	return sources
}

// isNonEmpty reports whether the file at path has content. A cache file can be empty after a power failure.
func isNonEmpty(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Size() > 0
}
