package text

import (
	"regexp"
	"sync"
)

// LazyRegexp returns a function that compiles expr on its first call.
// Package-level patterns then add nothing to the startup time of commands and hooks that do not use them.
func LazyRegexp(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}
