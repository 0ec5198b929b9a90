package hook

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/nightlane/nightlane/runner/git/gittest"
)

func TestRun_DeniesOnlyWritesThatViolateContract(t *testing.T) {
	repo := gittest.NewRepo(t, map[string]string{"src/a": "", "src/gen/z": "", "lib/b": "", "top": "", ".gitignore": "out/\n*.log\n"})
	gittest.RunShell(t, repo, "touch untracked; ln -s ../top src/link")
	// expected lists the denied files, separated by spaces.
	assertDenied := func(tool, key, value, expected string) {
		t.Helper()
		var out strings.Builder
		event := fmt.Sprintf(`{"cwd":%q,"tool_name":%q,"tool_input":{%q:%q}}`, repo.Dir, tool, key, value)
		gittest.Must(t, Run(repo.Dir, `{"scope":["src"],"protect":["src/gen"]}`, strings.NewReader(event), &out))
		var actual []string
		for _, match := range regexp.MustCompile(`(\S+) is (?:outside|protected)`).FindAllStringSubmatch(out.String(), -1) {
			actual = append(actual, match[1])
		}
		if strings.Join(actual, " ") != expected || strings.Contains(out.String(), `"deny"`) != (expected != "") {
			t.Errorf("%s %q: output = %q, expected a denial of %q", tool, value, out.String(), expected)
		}
	}
	assertDenied("Write", "file_path", repo.Dir+"/新", "新")
	assertDenied("Edit", "file_path", repo.Dir+"/src/a", "")
	assertDenied("Read", "file_path", repo.Dir+"/top", "")
	assertDenied("apply_patch", "command", "*** Begin Patch\n*** Update File: src/a\n*** Move to: c\n+*** Add File: d\n*** Delete File: top\n*** End Patch\n", "c top")
	for expected, commands := range map[string][]string{
		"top": {
			"echo >top", "{ ls; } 2>>'t'op", "ls | tee -a src/a top", "cd src && touch ../top", "(cd src); echo >top", "cd src | cat; rm top",
			"cp src/a top", "mv top src/", "git mv top src/", "rm -f t*", "sed -i s/a/b/ top", "sed -i '' -e s/a/b/ top", "perl -pi -e 1 top",
			`bash -lc "cd lib; echo >../top"`, "env A=1 /bin/rm -- top", "echo $(date >top)", "echo >src/link", "dd of=top", "sh <<E\nrm top\nE",
			"apply_patch <<'E'\n*** Update File: top\nE", "cd $X; echo >" + repo.Dir + "/top",
		},
		"lib/a":        {"cp src/a lib", "cp -t lib src/a"},
		"lib/b":        {"rm -rf lib"},
		"src/gen/z":    {"rm -r src"},
		"x y":          {"touch {x,y,src/z}"},
		".nightlane/a": {"mkdir .nightlane; cp top .nightlane/a"},
		"": {
			"cat top <top 2>&1 >/dev/null", "echo 'x >top'", "cat >src/b <<E\nrm top\nE", "cd src; echo >top", "cp top src", "sed s/a/b/ top",
			"echo >$X", `cd "$(mktemp -d)"; touch x`, "if a; then cd src; fi; touch x", "touch ../outside ~/x", "ls >out/x >a.log", "rm untracked", "rm -rf out",
			"rm src/link", "touch -r top -d now src/a", "f() { rm top; }", "git rm --cached top", "mkdir out; cp top out", "echo 'unclosed >top", "",
		},
	} {
		for _, command := range commands {
			assertDenied("Bash", "command", command, expected)
		}
	}
}
