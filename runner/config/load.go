package config

import (
	"errors"
	"fmt"
	"strings"

	"github.com/nightlane/nightlane/runner/text"
)

// Override sets one key from a source other than the config files, such as a flag.
type Override struct {
	Key    string
	Values []string
}

// Load merges the defaults, the user's file, and the file of the checkout at root, in that order.
// If root is empty, it reads no repository file.
func Load(root string) (Config, error) {
	c := Defaults()
	err := c.mergeFile(UserFile(), true)
	if err == nil && root != "" {
		err = c.mergeFile(RepositoryFile(root), false)
	}
	return c, err
}

// Apply applies overrides to c, in order.
func (c *Config) Apply(overrides []Override) error {
	for _, override := range overrides {
		key, ok := LookupKey(override.Key)
		if !ok {
			return fmt.Errorf("unknown setting %q", override.Key)
		}
		if err := c.setValue(key, "", override.Values); err != nil {
			return fmt.Errorf("--%s %w", key.Flag(), err)
		}
	}
	return nil
}

// setValue replaces the value of key; a list does not extend the list from an earlier source.
// wildcard is the name that the * in the key stands for. The caller prefixes the error with the key's name.
func (c *Config) setValue(key Key, wildcard string, inputs []string) error {
	value := key.value(c, wildcard)
	if value, ok := value.(listValue); ok {
		*value.list() = List{}
		if value.list() == &c.Verify {
			// Setting verify cancels no_verify from an earlier source.
			c.NoVerify = false
		}
	} else if len(inputs) != 1 {
		return errors.New("takes one value")
	}
	for _, input := range inputs {
		err := value.Set(strings.TrimSpace(input))
		if err == nil {
			continue
		}
		if _, isSecret := value.(secretValue); isSecret {
			return fmt.Errorf("is not valid: %w", err)
		}
		return fmt.Errorf("cannot be %q: %w", text.SingleLine(input, 80), err)
	}
	return nil
}
