package namespace

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

const (
	procPath = "/proc"
	// stagingPath is the mount point of a tmpfs that contains the masks and the private directories in memory.
	// The real /proc covers it afterwards.
	stagingPath = procPath
)

// mountProc mounts the /proc of the new PID namespace. It also uses the system calls that [applyMounts] needs,
// so that a machine that filters them is detected before the first program starts.
func mountProc() error {
	if err := unix.Mount("proc", procPath, "proc", unix.MS_NOSUID|unix.MS_NODEV|unix.MS_NOEXEC, ""); err != nil {
		return err
	}
	tree, err := cloneTree(procPath, true)
	if err != nil {
		return err
	}
	defer unix.Close(tree)
	return attachTree(tree, procPath)
}

// applyMounts makes every mount of this thread's namespace read-only, and then attaches sources.
func applyMounts(sources []source) error {
	procTree, err := cloneTree(procPath, true)
	if err != nil {
		return fmt.Errorf("clone %s: %w", procPath, err)
	}
	defer unix.Close(procTree)
	if err := unix.Mount("tmpfs", stagingPath, "tmpfs", unix.MS_NOSUID|unix.MS_NODEV, "mode=700"); err != nil {
		return fmt.Errorf("mount tmpfs: %w", err)
	}
	// Clone every tree first, while the original paths are visible and writable.
	var trees []int
	defer func() { closeAll(trees) }()
	for i, source := range sources {
		tree, err := prepareTree(source, stagingPath+"/"+strconv.Itoa(i), sources[i+1:])
		if err != nil {
			return fmt.Errorf("prepare %s mount of %s: %w", source.Kind, source.Path, err)
		}
		trees = append(trees, tree)
	}
	if err := setReadOnly(unix.AT_FDCWD, "/"); err != nil {
		return fmt.Errorf("make / read-only: %w", err)
	}
	for i, source := range sources {
		var err error
		if parent, ok := findParent(sources[:i], source.Path); ok && parent.Kind == Private {
			err = createMountPoint(parent.Path, source)
		}
		if err == nil {
			err = attachTree(trees[i], source.Path)
		}
		if err != nil {
			return fmt.Errorf("attach %s mount at %s: %w", source.Kind, source.Path, err)
		}
	}
	return attachTree(procTree, procPath)
}

// prepareTree returns the detached mount for s. It may create stagedPath. later are the sources that follow s.
func prepareTree(s source, stagedPath string, later []source) (int, error) {
	switch {
	case s.Kind == Masked:
		if err := createMask(stagedPath, s.Path, s.isDir, later); err != nil {
			return 0, err
		}
		return cloneTree(stagedPath, true)
	case s.Kind == Private && s.Source == "":
		if err := unix.Mkdir(stagedPath, 0o700); err != nil {
			return 0, err
		}
		return cloneTree(stagedPath, false)
	}
	return cloneTree(cmp.Or(s.Source, s.Path), s.Kind == ReadOnly)
}

// createMask creates stagedPath as an empty replacement for path with mode 000. A directory with one of later under
// it must stay searchable. It gets a mask for each entry instead, so that opening one fails with EACCES, not ENOENT.
func createMask(stagedPath, path string, isDir bool, later []source) error {
	if !isDir {
		return unix.Mknod(stagedPath, unix.S_IFREG, 0)
	}
	// entries maps the name of each entry to whether it is a directory.
	entries := map[string]bool{}
	for _, s := range later {
		if s.Path == path {
			// path is a mount point, which covers anything under it.
			return unix.Mkdir(stagedPath, 0)
		}
		if relativePath, ok := strings.CutPrefix(s.Path, path+"/"); ok {
			name, _, isAncestor := strings.Cut(relativePath, "/")
			entries[name] = isAncestor || s.isDir
		}
	}
	if len(entries) == 0 {
		return unix.Mkdir(stagedPath, 0)
	}
	// A directory that cannot be listed gets only the mount points.
	listing, _ := os.ReadDir(path)
	for _, entry := range listing {
		if _, ok := entries[entry.Name()]; !ok {
			entries[entry.Name()] = entry.IsDir()
		}
	}
	if err := unix.Mkdir(stagedPath, 0o700); err != nil {
		return err
	}
	for name, isEntryDir := range entries {
		if err := createMask(stagedPath+"/"+name, path+"/"+name, isEntryDir, later); err != nil {
			return err
		}
	}
	return nil
}

// findParent returns the last of sources that contains path.
func findParent(sources []source, path string) (source, bool) {
	for _, s := range slices.Backward(sources) {
		if strings.HasPrefix(path, s.Path+"/") {
			return s, true
		}
	}
	return source{}, false
}

// createMountPoint creates s.Path and its ancestors under the private directory privatePath.
// It removes any symbolic link or file of the wrong type that an earlier program left at those paths.
func createMountPoint(privatePath string, s source) error {
	path := privatePath
	for name := range strings.SplitSeq(s.Path[len(privatePath)+1:], "/") {
		path += "/" + name
		needsDir := s.isDir || path != s.Path
		if info, err := os.Lstat(path); err == nil && info.IsDir() && needsDir {
			continue
		} else if err == nil && info.Mode().IsRegular() && !needsDir {
			continue
		}
		err := os.RemoveAll(path)
		if needsDir {
			err = errors.Join(err, unix.Mkdir(path, 0o700))
		} else {
			err = errors.Join(err, unix.Mknod(path, unix.S_IFREG, 0))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// cloneTree returns a detached bind mount of path and of the mounts under it.
func cloneTree(path string, readOnly bool) (int, error) {
	fd, err := openPath(path)
	if err != nil {
		return 0, err
	}
	defer unix.Close(fd)
	tree, err := unix.OpenTree(fd, "", unix.OPEN_TREE_CLONE|unix.OPEN_TREE_CLOEXEC|unix.AT_RECURSIVE|unix.AT_EMPTY_PATH)
	if err != nil || !readOnly {
		return tree, err
	}
	if err := setReadOnly(tree, ""); err != nil {
		return 0, errors.Join(err, unix.Close(tree))
	}
	return tree, nil
}

func setReadOnly(dirFD int, path string) error {
	return unix.MountSetattr(dirFD, path, unix.AT_RECURSIVE|unix.AT_EMPTY_PATH, &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY})
}

func attachTree(tree int, path string) error {
	fd, err := openPath(path)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	return unix.MoveMount(tree, "", fd, "", unix.MOVE_MOUNT_F_EMPTY_PATH|unix.MOVE_MOUNT_T_EMPTY_PATH)
}
