package privategit

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/store"
	"github.com/nightlane/nightlane/runner/text"
)

// workFile is the file in the state directory that contains the [Work] that no shared ref points to yet.
const workFile = "work.json"

var objectIDPattern = text.LazyRegexp(`\A(?:[0-9a-f]{40}|[0-9a-f]{64})\z`)

// errCorrupt means that objects or the index in the private directory are missing or invalid.
var errCorrupt = errors.New("the private git directory is corrupt")

// Work lists the commits that confined programs have created.
type Work struct {
	// Commits are HEAD, the moved branches and any autostash. Their objects are in the shared store.
	Commits []string `json:"commits,omitempty"`
	// Stashes are the stash entries, newest first. Their objects are in the shared store.
	Stashes []string `json:"stashes,omitempty"`
	// Corrupt are the commits that could not be imported, because the program deleted or overwrote their objects.
	Corrupt []string `json:"corrupt,omitempty"`
}

// SaveWork passes the work that was imported for the worktree of gitDir to createRefs, unless there is none.
// If createRefs fails or the process is killed, the next call passes the same work again.
func SaveWork(gitDir string, createRefs func(Work) error) error {
	path := getStatePath(gitDir, workFile)
	if !exists(path) {
		return nil
	}
	work, err := store.ReadJSON[Work](path)
	if err != nil {
		return err
	}
	if err := createRefs(work); err != nil {
		return err
	}
	return os.Remove(path)
}

// importWork copies what the program added to the private directory, whose initial content was written, to the repository.
// It can be repeated after a kill.
func (d *Dir) importWork(written manifest) error {
	if err := d.sanitizeObjects(); err != nil {
		return err
	}
	if err := d.importLFSObjects(); err != nil {
		return err
	}
	if err := d.importCommits(written); err != nil {
		return err
	}
	return d.importIndex(written)
}

// sanitizeObjects leaves only regular files in the private directory, and only the shared store as an alternate.
// It removes the caches that git would believe without reading the objects.
func (d *Dir) sanitizeObjects() error {
	root := d.layout.PrivateGitDir()
	if err := removeIrregularFiles(root); err != nil {
		return err
	}
	unsafeNames := []string{"objects/info"}
	if info, err := os.Lstat(d.privatePath("objects")); err == nil && !info.IsDir() {
		unsafeNames = []string{"objects"}
	}
	packFiles, _ := os.ReadDir(d.privatePath("objects/pack"))
	for _, file := range packFiles {
		if extension := filepath.Ext(file.Name()); extension != ".pack" && extension != ".idx" {
			unsafeNames = append(unsafeNames, "objects/pack/"+file.Name())
		}
	}
	if err := removeEntries(root, unsafeNames); err != nil {
		return err
	}
	if err := os.MkdirAll(d.privatePath("objects/info"), 0o700); err != nil {
		return err
	}
	return os.WriteFile(d.privatePath(alternatesFile), []byte(d.formatAlternates()), 0o600)
}

// importCommits copies the program's commits and stash entries to the shared store, and adds them to workFile.
func (d *Dir) importCommits(written manifest) error {
	commits, stashes := d.listNewCommits(written), d.listStashes()
	if len(commits)+len(stashes) == 0 {
		return nil
	}
	work, _ := store.ReadJSON[Work](d.statePath(workFile))
	for _, commit := range slices.Concat(commits, stashes) {
		if slices.Contains(slices.Concat(work.Commits, work.Stashes, work.Corrupt), commit) {
			continue
		}
		err := d.importObjects(d.git, commit+"^{commit}", "--not", "HEAD")
		switch {
		case errors.Is(err, errCorrupt):
			work.Corrupt = append(work.Corrupt, commit)
		case err != nil:
			return err
		case slices.Contains(stashes, commit):
			work.Stashes = append(work.Stashes, commit)
		default:
			work.Commits = append(work.Commits, commit)
		}
	}
	return store.WriteJSON(d.statePath(workFile), work)
}

