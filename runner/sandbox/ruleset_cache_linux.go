package sandbox

import (
	"slices"
	"sync"

	"golang.org/x/sys/unix"
)

// maxCachedRulesets covers the policies of one lane: its agent, its reviewer, its commands and its git.
const maxCachedRulesets = 4

// rulesetCache reuses a Landlock ruleset while the paths from which it was built are unchanged.
// It is safe for concurrent use.
type rulesetCache struct {
	mu sync.Mutex
	// rulesets is ordered from the least to the most recently built.
	rulesets []*ruleset
}

// openRuleset returns a new descriptor of a ruleset that enforces policy. The caller must close it.
func (c *rulesetCache) openRuleset(policy Policy) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	index := slices.IndexFunc(c.rulesets, func(r *ruleset) bool { return r.hasPathsOf(policy) })
	if index < 0 || !c.rulesets[index].isCurrent() {
		built, err := buildRuleset(policy)
		if err != nil {
			return 0, err
		}
		if index >= 0 {
			c.evictRuleset(index)
		} else if len(c.rulesets) == maxCachedRulesets {
			c.evictRuleset(0)
		}
		index = len(c.rulesets)
		c.rulesets = append(c.rulesets, built)
	}
	return unix.FcntlInt(uintptr(c.rulesets[index].fd), unix.F_DUPFD_CLOEXEC, 0)
}

func (c *rulesetCache) evictRuleset(index int) {
	_ = unix.Close(c.rulesets[index].fd)
	c.rulesets = slices.Delete(c.rulesets, index, index+1)
}

func (c *rulesetCache) close() {
	if c == nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for len(c.rulesets) > 0 {
		c.evictRuleset(0)
	}
}

func (r *ruleset) hasPathsOf(policy Policy) bool {
	return slices.Equal(r.policy.Write, policy.Write) && slices.Equal(r.policy.Hidden, policy.Hidden) &&
		slices.Equal(r.policy.Readable, policy.Readable)
}

// isCurrent reports whether building r again would produce the same rules.
func (r *ruleset) isCurrent() bool {
	return !slices.ContainsFunc(r.dependencies, func(recorded pathState) bool {
		return recorded.isAmbiguous || readPathState(recorded.path, recorded.isListed) != recorded
	})
}

// pathState identifies the file at a path. A rule applies to an inode, so it is lost if the file is replaced.
type pathState struct {
	path string
	// device and inode are zero if path does not exist.
	device, inode uint64
	// isListed is set for a directory whose entries have rules. Only such a directory has the remaining fields.
	isListed  bool
	changedAt unix.Timespec
	// isAmbiguous is set if the directory changed in the current clock tick, so that a further change may keep changedAt.
	isAmbiguous bool
}

func readPathState(path string, isListed bool) pathState {
	state := pathState{path: path, isListed: isListed}
	var now unix.Timespec
	if isListed {
		_ = unix.ClockGettime(unix.CLOCK_REALTIME_COARSE, &now)
	}
	var stat unix.Stat_t
	if err := unix.Lstat(path, &stat); err != nil {
		return state
	}
	state.device, state.inode = stat.Dev, stat.Ino
	if isListed {
		state.changedAt = stat.Ctim
		state.isAmbiguous = stat.Ctim.Nano() >= now.Nano()
	}
	return state
}
