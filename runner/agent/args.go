package agent

import (
	"slices"
	"strings"
)

// isFlag reports whether arg is one of flags, with or without an attached value.
func isFlag(arg string, flags ...string) bool {
	name, _, _ := strings.Cut(arg, "=")
	if len(arg) > 2 && arg[0] == '-' && arg[1] != '-' {
		name = arg[:2]
	}
	return slices.Contains(flags, name)
}

// hasFlag reports whether args contains one of flags.
func hasFlag(args []string, flags ...string) bool {
	return slices.ContainsFunc(args, func(arg string) bool { return isFlag(arg, flags...) })
}

// buildUserArgs returns c.Args with c.Model in place of any model that they name, because
// a CLI may reject a repeated model flag. modelFlags lists the spellings of that flag.
func (c Call) buildUserArgs(modelFlags ...string) []string {
	if c.Model == "" {
		return c.Args
	}
	args := []string{modelFlags[0], c.Model}
	for i := 0; i < len(c.Args); i++ {
		if slices.Contains(modelFlags, c.Args[i]) {
			i++ // Skip the flag's value too.
		} else if !isFlag(c.Args[i], modelFlags...) {
			args = append(args, c.Args[i])
		}
	}
	return args
}

// removeFlags returns args without flags and without the values that follow those flags.
func removeFlags(args []string, flags ...string) (remaining []string) {
	skipping := false
	for _, arg := range args {
		if strings.HasPrefix(arg, "-") {
			skipping = isFlag(arg, flags...)
		}
		if !skipping {
			remaining = append(remaining, arg)
		}
	}
	return remaining
}

// buildResumeArgs returns the arguments that resume session, or nil if session is empty.
func buildResumeArgs(flag, session string) []string {
	if session == "" {
		return nil
	}
	return []string{flag, session}
}