// importObjects copies the private objects that revisionArgs of git rev-list select to the shared store.
// The objects travel as a pack, so git computes their IDs again. It returns errCorrupt unless all of them arrive.
func (d *Dir) importObjects(g git.Git, revisionArgs ...string) error {
	listArgs := slices.Concat([]string{"rev-list", "--single-worktree", "--objects", "--no-object-names", "--missing=allow-promisor"}, revisionArgs)
	checkArgs := slices.Concat(listArgs[:1], []string{"--quiet"}, listArgs[1:])
	g = g.WithEnv("GIT_NO_REPLACE_OBJECTS=1")
	if g.Run(checkArgs...) == nil {
		return nil
	}
	source := g.WithEnv("GIT_OBJECT_DIRECTORY=" + d.privatePath("objects"))
	objects, err := source.RawOutput(listArgs...)
	if err != nil {
		return classifyReadError(err)
	}
	pack, err := source.WithInput(objects).RawOutput("pack-objects", "--quiet", "--local", "--stdout", "--window=0")
	if err != nil {
		return classifyReadError(err)
	}
	if err := g.WithInput(pack).WithConfig("core.fsync", "committed").Run("unpack-objects", "-q"); err != nil {
		return err
	}
	return classifyReadError(g.Run(checkArgs...))
}

// classifyReadError returns errCorrupt if err is from a git command that ran and rejected its input.
func classifyReadError(err error) error {
	if gitErr, ok := errors.AsType[*git.Error](err); ok && gitErr.Code > 0 {
		return errors.Join(errCorrupt, err)
	}
	return err
}

// listNewCommits returns the IDs in HEAD, the branches and the autostash files that no ref had at the program's start.
func (d *Dir) listNewCommits(written manifest) []string {
	var candidates []string
	addFile := func(path string) {
		content, _ := readUntrustedFile(path)
		candidates = append(candidates, strings.TrimSpace(content))
	}
	addFile(d.privatePath("HEAD"))
	looseBranches := map[string]bool{}
	_ = filepath.WalkDir(d.privatePath(git.HeadsPrefix), func(path string, file fs.DirEntry, err error) error {
		if err == nil && !file.IsDir() {
			looseBranches[strings.TrimPrefix(path, d.layout.PrivateGitDir()+"/")] = true
			addFile(path)
		}
		return nil
	})
	if readEntryStamp(d.privatePath(packedRefsFile)) != written[packedRefsFile].Stamp {
		packedRefs, _ := readUntrustedFile(d.privatePath(packedRefsFile))
		for line := range strings.Lines(packedRefs) {
			if commit, name, _ := strings.Cut(strings.TrimSpace(line), " "); strings.HasPrefix(name, git.HeadsPrefix) && !looseBranches[name] {
				candidates = append(candidates, commit)
			}
		}
	}
	for _, name := range []string{"rebase-merge/autostash", "rebase-apply/autostash", "MERGE_AUTOSTASH"} {
		addFile(d.privatePath(name))
	}

	known := map[string]bool{}
	for _, record := range written {
		known[strings.TrimSpace(record.Source)] = true
	}
	isKnown := func(commit string) bool { return known[commit] || !objectIDPattern().MatchString(commit) }
	if candidates = slices.DeleteFunc(candidates, isKnown); len(candidates) == 0 {
		return nil
	}
	snapshot, _ := os.ReadFile(d.statePath(packedRefsFile))
	for line := range strings.Lines(string(snapshot)) {
		commit, _, _ := strings.Cut(line, " ")
		known[commit] = true
	}
	return slices.DeleteFunc(candidates, isKnown)
}

// listStashes returns the IDs of the private stash entries, newest first.
func (d *Dir) listStashes() []string {
	log, _ := readUntrustedFile(d.privatePath("logs/refs/stash"))
	var stashes []string
	for line := range strings.Lines(log) {
		// Each line has the form "OLD_ID NEW_ID IDENTITY TIME\tMESSAGE".
		if fields := strings.Fields(line); len(fields) > 1 && objectIDPattern().MatchString(fields[1]) {
			stashes = append(stashes, fields[1])
		}
	}
	slices.Reverse(stashes)
	return stashes
}
