package config

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/nightlane/nightlane/runner/text"
)

const nullTag = "!!null"

// mergeFile sets the keys of the YAML file at path in c. A file that does not exist sets none.
func (c *Config) mergeFile(path string, isUserFile bool) error {
	source, err := text.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return checkMisnamedFile(path)
	}
	if err != nil {
		return err
	}
	parser := fileParser{
		config:     c,
		path:       path,
		lines:      strings.Split(source, "\n"),
		isUserFile: isUserFile,
		keys:       slices.DeleteFunc(Keys(), func(key Key) bool { return key.Scope == ScopeFlagOnly }),
		keyLines:   map[string]int{},
	}
	decoder := yaml.NewDecoder(strings.NewReader(source))
	for {
		var document yaml.Node
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return fmt.Errorf("%s is not valid YAML: %w; fix the syntax", path, err)
		}
		for _, root := range document.Content {
			if err := parser.parseMapping(root, nil); err != nil {
				return err
			}
		}
	}
}

// checkMisnamedFile returns an error if a file like path exists with the extension .yml.
func checkMisnamedFile(path string) error {
	misnamedPath := strings.TrimSuffix(path, ".yaml") + ".yml"
	if _, err := os.Stat(misnamedPath); err == nil {
		return fmt.Errorf("%s would be ignored; rename it to config.yaml", misnamedPath)
	}
	return nil
}

// fileParser merges one config file into config.
type fileParser struct {
	config     *Config
	path       string
	lines      []string
	isUserFile bool
	// keys has the keys that a file can set.
	keys []Key
	// keyLines has the line number of each key that the file has set so far.
	keyLines map[string]int
}

// errorf returns an error that starts with the file name and the line number of node.
func (p fileParser) errorf(node *yaml.Node, format string, args ...any) error {
	return fmt.Errorf("%s:%d: %s", p.path, node.Line, text.Clean(fmt.Sprintf(format, args...)))
}

// parseMapping parses the mapping that is nested under the key segments in parentPath.
func (p fileParser) parseMapping(mapping *yaml.Node, parentPath []string) error {
	if mapping.ShortTag() == nullTag {
		return nil
	}
	if mapping.Kind != yaml.MappingNode {
		example := strings.ReplaceAll(p.listChildSegments(parentPath)[0], "*", "NAME")
		return p.errorf(mapping, "expected keys with values here, such as \"%s: …\"; start a comment with #", example)
	}
	for pair := range slices.Chunk(mapping.Content, 2) {
		if err := p.parseEntry(pair[0], resolveAlias(pair[1]), parentPath); err != nil {
			return err
		}
	}
	return nil
}

// parseEntry parses one entry of the mapping at parentPath.
func (p fileParser) parseEntry(keyNode, valueNode *yaml.Node, parentPath []string) error {
	segment := strings.ToLower(strings.TrimSpace(keyNode.Value))
	path := append(slices.Clone(parentPath), segment)
	for _, key := range p.keys {
		wildcard, remaining, ok := key.matchPrefix(path)
		switch {
		case ok && len(remaining) > 0:
			return p.parseMapping(valueNode, path)
		case ok:
			return p.parseValue(key, wildcard, keyNode, valueNode)
		}
	}
	suggestion := ClosestName(segment, p.listChildSegments(parentPath))
	return p.errorf(keyNode, "unknown key %q; did you mean %q?", strings.Join(path, "."), suggestion)
}

// listChildSegments returns the key segments that are valid directly under parentPath.
func (p fileParser) listChildSegments(parentPath []string) []string {
	var segments []string
	for _, key := range p.keys {
		if _, remaining, ok := key.matchPrefix(parentPath); ok && len(remaining) > 0 {
			segments = append(segments, remaining[0])
		}
	}
	return segments
}

// parseValue sets key from valueNode. wildcard is the name that the * in the key stands for.
func (p fileParser) parseValue(key Key, wildcard string, keyNode, valueNode *yaml.Node) error {
	name := strings.Replace(key.Name, "*", wildcard, 1)
	if key.Scope == ScopeUserFile && !p.isUserFile {
		return p.errorf(keyNode, "a repository cannot set %s; move it to %s", name, UserFile())
	}
	if line, isDuplicate := p.keyLines[name]; isDuplicate {
		return p.errorf(keyNode, "%s is already set on line %d; remove one of them", name, line)
	}
	p.keyLines[name] = keyNode.Line
	if valueNode.ShortTag() == nullTag {
		return nil
	}

	items := []*yaml.Node{valueNode}
	if valueNode.Kind == yaml.SequenceNode {
		items = valueNode.Content
	}
	var inputs []string
	for _, item := range items {
		item = resolveAlias(item)
		switch {
		case p.startsWithTag(item):
			return p.errorf(item, "%s starts with !, which YAML would drop; put quotes around the value", name)
		case item.Kind != yaml.ScalarNode:
			return p.errorf(item, "%s takes scalar values; put quotes around a value that contains \": \" or braces", name)
		case !p.isUserFile && p.config.isUntrustedCommand(key.Name, item.Value):
			return p.errorf(item, "a repository cannot name a command in %s; define it as agents.NAME.command in %s, and use acp:NAME here", name, UserFile())
		}
		inputs = append(inputs, item.Value)
	}
	if err := p.config.setValue(key, wildcard, inputs); err != nil {
		return p.errorf(keyNode, "%s %v", name, err)
	}
	return nil
}

// startsWithTag reports whether node starts with "!" in the source text. The YAML parser
// discards a bare "!" without a trace, which would invert the exit status of a shell command.
func (p fileParser) startsWithTag(node *yaml.Node) bool {
	if node.Line < 1 || node.Line > len(p.lines) {
		return false
	}
	line := []rune(p.lines[node.Line-1])
	return node.Column >= 1 && node.Column <= len(line) && line[node.Column-1] == '!'
}

func resolveAlias(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}
