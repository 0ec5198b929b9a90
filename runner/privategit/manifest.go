package privategit

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// entryKind is the way in which an entry of the private directory is created.
type entryKind int

const (
	kindDirectory entryKind = iota
	// kindText is a file whose content is the entry's value.
	kindText
	// kindCopy is a copy of the file whose path is the entry's value.
	kindCopy
	// kindLink is a symbolic link whose target is the entry's value.
	kindLink
)

// directoryStamp is the stamp of every directory. The changes to a directory are found in its entries.
const directoryStamp = "directory"

// entry describes a file that the private directory must contain.
type entry struct {
	kind  entryKind
	value string
}

// manifest maps the relative paths in the private directory to what was written there.
type manifest map[string]manifestRecord

type manifestRecord struct {
	// Source is the entry's value, or for a copy the stamp of the original.
	Source string
	Stamp  string
}

// readManifest returns the manifest in the file at path. It is empty if the file is missing or incomplete.
func readManifest(path string) manifest {
	content, _ := os.ReadFile(path)
	records := manifest{}
	// Each record is three fields that end in NUL, which is faster to parse than JSON. A newline ends the file.
	fields, isComplete := strings.CutSuffix(string(content), "\x00\n")
	for record := range slices.Chunk(strings.Split(fields, "\x00"), 3) {
		if isComplete && len(record) == 3 {
			records[record[0]] = manifestRecord{Source: record[1], Stamp: record[2]}
		}
	}
	return records
}

func (m manifest) write(path string) error {
	var content []byte
	for name, record := range m {
		content = append(content, name+"\x00"+record.Source+"\x00"+record.Stamp+"\x00"...)
	}
	return os.WriteFile(path, append(content, '\n'), 0o600)
}

func readEntryStamp(path string) string {
	info, err := os.Lstat(path)
	switch {
	case err != nil:
		return ""
	case info.IsDir() && info.Mode()&0o700 == 0o700:
		return directoryStamp
	}
	return formatStamp(info)
}

// compareEntries returns the records of written that still match root, and the paths under root that were added
// or modified. Those paths omit the content of such a directory.
func compareEntries(root string, written manifest) (intact manifest, modified []string) {
	intact = make(manifest, len(written))
	_ = filepath.WalkDir(root, func(path string, file fs.DirEntry, err error) error {
		name, isEntry := strings.CutPrefix(path, root+"/")
		if !isEntry || name == messageFile && file.Type().IsRegular() {
			return nil
		}
		if record, ok := written[name]; ok && err == nil && record.Stamp == readEntryStamp(path) {
			intact[name] = record
			return nil
		}
		delete(intact, name)
		modified = append(modified, name)
		if file.IsDir() {
			return fs.SkipDir
		}
		return nil
	})
	return intact, modified
}

// removeEntries removes the relative paths names under root.
func removeEntries(root string, names []string) error {
	for _, name := range names {
		path := filepath.Join(root, name)
		if os.RemoveAll(path) == nil {
			continue
		}
		if err := errors.Join(removeIrregularFiles(path), os.RemoveAll(path)); err != nil {
			return err
		}
	}
	return nil
}

// writeEntries makes root contain exactly entries. previous describes all that root contains, or is empty if that is unknown.
func writeEntries(root string, entries map[string]entry, previous manifest) (manifest, error) {
	for _, name := range slices.Collect(maps.Keys(entries)) {
		for dir := filepath.Dir(name); dir != "."; dir = filepath.Dir(dir) {
			entries[dir] = entry{kind: kindDirectory}
		}
	}
	current := make(manifest, len(entries))
	for name, expected := range entries {
		record := manifestRecord{Source: expected.value}
		if expected.kind == kindCopy {
			if record.Source = readStamp(expected.value); record.Source == "" {
				continue
			}
		}
		if previous[name].Source == record.Source {
			record.Stamp = previous[name].Stamp
		}
		current[name] = record
	}
	var outdated []string
	if len(previous) == 0 {
		_, outdated = compareEntries(root, nil)
	}
	for name, record := range previous {
		if current[name] != record {
			outdated = append(outdated, name)
		}
	}
	if err := removeEntries(root, outdated); err != nil {
		return nil, err
	}
	// A directory sorts before its entries.
	for _, name := range slices.Sorted(maps.Keys(current)) {
		path := filepath.Join(root, name)
		if current[name].Stamp != "" {
			continue
		}
		if err := entries[name].create(path); err != nil {
			return nil, err
		}
		current[name] = manifestRecord{Source: current[name].Source, Stamp: readEntryStamp(path)}
	}
	return current, nil
}

func (e entry) create(path string) error {
	switch e.kind {
	case kindDirectory:
		return os.Mkdir(path, 0o700)
	case kindCopy:
		return copyFile(e.value, path)
	case kindLink:
		return os.Symlink(e.value, path)
	default:
		// With an old modification time, a write within the same clock tick still changes the stamp.
		past := time.Now().Add(-time.Hour)
		return errors.Join(os.WriteFile(path, []byte(e.value), 0o600), os.Chtimes(path, past, past))
	}
}
