package namespace

import (
	"cmp"
	"fmt"
	"slices"

	"golang.org/x/sys/unix"
)

// maxCachedViews covers the policies of one iteration: the agent's, the commands', git's and the reviewer's.
const maxCachedViews = 6

// source is a [Mount] whose path exists, and the identity of the file that it shows or masks.
type source struct {
	Mount
	device, inode uint64
	isDir         bool
}

// view is a mount namespace. A cached view keeps its inodes in use, so a new file cannot reuse their numbers.
type view struct {
	sources     []source
	namespaceFD int
	// mountIDs identifies the mount at the path of each source.
	mountIDs []uint64
}

// viewCache contains the views that were used last, oldest first. Creating and destroying one takes milliseconds.
type viewCache []view

// enterView moves this thread to a mount namespace that has mounts, and adds the rules for its new directories to a ruleset.
func (c *viewCache) enterView(mounts []Mount, rulesetFD int) error {
	if err := unix.Unshare(unix.CLONE_FS); err != nil {
		return fmt.Errorf("unshare file system attributes: %w", err)
	}
	sources, err := listSources(mounts)
	if err != nil {
		return err
	}
	entered, ok, err := c.takeView(sources)
	if err == nil && !ok {
		entered, err = createView(sources)
	}
	if err != nil {
		return err
	}
	*c = append(*c, entered)
	if len(*c) > maxCachedViews {
		(*c)[0].close()
		*c = slices.Delete(*c, 0, 1)
	}
	for _, source := range sources {
		if source.Kind != Private {
			continue
		}
		if err := grantAccess(rulesetFD, source.Path, privateDirAccess); err != nil {
			return fmt.Errorf("allow writes to %s: %w", source.Path, err)
		}
	}
	return grantAccess(rulesetFD, procPath, readAccess)
}

// takeView removes the view of sources from the cache. If the view is intact, takeView enters it and returns true.
func (c *viewCache) takeView(sources []source) (cached view, ok bool, err error) {
	index := slices.IndexFunc(*c, func(v view) bool { return slices.Equal(v.sources, sources) })
	if index < 0 {
		return view{}, false, nil
	}
	cached = (*c)[index]
	*c = slices.Delete(*c, index, index+1)
	// The kernel detaches a mount if a process in another namespace removes or replaces its mount point.
	if unix.Setns(cached.namespaceFD, unix.CLONE_NEWNS) == nil && slices.Equal(cached.mountIDs, listMountIDs(sources)) {
		return cached, true, nil
	}
	defer cached.close()
	return view{}, false, enterInitialNamespace()
}

// enterInitialNamespace moves this thread to the mount namespace of the main thread, in which no path is restricted.
func enterInitialNamespace() error {
	fd, err := unix.PidfdOpen(unix.Getpid(), 0)
	if err == nil {
		defer unix.Close(fd)
		err = unix.Setns(fd, unix.CLONE_NEWNS)
	}
	if err != nil {
		return fmt.Errorf("enter initial mount namespace: %w", err)
	}
	return nil
}

// close releases the namespace in the background, because unmounting blocks.
func (v view) close() { go unix.Close(v.namespaceFD) }

// createView moves this thread from the initial mount namespace to a new one, and mounts sources.
func createView(sources []source) (view, error) {
	if err := unix.Unshare(unix.CLONE_NEWNS); err != nil {
		return view{}, fmt.Errorf("create mount namespace: %w", err)
	}
	if err := applyMounts(sources); err != nil {
		return view{}, err
	}
	fd, err := unix.Open("/proc/thread-self/ns/mnt", unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return view{}, fmt.Errorf("open mount namespace: %w", err)
	}
	return view{sources: sources, namespaceFD: fd, mountIDs: listMountIDs(sources)}, nil
}

// listSources returns the mounts that apply. Only [ReadOnly] applies to a symbolic link.
func listSources(mounts []Mount) ([]source, error) {
	sources := make([]source, 0, len(mounts))
	for _, mount := range mounts {
		stat, err := statPath(mount.Path)
		if err == nil && mount.Source != "" {
			stat, err = statPath(mount.Source)
		}
		if slices.Contains([]error{unix.ENOENT, unix.ENOTDIR, unix.ELOOP, unix.EACCES}, err) {
			continue
		}
		if err != nil {
			return nil, fmt.Errorf("open %s: %w", cmp.Or(mount.Source, mount.Path), err)
		}
		fileType := stat.Mode & unix.S_IFMT
		if fileType != unix.S_IFLNK || mount.Kind == ReadOnly {
			sources = append(sources, source{Mount: mount, device: stat.Dev, inode: stat.Ino, isDir: fileType == unix.S_IFDIR})
		}
	}
	return sources, nil
}

// listMountIDs returns the ID of the mount at the path of each source, or 0 if there is no such path.
func listMountIDs(sources []source) []uint64 {
	ids := make([]uint64, len(sources))
	for i, source := range sources {
		var stat unix.Statx_t
		if unix.Statx(unix.AT_FDCWD, source.Path, unix.AT_SYMLINK_NOFOLLOW, unix.STATX_MNT_ID, &stat) == nil {
			ids[i] = stat.Mnt_id
		}
	}
	return ids
}

// openPath returns an O_PATH descriptor without following any symbolic link. If path is a link, it opens the link.
func openPath(path string) (int, error) {
	return unix.Openat2(unix.AT_FDCWD, path, &unix.OpenHow{
		Flags:   unix.O_PATH | unix.O_NOFOLLOW | unix.O_CLOEXEC,
		Resolve: unix.RESOLVE_NO_SYMLINKS,
	})
}

func statPath(path string) (stat unix.Stat_t, err error) {
	fd, err := openPath(path)
	if err != nil {
		return stat, err
	}
	defer unix.Close(fd)
	err = unix.Fstat(fd, &stat)
	return stat, err
}
