// Package store defines the on-disk layout of a repository's records, and provides the locks,
// mailboxes and atomic writes that processes use to share them. The records are in the
// git directory, which neither a rollback nor git clean modifies, and only the user can read them.
package store

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// draftPrefix starts the name of a lane directory that is still being created.
const draftPrefix = ".draft-"

// Store is the root directory of one repository's records.
type Store string

// New returns the store of the repository whose common git directory is commonDir.
func New(commonDir string) Store { return Store(filepath.Join(commonDir, "nightlane")) }

// Path returns the path of the repository-wide file name.
func (s Store) Path(name string) string { return filepath.Join(string(s), name) }

// LockDir creates and returns a directory that serves as the repository-wide mutex called name.
// Unlike [Store.Lock], its [Dir.TryLock] does not block, so the caller can cancel the wait.
func (s Store) LockDir(name string) Dir {
	path := filepath.Join(string(s), "turns", name)
	_ = os.MkdirAll(path, 0o700) // TryLock reports a missing directory.
	return Dir(path)
}

// CrewDir returns the directory of the crew's lock, state and log.
func (s Store) CrewDir() Dir { return Dir(s.Path("crew")) }

// LanesDir returns the parent of all lane directories.
func (s Store) LanesDir() string { return s.Path("lanes") }

// LaneDir returns the directory of the lane with this id.
func (s Store) LaneDir(id string) LaneDir { return LaneDir(filepath.Join(s.LanesDir(), id)) }

// ListLaneIDs returns the IDs of all lanes, oldest first.
func (s Store) ListLaneIDs() ([]string, error) {
	entries, err := os.ReadDir(s.LanesDir())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var ids []string
	for _, entry := range entries {
		if entry.IsDir() && ParseLaneNumber(entry.Name()) > 0 {
			ids = append(ids, entry.Name())
		}
	}
	slices.SortFunc(ids, func(a, b string) int { return cmp.Compare(ParseLaneNumber(a), ParseLaneNumber(b)) })
	return ids, nil
}

// ParseLaneNumber returns the number that id starts with, or 0 if id is not a lane ID.
func ParseLaneNumber(id string) int {
	digits, _, _ := strings.Cut(id, "-")
	number, _ := strconv.Atoi(digits)
	return number
}

// CreateDraftDir creates a lane directory that [Store.ListLaneIDs] ignores.
// The caller renames it to [Store.LaneDir] after it has written the lane's initial files.
func (s Store) CreateDraftDir() (LaneDir, error) {
	if err := os.MkdirAll(s.LanesDir(), 0o700); err != nil {
		return "", err
	}
	path, err := os.MkdirTemp(s.LanesDir(), draftPrefix)
	return LaneDir(path), err
}

// ListDraftDirs returns the directories from [Store.CreateDraftDir] that have not been renamed.
func (s Store) ListDraftDirs() []string {
	entries, _ := os.ReadDir(s.LanesDir())
	var dirs []string
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), draftPrefix) {
			dirs = append(dirs, filepath.Join(s.LanesDir(), entry.Name()))
		}
	}
	return dirs
}
