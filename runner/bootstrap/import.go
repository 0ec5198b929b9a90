package bootstrap

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"go.yaml.in/yaml/v4"

	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/text"
)

// ImportedConfig is another tool's config, converted to Nightlane's settings.
type ImportedConfig struct {
	Path     string
	Settings []Setting
	// SkippedKeys are the source keys that have no equivalent, or whose values are invalid in Nightlane.
	SkippedKeys []string

	source        gjson.Result
	convertedKeys []string
}

// importFile reads the YAML file at path, and calls translate to convert it. It returns nil if the file does not exist.
func importFile(path string, translate func(*ImportedConfig)) (*ImportedConfig, error) {
	source, err := text.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil //nolint:nilnil // a missing file is not an error
	} else if err != nil {
		return nil, err
	}
	var document any
	if err := yaml.Unmarshal([]byte(source), &document); err != nil {
		return nil, fmt.Errorf("%s is not valid YAML: %w", path, err)
	}
	encoded, err := json.Marshal(document)
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", path, err)
	}
	c := &ImportedConfig{Path: path, source: gjson.ParseBytes(encoded)}
	translate(c)
	c.collectSkippedKeys("", c.source)
	return c, nil
}

// collectSkippedKeys adds to c.SkippedKeys each leaf under the key path that was not converted.
func (c *ImportedConfig) collectSkippedKeys(path string, value gjson.Result) {
	switch {
	case slices.Contains(c.convertedKeys, path):
	case value.IsObject():
		value.ForEach(func(key, inner gjson.Result) bool {
			c.collectSkippedKeys(strings.TrimPrefix(path+"."+key.Str, "."), inner)
			return true
		})
	case path != "":
		c.SkippedKeys = append(c.SkippedKeys, text.SingleLine(path, 100))
	}
}

// importKey sets targetKey from sourceKey, if that exists and is valid. convert is applied to each value.
func (c *ImportedConfig) importKey(sourceKey, targetKey string, convert func(gjson.Result) string) {
	found := c.source.Get(sourceKey)
	if !found.Exists() {
		return
	}
	s := newSetting(targetKey, "carried over from "+text.SingleLine(sourceKey, 100))
	for _, value := range found.Array() {
		s.Values = append(s.Values, convert(value))
	}
	if len(s.Values) > 0 {
		cfg := config.Defaults()
		// Apply does not accept keys that contain a user-chosen name.
		hasCustomName := strings.HasPrefix(targetKey, "agents.") || strings.HasPrefix(targetKey, "roles.")
		if !hasCustomName && cfg.Apply([]config.Override{s.Override}) != nil {
			return
		}
		c.Settings = append(c.Settings, s)
	}
	c.convertedKeys = append(c.convertedKeys, sourceKey)
}

func formatString(value gjson.Result) string { return value.String() }

func formatMilliseconds(value gjson.Result) string {
	return config.Duration(time.Duration(value.Int()) * time.Millisecond).String()
}

func extractCommand(step gjson.Result) string { return step.Get("run").Str }

// importGnhf reads gnhf's config from the home directory. agents are the names of the built-in agents.
func importGnhf(home string, agents []string) (*ImportedConfig, error) {
	dir := filepath.Join(home, ".gnhf")
	return importFile(filepath.Join(dir, "config.yml"), func(c *ImportedConfig) {
		if name := c.source.Get("agent").Str; slices.Contains(agents, name) || strings.HasPrefix(name, "acp:") && slices.Contains(agents, name[4:]) {
			c.importKey("agent", "agent", formatString)
		}
		c.importKey("maxConsecutiveFailures", "max_failures", formatString)
		c.importKey("preventSleep", "prevent_sleep", formatString)
		c.importKey("commitMessage.preset", "commit_message", formatString)
		for _, name := range agents {
			c.importKey("agentPathOverride."+name, "agents."+name+".command", func(path gjson.Result) string {
				if strings.Contains(path.Str, "/") && !strings.HasPrefix(path.Str, "~") && !filepath.IsAbs(path.Str) {
					return filepath.Join(dir, path.Str)
				}
				return path.Str
			})
			// gnhf runs these two agents as servers, so their flags do not apply to a single call.
			if name != "opencode" && name != "rovodev" {
				c.importKey("agentArgsOverride."+name, "agents."+name+".args", formatString)
			}
		}
	})
}

// nightcrewDirName is the directory of nightcrew's files in a checkout.
const nightcrewDirName = ".nightcrew"

// importNightcrew reads nightcrew's config from the checkout root. Landing stays manual unless that config enables it.
func importNightcrew(root string) (*ImportedConfig, error) {
	return importFile(filepath.Join(root, nightcrewDirName, "config.yaml"), func(c *ImportedConfig) {
		c.convertedKeys = append(c.convertedKeys, "version", "project.name", "verify.profile")
		if c.source.Get("provider.default").Str == "codex" {
			c.importKey("provider.default", "agent", formatString)
			c.importKey("provider.codex.tiers.heavy", "model", formatString)
			c.importKey("provider.codex.tiers.light", "roles.review.model", formatString)
			c.importKey("provider.codex.tiers.light", "roles.plan.model", formatString)
		}
		c.importKey("project.baseBranch", "base", formatString)
		c.importKey("bootstrap", "setup", extractCommand)
		c.importKey("verify.profiles."+cmp.Or(c.source.Get("verify.profile").Str, "default")+".steps", "verify", extractCommand)
		c.importKey("loop.maxIterations", "max_iterations", formatString)
		c.importKey("loop.maxFailureStreak", "max_failures", formatString)
		c.importKey("loop.iterationTimeoutMs", "iteration_timeout", formatMilliseconds)
		c.importKey("loop.idleTimeoutMs", "idle_timeout", formatMilliseconds)
		c.importKey("loop.maxParallelPlans", "crew.parallel", formatString)
		c.importKey("review.mode", "review", formatString)
		c.importKey("review.planReview", "crew.plan", formatString)
		c.importKey("git.mergeMode", "land", formatString)
		c.importKey("merge.policy", "land", func(policy gjson.Result) string {
			if policy.Str != "auto" {
				return config.LandManual
			}
			return cmp.Or(c.source.Get("git.mergeMode").Str, config.LandMerge)
		})
		c.importKey("protectedPaths", "protect", formatString)
		c.importKey("schedule.windows", "crew.windows", formatString)
		c.importKey("schedule.days", "crew.days", func(day gjson.Result) string { return strings.ToLower(time.Weekday(day.Int() % 7).String()[:3]) })
		c.importKey("notify.webhook", "notify.webhook", formatString)
	})
}
