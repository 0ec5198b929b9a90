package gate

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/git/gittest"
)

func TestPathViolation_AppliesScopeAndProtection(t *testing.T) {
	contract := config.Contract{
		Scope: config.List{"src/", "*.md", "app/[id]", "pkg/*/api"}, Protect: config.List{"src/gen*"},
		Require: map[string]*config.Document{"adr": {Path: "docs/adr/*.md"}},
	}
	for expected, files := range map[string]string{
		"":             "src/a src/深/b a.md app/[id]/page pkg/x/api/y docs/adr/1.md",
		"is outside":   "src2/a SRC/a lib/src/a docs/a.md a.md/b pkg/x/y/api",
		"is protected": "src/gen.go src/Generated/a .nightlane/crew.md .NIGHTLANE/a .nightlane",
	} {
		for file := range strings.FieldsSeq(files) {
			if actual := PathViolation(contract, file); !strings.HasPrefix(actual, expected) || expected == "" && actual != "" {
				t.Errorf("%s: actual %q, expected %q", file, actual, expected)
			}
		}
	}
}

// stageChanges runs script in a new repository with files, stages the result, and returns the staged tree and changes.
func stageChanges(t testing.TB, files map[string]string, script string) (git.Git, string, []git.Change) {
	t.Helper()
	repo := gittest.NewRepo(t, files)
	tree := strings.TrimSpace(gittest.RunShell(t, repo, script+"\ngit add -A; git write-tree"))
	changes, err := repo.DiffIndex("HEAD")
	gittest.Must(t, err)
	return repo, tree, changes
}

func TestCheckUnsafeContent_ReportsOnlyNewSecrets(t *testing.T) {
	token := "ghp_" + strings.Repeat("a1B2", 9)
	files := map[string]string{"token": token + "\n", "key": "-----BEGIN OPENSSH " + "PRIVATE KEY-----\n" + strings.Repeat("alike", 14) + "\nfirst\n-----END\n"}
	for script, expected := range map[string]string{
		"cp key copy; cp token again; touch .env.example":                                  "",
		"mv token moved; echo more >>key":                                                  "",
		`awk '{print "  " $0 "\r"}' key >indented`:                                         "",
		"sed s/first/second/ key >other":                                                   "other has a private key on line 1",
		"sed s/B/C/ token >new; cat new >>token; rm new":                                   "token has a GitHub token on line 2",
		"sed s/B/C/ token >far; git add far; git update-index --skip-worktree far; rm far": "far has a GitHub token on line 1",
		"echo NODE_ENV=test >.env.test":                                                    "",
		"echo data >a.p12":                                                                 "a.p12 is a key store",
		"mkdir a; echo DB_PASSWORD=plum-walrus >a/.ENV.local":                              "a/.ENV.local has a credential on line 1",
	} {
		repo, _, changes := stageChanges(t, files, script)
		if actual := CheckUnsafeContent(repo, "HEAD", changes, nil).Problem; actual != expected {
			t.Errorf("%s: actual %q, expected %q", script, actual, expected)
		}
	}
}

func TestCheckUnsafeContent_SearchesCommitOnce(t *testing.T) {
	repo, _, changes := stageChanges(t, map[string]string{"old": fmt.Sprintf("ghp_%036d\n", 1)}, `for i in 1 2 3 4 5 6 7 8 9; do printf 'ghp_%036d\n' $i >new$i; done`)
	trace := filepath.Join(t.TempDir(), "trace")
	if actual := CheckUnsafeContent(repo.WithEnv("GIT_TRACE="+trace), "HEAD", changes, nil).Problem; !strings.HasPrefix(actual, "new2 has a GitHub token on line 1; new3 ") {
		t.Errorf("unexpected result %q", actual)
	}
	if commands, _ := os.ReadFile(trace); bytes.Count(commands, []byte("built-in: git")) != 2 {
		t.Errorf("expected one search and one read, but git ran:\n%s", commands)
	}
}

func TestDetectTampering_FlagsWeakenedChecks(t *testing.T) {
	files := map[string]string{
		"a_test.go": "package a\nfunc TestA() {}\n", "a.test.js": "it('a', f)\n", "tests/a.sh": "true\n",
		"lib.rs": "#[test]\nfn a() {}\n", "package.json": `{"scripts": {"test": "jest"}}`,
	}
	for script, expected := range map[string]string{
		"echo 'package a' >a_test.go":                                  "[deletes_tests]",
		"echo 't.Skip()' >>a_test.go":                                  "[deletes_tests]",
		`echo "it.skip('a', f)" >a.test.js`:                            "[deletes_tests]",
		"rm a_test.go; echo data >tests/fixture":                       "[deletes_tests]",
		"rm tests/a.sh":                                                "[deletes_tests]",
		"echo 'fn a() {}' >lib.rs":                                     "[deletes_tests]",
		"mv a_test.go b_test.go; mv tests/a.sh tests/b.sh":             "[]",
		`echo '{"scripts": {"test": "true"}}' >package.json`:           "[edits_verify]",
		`echo '{"name": "a", "scripts":{"test":"jest"}}'>package.json`: "[]",
		"touch Makefile .gitlab-ci.yml lefthook.yml":                   "[edits_ci edits_hooks]",
	} {
		repo, tree, changes := stageChanges(t, files, script)
		if actual := fmt.Sprint(DetectTampering(repo, config.Settings{Verify: config.List{"npm test"}}, "HEAD", tree, changes)); actual != expected {
			t.Errorf("%s: actual %s, expected %s", script, actual, expected)
		}
	}
}

func TestParseMetric_ReturnsLastNumber(t *testing.T) {
	for output, expected := range map[string]string{
		"1\np99: 12.5ms\r\n\n": "12.5 true", "1,234,567 ops": "1.234567e+06 true", "loss=-.5": "-0.5 true", "2e-3": "0.002 true",
		"7\ndone": "0 false", "p99": "0 false", "": "0 false",
	} {
		if actual := fmt.Sprint(ParseMetric(output)); actual != expected {
			t.Errorf("%q: actual %s, expected %s", output, actual, expected)
		}
	}
}

func TestRequiredDocuments_DependOnIntentAndRisk(t *testing.T) {
	contract := config.Contract{Intent: config.IntentBug, Require: map[string]*config.Document{
		"changelog": {}, "design": {When: config.List{config.IntentFeature}}, "adr": {When: config.List{config.WhenHighRisk}},
	}}
	if actual := fmt.Sprint(RequiredDocuments(contract, false), RequiredDocuments(contract, true)); actual != "[changelog] [adr changelog]" {
		t.Error(actual)
	}
}

func BenchmarkCheckUnsafeContent(b *testing.B) {
	for name, script := range map[string]string{
		"40 MB":       "head -contract 30000000 /dev/urandom | base64 >big",
		"5000 files":  `awk 'BEGIN { for (i = 0; i < 5000; i++) { for (j = 0; j < 100; j++) print "ask for task-" i, j >("f" i); close("f" i) } }'`,
		"5000 tokens": `awk 'BEGIN { for (i = 0; i < 5000; i++) printf "ghp_%036d\n", i }' >a; git add a; git commit -qm a; mv a b`,
	} {
		b.Run(name, func(b *testing.B) {
			repo, _, changes := stageChanges(b, map[string]string{"a": ""}, script)
			for b.Loop() {
				CheckUnsafeContent(repo, "HEAD", changes, nil)
			}
		})
	}
}
