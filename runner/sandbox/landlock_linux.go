package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	landlock "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"
)

// Sets of Landlock access rights.
const (
	readAccess = landlock.AccessFSReadFile
	// fileAccess are the rights that a rule for a file other than a directory can have.
	fileAccess = readAccess | landlock.AccessFSWriteFile | landlock.AccessFSTruncate | landlock.AccessFSResolveUnix
	// writeAccess are the rights of a path in [Policy.Write].
	writeAccess = fileAccess |
		landlock.AccessFSRemoveDir | landlock.AccessFSRemoveFile | landlock.AccessFSRefer |
		landlock.AccessFSMakeDir | landlock.AccessFSMakeReg | landlock.AccessFSMakeSock |
		landlock.AccessFSMakeFifo | landlock.AccessFSMakeSym
	// makeDeviceAccess is denied everywhere.
	makeDeviceAccess = landlock.AccessFSMakeChar | landlock.AccessFSMakeBlock
)

// listNameServiceDirs returns the directories of the sockets through which the C library looks up hosts and users.
func listNameServiceDirs() []string {
	return []string{"/run/systemd/resolve", "/run/systemd/userdb", "/run/nscd", "/var/lib/sss/pipes"}
}

// selectRestrictions returns what a ruleset restricts under abiVersion.
func selectRestrictions(abiVersion int) landlock.RulesetAttr {
	attributes := landlock.RulesetAttr{HandledAccessFS: writeAccess | makeDeviceAccess}
	if abiVersion < truncateABI {
		attributes.HandledAccessFS &^= landlock.AccessFSTruncate
	}
	if abiVersion >= scopeABI {
		attributes.Scoped = landlock.ScopeSignal | landlock.ScopeAbstractUnixSocket
	}
	if abiVersion < resolveUnixABI {
		attributes.HandledAccessFS &^= landlock.AccessFSResolveUnix
	}
	return attributes
}

// createRuleset returns the descriptor of a Landlock ruleset that enforces policy. The caller must close it.
func createRuleset(policy Policy) (int, error) {
	if policy.rulesets != nil {
		return policy.rulesets.openRuleset(policy)
	}
	built, err := buildRuleset(policy)
	if err != nil {
		return 0, err
	}
	return built.fd, nil
}

// ruleset is a Landlock ruleset and the state of the file system from which it was built.
type ruleset struct {
	fd            int
	handledAccess uint64
	policy        Policy
	dependencies  []pathState
}

func buildRuleset(policy Policy) (*ruleset, error) {
	abiVersion := detectLandlockABI()
	if abiVersion < referABI {
		return nil, errors.New("the kernel must be Linux 5.19 or later, with Landlock enabled")
	}
	attributes := selectRestrictions(abiVersion)
	fd, err := landlock.LandlockCreateRuleset(&attributes, 0)
	if err != nil {
		return nil, fmt.Errorf("create Landlock ruleset: %w", err)
	}
	r := &ruleset{fd: fd, handledAccess: attributes.HandledAccessFS, policy: policy}
	err = errors.Join(
		r.allowPaths(policy.Write, writeAccess),
		r.allowReadablePaths(policy),
		r.allowPaths(listNameServiceDirs(), landlock.AccessFSResolveUnix),
		r.allowReadsExcept("/", policy.Hidden),
	)
	if err != nil {
		return nil, errors.Join(err, unix.Close(fd))
	}
	return r, nil
}

// allowPaths grants access to each of paths, and records them as dependencies.
func (r *ruleset) allowPaths(paths []string, access uint64) error {
	if access&r.handledAccess == 0 {
		return nil
	}
	for _, path := range paths {
		r.dependencies = append(r.dependencies, readPathState(path, false))
		if err := addPathRule(r.fd, path, access&r.handledAccess); err != nil {
			return err
		}
	}
	return nil
}

// allowReadablePaths grants read access to policy.Readable, except for the hidden paths inside those.
func (r *ruleset) allowReadablePaths(policy Policy) error {
	for _, path := range policy.Readable {
		r.dependencies = append(r.dependencies, readPathState(path, false))
		if err := r.allowReadsExcept(path, policy.Hidden); err != nil {
			return err
		}
	}
	return nil
}

// allowReadsExcept grants read access to everything under path that is not under one of hidden.
// Landlock has no deny rule, so each ancestor of a hidden path gets one rule for each of its other entries.
func (r *ruleset) allowReadsExcept(path string, hidden []string) error {
	var hiddenBelow []string
	for _, hiddenPath := range hidden {
		if hiddenPath == path {
			return nil
		}
		if containsClean(path, hiddenPath) {
			hiddenBelow = append(hiddenBelow, hiddenPath)
		}
	}
	if len(hiddenBelow) == 0 {
		return addPathRule(r.fd, path, readAccess)
	}
	r.dependencies = append(r.dependencies, readPathState(path, true))
	for _, entry := range listEntries(path, hiddenBelow) {
		if err := r.allowReadsExcept(entry, hiddenBelow); err != nil {
			return err
		}
	}
	return nil
}

// listEntries returns the paths of the entries of dir. It omits symbolic links, because the rule for the target applies.
// If dir cannot be listed, as /home cannot on some systems, it returns the entries that lead to descendants.
func listEntries(dir string, descendants []string) []string {
	entries, err := os.ReadDir(dir)
	var entryPaths []string
	for _, entry := range entries {
		if entry.Type()&fs.ModeSymlink == 0 {
			entryPaths = append(entryPaths, filepath.Join(dir, entry.Name()))
		}
	}
	if err == nil {
		return entryPaths
	}
	for _, path := range descendants {
		for filepath.Dir(path) != dir {
			path = filepath.Dir(path)
		}
		if !slices.Contains(entryPaths, path) {
			entryPaths = append(entryPaths, path)
		}
	}
	return entryPaths
}

// addPathRule grants access to path and to everything under it.
func addPathRule(rulesetFD int, path string, access uint64) error {
	fd, err := unix.Open(path, unix.O_PATH|unix.O_CLOEXEC|unix.O_NOFOLLOW, 0)
	if err != nil {
		return nil // A path that does not exist needs no rule.
	}
	defer unix.Close(fd)
	rule := landlock.PathBeneathAttr{AllowedAccess: access, ParentFd: fd}
	err = landlock.LandlockAddPathBeneathRule(rulesetFD, &rule, 0)
	if errors.Is(err, unix.EINVAL) {
		// path is not a directory. Retrying avoids a stat call, which blocks on an unreachable network mount.
		rule.AllowedAccess &= fileAccess
		err = landlock.LandlockAddPathBeneathRule(rulesetFD, &rule, 0)
	}
	// EBADFD means that path is on an internal file system such as nsfs, which Landlock does not restrict.
	if err != nil && !errors.Is(err, unix.EBADFD) {
		return fmt.Errorf("add Landlock rule for %s: %w", path, err)
	}
	return nil
}
