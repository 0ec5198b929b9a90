package sandbox

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/paths"
	"github.com/nightlane/nightlane/runner/store"
	"github.com/nightlane/nightlane/runner/text"
)

// The limits of a [SettingsBackup].
const (
	maxBackupFileBytes = 1 << 20
	// maxBackupFileCount applies to each directory in [AgentRequirements.Settings].
	maxBackupFileCount = 500
)

// SettingsBackup records the state of the agents' settings that a program could change. A nil *SettingsBackup is empty.
type SettingsBackup struct {
	roots []string
	files map[string]fileVersion
}

// fileVersion identifies the content of a file without reading it.
type fileVersion struct{ size, modifiedAt int64 }

// SettingsChange is a settings file that changed after [Sandbox.BackUpSettings].
type SettingsChange struct {
	Path string
	// IsNew is set if the file did not exist before.
	IsNew bool
	// BackupPath has the previous content. It is empty if the file is new or could not be copied.
	BackupPath string
}

// String returns a notice for the user.
func (c SettingsChange) String() string {
	path := text.SingleLine(c.Path, 300)
	switch {
	case c.IsNew:
		return path + " was created during an agent call, and your own sessions load it; delete it unless you created it"
	case c.BackupPath == "":
		return path + " changed during an agent call, and your own sessions load it; review it, because there is no backup"
	}
	return fmt.Sprintf("%s changed during an agent call, and your own sessions load it; unless you changed it, restore it from %s",
		path, text.SingleLine(c.BackupPath, 300))
}

func getSettingsBackupDir() string { return config.StateDir("settings-backups") }

// BackUpSettings copies the agents' settings that the sandbox cannot make read-only. Without namespaces on Linux
// that is all of them. With namespaces it is those that are missing or are symbolic links, which a mount cannot cover.
// Each version of a file is copied only once.
func (s *Sandbox) BackUpSettings() *SettingsBackup {
	if s == nil || runtime.GOOS == "darwin" {
		return nil
	}
	backup := &SettingsBackup{}
	for _, agent := range s.agents {
		for _, path := range agent.Settings {
			if info, err := os.Lstat(path); s.isolation == nil || err != nil || info.Mode()&fs.ModeSymlink != 0 {
				backup.roots = append(backup.roots, path)
			}
		}
	}
	backup.files = readFileVersions(backup.roots)
	for path, version := range backup.files {
		version.copyFile(path)
	}
	return backup
}

// ListChanges returns the files that have been created, modified or deleted since the backup, sorted by path.
func (b *SettingsBackup) ListChanges() []SettingsChange {
	if b == nil {
		return nil
	}
	current := readFileVersions(b.roots)
	all := maps.Clone(current)
	maps.Copy(all, b.files)
	var changes []SettingsChange
	for _, path := range slices.Sorted(maps.Keys(all)) {
		previous, existed := b.files[path]
		if !existed {
			changes = append(changes, SettingsChange{Path: path, IsNew: true})
			continue
		}
		if current[path] == previous {
			continue
		}
		change := SettingsChange{Path: path, BackupPath: previous.getBackupPath(path)}
		previousContent, err := os.ReadFile(change.BackupPath)
		if err != nil {
			change.BackupPath = ""
		} else if _, exists := current[path]; exists && hasContent(path, previousContent) {
			continue
		}
		changes = append(changes, change)
	}
	return changes
}

func hasContent(path string, expected []byte) bool {
	actual, err := os.ReadFile(path)
	return err == nil && slices.Equal(actual, expected)
}

// readFileVersions returns the version of each regular file that is in roots or under one of them.
func readFileVersions(roots []string) map[string]fileVersion {
	versions := map[string]fileVersion{}
	for _, root := range roots {
		if _, err := os.Stat(root); err != nil {
			continue
		}
		target, fileCount := paths.Resolve(root), 0
		_ = filepath.WalkDir(target, func(path string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
				return nil //nolint:nilerr // an unreadable entry has no version
			case fileCount >= maxBackupFileCount:
				return fs.SkipAll
			case entry.IsDir() && path != target && (entry.Name()[0] == '.' || entry.Name() == "node_modules"):
				// The CLIs maintain such directories themselves, as Codex does skills/.system.
				return fs.SkipDir
			}
			if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
				versions[root+path[len(target):]] = fileVersion{size: info.Size(), modifiedAt: info.ModTime().UnixNano()}
				fileCount++
			}
			return nil
		})
	}
	return versions
}

// getBackupPath returns the path of the copy of version v of the file at path.
func (v fileVersion) getBackupPath(path string) string {
	hash := sha256.Sum256(fmt.Appendf(nil, "%s %d %d", path, v.size, v.modifiedAt))
	return filepath.Join(getSettingsBackupDir(), fmt.Sprintf("%x-%s", hash[:6], filepath.Base(path)))
}

// copyFile copies the file at path unless version v has a backup. After a failure, [SettingsChange.BackupPath] is empty.
func (v fileVersion) copyFile(path string) {
	backupPath := v.getBackupPath(path)
	if _, err := os.Lstat(backupPath); err == nil || v.size > maxBackupFileBytes {
		return
	}
	if content, err := os.ReadFile(path); err == nil {
		createDirs([]string{filepath.Dir(backupPath)})
		_ = store.WriteFileAtomic(backupPath, content)
	}
}
