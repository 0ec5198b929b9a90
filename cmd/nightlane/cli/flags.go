package cli

import (
	"cmp"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/nightlane/nightlane/runner"
	"github.com/nightlane/nightlane/runner/config"
)

// The annotations of a flag.
const (
	// excludesAnnotation lists the flags that cannot be combined with the flag.
	excludesAnnotation = "excludes"
	// headingAnnotation is the heading under which the help lists the flag.
	headingAnnotation = "heading"
)

func addJSONFlag(cmd *cobra.Command, value *bool) {
	cmd.Flags().BoolVar(value, "json", false, "print JSON")
}

func addAllRepositoriesFlag(cmd *cobra.Command, value *bool) {
	cmd.Flags().BoolVar(value, "all", false, "include every registered repository")
}

// markExclusive forbids the flag name together with any of others.
// It replaces cobra's MarkFlagsMutuallyExclusive, whose error message is hard to read.
func markExclusive(cmd *cobra.Command, name string, others ...string) {
	_ = cmd.Flags().SetAnnotation(name, excludesAnnotation, others)
}

// checkExclusiveFlags enforces [markExclusive].
func checkExclusiveFlags(cmd *cobra.Command, _ []string) (err error) {
	cmd.Flags().Visit(func(f *pflag.Flag) {
		for _, other := range f.Annotations[excludesAnnotation] {
			if cmd.Flags().Changed(other) {
				err = runner.UsageErrorf("--%s and --%s cannot be combined; remove one", f.Name, other)
			}
		}
	})
	return err
}

// addOverrideFlags adds a flag for each config key in scopes. The flags append to overrides in command-line order.
func addOverrideFlags(cmd *cobra.Command, overrides *[]config.Override, scopes ...config.KeyScope) {
	// config.Keys is ordered by topic. These keys are the first of their topics.
	headings := map[string]string{
		"agent":          "Agent",
		"stop_when":      "Goal",
		"scope":          "Gates",
		"max_iterations": "Limits",
		"base":           "Execution",
	}
	itemPlaceholders := map[string]string{"fallback": "NAME", "scope": "GLOB", "protect": "GLOB", "verify": "CMD"}
	// The config defaults apply to a new lane only. An existing lane keeps its settings.
	showDefaults := slices.Contains(scopes, config.ScopeRun)
	defaults := config.Defaults()
	cmd.Flags().SortFlags = false

	var heading string
	for _, key := range config.Keys() {
		heading = cmp.Or(headings[key.Name], heading)
		if !slices.Contains(scopes, key.Scope) {
			continue
		}
		defaultValue := key.ValueIn(&defaults)
		value := overrideValue{overrides: overrides, key: key.Name, placeholder: defaultValue.Type()}
		usage := key.Help
		if defaultValue.Type() == "LIST" {
			value.isList = true
			value.placeholder = cmp.Or(itemPlaceholders[key.Name], "TEXT")
			usage += "; may be repeated"
		}
		f := cmd.Flags().VarPF(value, key.Flag(), "", usage)
		f.Annotations = map[string][]string{headingAnnotation: {heading}}
		if defaultValue.Type() == "bool" {
			f.NoOptDefVal = "true"
		} else if showDefaults && defaultValue.String() != "none" {
			f.DefValue = defaultValue.String()
		}
	}
}

// overrideValue is the [pflag.Value] of a config key. [config.Config.Apply] validates the values later.
type overrideValue struct {
	overrides   *[]config.Override
	key         string
	placeholder string
	isList      bool
}

func (v overrideValue) String() string { return "" }

func (v overrideValue) Type() string { return v.placeholder }

func (v overrideValue) Set(value string) error {
	overrides := *v.overrides
	index := slices.IndexFunc(overrides, func(override config.Override) bool { return override.Key == v.key })
	if v.isList && index >= 0 {
		overrides[index].Values = append(overrides[index].Values, value)
	} else {
		*v.overrides = append(*v.overrides, config.Override{Key: v.key, Values: []string{value}})
	}
	return nil
}

// listAgentOverrides returns the value of every --agent flag. More than one value requests a race.
func listAgentOverrides(overrides []config.Override) (agents []string) {
	for _, override := range overrides {
		if override.Key == "agent" {
			agents = append(agents, override.Values...)
		}
	}
	return agents
}
