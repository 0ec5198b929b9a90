package bootstrap

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nightlane/nightlane/runner/text"
)

// renderYAML formats settings as a config file. If two have the same key, the later one is used.
func renderYAML(settings []Setting) string {
	var unique []Setting
	for _, s := range settings {
		unique = append(slices.DeleteFunc(unique, func(earlier Setting) bool { return earlier.Key == s.Key }), s)
	}
	slices.SortStableFunc(unique, func(a, b Setting) int { return strings.Compare(a.Key, b.Key) })
	var b strings.Builder
	// parents are the keys of the mappings that contain the previous line.
	var parents []string
	for _, s := range unique {
		path := strings.Split(s.Key, ".")
		sharedDepth := 0
		for sharedDepth < len(parents) && sharedDepth < len(path)-1 && parents[sharedDepth] == path[sharedDepth] {
			sharedDepth++
		}
		for depth := sharedDepth; depth < len(path)-1; depth++ {
			fmt.Fprintf(&b, "%s%s:\n", strings.Repeat("  ", depth), path[depth])
		}
		parents = path[:len(path)-1]
		quoted := make([]string, len(s.Values))
		for i, value := range s.Values {
			quoted[i] = text.QuoteJSON(value)
		}
		value := strings.Join(quoted, ", ")
		if s.isList() {
			value = "[" + value + "]"
		}
		fmt.Fprintf(&b, "%s%s: %s    # %s\n", strings.Repeat("  ", len(parents)), path[len(parents)], value, s.Comment)
	}
	return b.String()
}

// renderConfig formats a repository's config: settings, then commented examples of the common keys that are not set.
func renderConfig(settings []Setting) string {
	content := "# Nightlane's settings for this repository. Flags override them.\n\n" + renderYAML(settings) + "\n"
	for _, example := range []string{
		`verify: [make test]                 # must pass before each commit`,
		`setup: [npm ci]                     # prepares each new worktree`,
		`copy: [.env.local]                  # ignored files that a worktree needs`,
		`max_iterations: 25                  # for each lane`,
		`budget: {cost: 25}                  # dollars for all lanes, noon to noon`,
		`protect: [vendor/**]                # paths that no lane may change`,
		`risk: {high: [migrations/**]}       # changes there wait for your confirmation`,
		`land: merge                         # or pr; by default you land the work yourself`,
		`crew: {parallel: 2, windows: ["23:00-07:00"]}`,
	} {
		key, _, _ := strings.Cut(example, ":")
		if !slices.ContainsFunc(settings, func(s Setting) bool { return strings.HasPrefix(s.Key+".", key+".") }) {
			content += "# " + example + "\n"
		}
	}
	return content
}

// renderBacklog formats a backlog with rules and items. The example is in a comment, so that it starts no lane.
func renderBacklog(rules, items []string) string {
	content := "# Rules\n\n<!-- All that is not an item goes into every brief, such as: Keep the public API as it is. -->\n"
	if len(rules) > 0 {
		content += "\n- " + strings.Join(rules, "\n- ") + "\n"
	}
	content += `
# Backlog

<!-- Each top-level checkbox here becomes a lane. For example:

- [ ] Accept ISO weeks in the date parser (id: weeks, max-iterations: 10)
  Dates such as 2027-W01-6 must parse.
- [ ] Document the date formats (after: weeks)
-->
`
	if len(items) > 0 {
		content += "\n- [ ] " + strings.Join(items, "\n- [ ] ") + "\n"
	}
	return content
}
