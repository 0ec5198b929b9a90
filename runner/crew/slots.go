package crew

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// slotPool enforces crew.parallel, and prevents lanes with overlapping scopes from running concurrently.
type slotPool struct {
	// capacity is 0 if there is no limit.
	capacity int
	// scopes has the scope of each occupied slot.
	scopes [][]string
}

// hasSlotFor reports whether a lane with scope can run next to those in the occupied slots.
func (p *slotPool) hasSlotFor(scope []string) bool {
	if p.capacity > 0 && len(p.scopes) >= p.capacity {
		return false
	}
	return !slices.ContainsFunc(p.scopes, func(occupied []string) bool { return scopesOverlap(occupied, scope) })
}

func (p *slotPool) occupy(scope []string) { p.scopes = append(p.scopes, scope) }

// scopesOverlap reports whether a glob in a and a glob in b may match the same path. An empty scope overlaps nothing.
func scopesOverlap(a, b []string) bool {
	for _, globA := range a {
		for _, globB := range b {
			prefixA, prefixB := getLiteralPrefix(globA), getLiteralPrefix(globB)
			if strings.HasPrefix(prefixA, prefixB) || strings.HasPrefix(prefixB, prefixA) {
				return true
			}
		}
	}
	return false
}

// getLiteralPrefix returns the path segments of glob before its first wildcard, each followed by a slash.
func getLiteralPrefix(glob string) string {
	if strings.ContainsAny(glob, "*?[{") {
		glob, _ = doublestar.SplitPattern(glob)
	}
	return strings.TrimPrefix(strings.TrimSuffix(glob, "/")+"/", "./")
}
