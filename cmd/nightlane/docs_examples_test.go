package main_test

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"go.yaml.in/yaml/v4"

	"github.com/nightlane/nightlane/runner/lanetest"
)

// readDocs returns the text of each documentation page, keyed by path.
func readDocs(t *testing.T) map[string]string {
	t.Helper()
	paths, _ := filepath.Glob("../../docs/*.md")
	pages := map[string]string{}
	for _, path := range append(paths, "../../README.md", "../../CHANGELOG.md") {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		pages[path] = string(data)
	}
	return pages
}

var codeBlockPattern = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")

// docsAgentScript meets any goal in three commits. If ASKS is set, it asks a question in each of the first two.
const docsAgentScript = `
[ "$NIGHTLANE_ROLE" != propose ] || { emit_result '{"items":[{"title":"Quote"},{"title":"Write"},{"title":"Offer"}]}'; exit; }
case $NIGHTLANE_LANE in *document*) dir=docs ;; *) dir=src/date ;; esac
mkdir -p $dir; echo $$ >$dir/$NIGHTLANE_LANE-$N.txt
[ -z "$ASKS" ] || question='"question":{"text":"Which form for step '$N'?","options":["This","That"],"recommended":"A"}'
if [ $N -lt 3 ]; then report_progress "Step $N" "$question"; else report_done Last '"conclusion":"It can be done","not_verified":"Its speed"'; fi`

// newDocsEnv returns an Env with the files, programs and lanes that the examples on page assume.
func newDocsEnv(t *testing.T, page string) *lanetest.Env {
	env := newParallelEnv(t, docsAgentScript)
	env.StubProgram("nightlane", `exec `+env.Binary+` "$@"`)
	env.StubProgram("go", `ls src/date/*leap* || ls src/date/*iso*`)
	env.StubProgram("codex", codexStubScript)
	env.WriteFile(env.ScratchPath("codex.sh"), `rm step-*`)
	env.WriteFile("bench.sh", "#!/bin/sh\necho $((100 - $(ls src/date 2>/dev/null | wc -l)))\n")
	env.WriteFile("PLAN.md", "- [ ] Print dates\n")
	env.WriteFile("goal.md", "# Can dates be parsed without allocating?\n")
	env.CommitAll("Add what the examples use")
	switch page {
	case "agents.md":
		env.WriteUserConfig(allowScratchConfig)
		env.StubProgram("gemini", acpStubScript)
		env.StubProgram("my-agent", acpStubScript)
	case "lanes.md":
		env.Vars = append(env.Vars, "ASKS=1")
	case "landing.md", "worktrees.md":
		env.WriteUserConfig(allowScratchConfig)
		env.RunExpectingExit(0, "run", "Parse weeks")
		env.RunExpectingExit(0, "run", "Document them")
	}
	return env
}

// Each page's examples run in order in a separate Env. Build and install commands are skipped, as is the demo, which
// needs a terminal.
func TestDocs_ExamplesRun(t *testing.T) {
	for path, page := range readDocs(t) {
		blocks := codeBlockPattern.FindAllStringSubmatch(page, -1)
		if !slices.ContainsFunc(blocks, func(b []string) bool { return b[1] != "text" }) {
			continue
		}
		t.Run(filepath.Base(path), func(t *testing.T) {
			env := newDocsEnv(t, filepath.Base(path))
			for _, block := range blocks {
				switch language, example := block[1], block[2]; language {
				case "sh":
					runExampleLines(t, env, example)
				case "yaml":
					if err := validateAgainstSchema(t, example); err != nil {
						t.Errorf("the schema rejects the example\n%s%v", example, err)
					}
					exampleEnv := lanetest.NewEnv(t)
					exampleEnv.WriteUserConfig(example)
					exampleEnv.RunExpectingExit(0, "prune", "--dry-run")
				case "markdown":
					exampleEnv := lanetest.NewEnv(t)
					exampleEnv.WriteFile(crewFile, example)
					assertEqual(t, "backlog", getCrewStatus(t, exampleEnv).String(), "Parse ISO weeks:ready Document the date formats:waiting")
				case "json":
					assertEqual(t, "valid JSON", json.Valid([]byte(example)), true)
				}
			}
		})
	}
}

var runnableLinePattern = regexp.MustCompile(`^(nightlane [a-z]|git log)`)

func runExampleLines(t *testing.T, env *lanetest.Env, lines string) {
	t.Helper()
	for line := range strings.Lines(lines) {
		if !runnableLinePattern.MatchString(line) || strings.HasPrefix(line, "nightlane demo") {
			continue
		}
		if out := env.RunCommand(env.Program("sh", "-c", line)); out.ExitCode != 0 {
			t.Fatalf("%sfailed: %s", line, out)
		}
	}
}

func validateAgainstSchema(t *testing.T, config string) error {
	t.Helper()
	var schema jsonschema.Schema
	var document any
	data, _ := os.ReadFile("../../docs/config.schema.json")
	if err := cmp.Or(json.Unmarshal(data, &schema), yaml.Unmarshal([]byte(config), &document)); err != nil {
		t.Fatal(err)
	}
	resolved, err := schema.Resolve(nil)
	if err != nil {
		t.Fatal(err)
	}
	return resolved.Validate(document)
}

func TestConfigSchema_RejectsSameInputAsBinary(t *testing.T) {
	env := newParallelEnv(t, "")
	for _, config := range []string{"max_cots: 1", "max_time: 8", "review: maybe", "crew: {parallel: -1}", "agents: {mine: {comand: x}}", "verify: [{run: x}]"} {
		env.WriteUserConfig(config)
		env.RunExpectingExit(2, "prune", "--dry-run")
		if validateAgainstSchema(t, config) == nil {
			t.Errorf("the schema accepts the invalid config %s", config)
		}
	}
}

func TestDocs_LinksResolve(t *testing.T) {
	pages, link, punctuation := readDocs(t), regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`), regexp.MustCompile(`[^\w\n# -]`)
	for path, page := range pages {
		if name := filepath.Base(path); filepath.Dir(path) != "../.." && !strings.Contains(pages["../../README.md"], "docs/"+name) {
			t.Errorf("the README does not list %s", name)
		}
		for _, m := range link.FindAllStringSubmatch(page, -1) {
			target := filepath.Join(filepath.Dir(path), cmp.Or(m[1], filepath.Base(path)))
			anchors := strings.ReplaceAll(strings.ToLower(punctuation.ReplaceAllString(pages[target], "")), " ", "-")
			if _, err := os.Stat(target); err != nil || m[2] != "" && !strings.Contains(anchors, "#-"+m[2]+"\n") {
				t.Errorf("%s links to %s, which does not exist", filepath.Base(path), m[0])
			}
		}
	}
}
