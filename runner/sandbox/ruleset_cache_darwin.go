package sandbox

// rulesetCache is empty on macOS, where sandbox-exec compiles the profile for each program.
type rulesetCache struct{}

func (*rulesetCache) close() {}
