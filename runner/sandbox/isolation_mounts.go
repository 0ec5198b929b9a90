package sandbox

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nightlane/nightlane/runner/sandbox/namespace"
)

// pathRule is the reason why a path may need a mount. Of several rules for one path, the highest applies.
// The zero value is a path that no rule covers, which is readable and not writable.
type pathRule int

const (
	// ruleShared is a path in a private directory that programs need to read.
	ruleShared pathRule = iota + 1
	rulePrivate
	ruleHidden
	ruleReadable
	ruleWrite
	ruleReadOnly
	// ruleReadableOnly is a path that is in ReadOnly, and also in Readable or Write.
	ruleReadableOnly
)

// mountPlan contains the inputs of [mountPlan.listMounts].
type mountPlan struct {
	policy *Policy
	// privateDirs maps each directory that is replaced to its replacement, or to "" for a directory in memory.
	privateDirs map[string]string
	// sharedPaths are the entries of privateDirs that stay readable.
	sharedPaths []string
	sockets     []string
}

// collectRules returns the rule of each path.
func (p mountPlan) collectRules() map[string]pathRule {
	rules := map[string]pathRule{}
	addRules := func(rule pathRule, paths []string) {
		for _, path := range paths {
			rules[path] = max(rules[path], rule)
		}
	}
	addRules(ruleShared, p.sharedPaths)
	addRules(rulePrivate, slices.Collect(maps.Keys(p.privateDirs)))
	addRules(ruleHidden, p.sockets)
	addRules(ruleHidden, p.policy.Hidden)
	addRules(ruleReadable, p.policy.Readable)
	// A read-only mount does not restrict device files, and /dev/shm is writable in its private form.
	addRules(ruleWrite, slices.DeleteFunc(slices.Clone(p.policy.Write), func(path string) bool {
		return path == "/dev" || path == sharedMemoryDir || strings.HasPrefix(path, "/dev/") && !strings.HasPrefix(path, sharedMemoryDir+"/")
	}))
	for _, path := range p.policy.ReadOnly {
		// ReadOnly removes write access, and must not add read access.
		switch rules[path] {
		case ruleHidden:
		case ruleReadable, ruleWrite, ruleReadableOnly:
			rules[path] = ruleReadableOnly
		default:
			rules[path] = ruleReadOnly
		}
	}
	return rules
}

// listMounts returns the mounts that enforce the plan, each directory before the paths under it.
// The rule of the deepest path applies. A rule that changes nothing gets no mount.
func (p mountPlan) listMounts() []namespace.Mount {
	rules := p.collectRules()
	kinds := map[string]namespace.MountKind{}
	for _, path := range slices.Sorted(maps.Keys(rules)) {
		if !filepath.IsAbs(path) || path == "/" {
			continue
		}
		parent := filepath.Dir(path)
		for parent != "/" && kinds[parent] == "" {
			parent = filepath.Dir(parent)
		}
		kind := selectMountKind(rules[path], kinds[parent])
		if kind == "" {
			continue
		}
		kinds[path] = kind
		// A mount point cannot be renamed. Without these mounts, renaming an ancestor would move path out of its rule.
		for dir := filepath.Dir(path); kinds[parent] == namespace.Writable && dir != parent; dir = filepath.Dir(dir) {
			kinds[dir] = namespace.Writable
		}
	}
	mounts := make([]namespace.Mount, 0, len(kinds))
	for _, path := range slices.Sorted(maps.Keys(kinds)) {
		mount := namespace.Mount{Kind: kinds[path], Path: path}
		if mount.Kind == namespace.Private {
			mount.Source = p.privateDirs[path]
		}
		mounts = append(mounts, mount)
	}
	return mounts
}

// selectMountKind returns the mount that applies rule inside a mount of parentKind, or "" if none is needed.
// parentKind is "" for the read-only root.
func selectMountKind(rule pathRule, parentKind namespace.MountKind) namespace.MountKind {
	isPrivate := parentKind == namespace.Private
	isMasked := parentKind == namespace.Masked
	isWritable := parentKind == namespace.Writable
	switch {
	case rule == rulePrivate:
		return namespace.Private
	case rule == ruleWrite && !isWritable:
		return namespace.Writable
	case rule == ruleHidden && !isMasked && !isPrivate:
		return namespace.Masked
	case rule == ruleReadable && (isMasked || isPrivate),
		rule == ruleReadOnly && (isWritable || isPrivate),
		rule == ruleReadableOnly && (isMasked || isWritable || isPrivate),
		rule == ruleShared && isPrivate:
		return namespace.ReadOnly
	}
	return ""
}
