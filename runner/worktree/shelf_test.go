package worktree_test

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/nightlane/nightlane/runner/git/gittest"
)

func TestShelve_PreservesAllChanges(t *testing.T) {
	const diverge = "git checkout -qb other; echo theirs >a; git commit -qam theirs; git checkout -q -; echo ours >a; git commit -qam ours; "
	// In check, $S is the shelf ref, $C is the backup ref for the agent's commits, and $R is the lane directory.
	for name, tc := range map[string]struct{ script, check, expected string }{
		"nothing":           {"true", "git for-each-ref refs/nightlane", ""},
		"edits":             {"echo 1 >a; rm dir/b; mkdir -p n/e; echo 2 >n/e/w", "test ! -e n; git show $S:a $S:n/e/w", "1\n2"},
		"modes":             {"chmod +x a; ln -s nowhere link", "test ! -x a; git ls-tree --format='%(objectmode)' $S a link", "100755\n120000"},
		"odd names":         {`for f in -rf ':(top)x' '*' 'a b' '中文' "$(printf 'l\n"m')"; do echo 1 >"./$f"; done`, "git diff --shortstat HEAD $S", "6 files changed, 6 insertions(+)"},
		"ignored file":      {"echo 1 >x.log; echo 1 >a", "cat x.log; git diff --name-only HEAD $S", "1\na"},
		"rule removed":      {"echo 1 >x.log; : >.gitignore; git add -A", "cat x.log", "1"},
		"rule added":        {"echo hid >>.gitignore; mkdir hid; echo 1 >hid/f", "test ! -e hid; git show $S:hid/f", "1"},
		"nested rules":      {"mkdir -p x/y; echo y >x/.gitignore; echo f >x/y/.gitignore; echo 1 >x/y/f", "git show $S:x/y/f", "1"},
		"newly ignored":     {"git rm -q --cached a; echo a >>.gitignore; echo 1 >a", "git show $S:a", "1"},
		"file to directory": {"rm a; mkdir -p a/d; echo 1 >a/f; echo 2 >a/d/x.log", "git show $S:a/f $S:a/d/x.log", "1\n2"},
		"directory to file": {"rm -r dir; echo 1 >dir; echo dir >>.gitignore", "git show $S:dir", "1"},
		"directory to link": {"mv dir moved; ln -s moved dir; echo 1 >moved/b", "git show $S:moved/b $S:dir", "1\nmoved"},
		"empty nested":      {"git init -q in; echo 1 >in/f", "test ! -e in; git show $S:in/f", "1"},
		"nested twice": {
			"git init -q in; cd in; echo 1 >f; git add f; git commit -qm history; git init -q deep; echo 2 >deep/f",
			`git show $S:in/f $S:in/deep/f; for d in "$R"/nested-*/in/.git; do git --git-dir "$d" log --format=%s; done`, "1\n2\nhistory",
		},
		"obstructing repo":  {"rm a; git init -q a; echo 1 >a/f; git rm -q --cached a; echo a >>.gitignore", "git show $S:a/f", "1"},
		"commits":           {"echo 1 >a; git commit -qam one; echo 2 >a", "git show $C:a $S:a", "1\n2"},
		"other branch":      {"git checkout -qb other; echo 1 >a; git commit -qam one", "git show other:a $S:a", "1\n1"},
		"detached":          {"git checkout -q --detach; echo 1 >a; git commit -qam one", "git show $C:a", "1"},
		"orphan":            {"git checkout -q --orphan new; echo 1 >a", "git show $S:a", "1"},
		"unfinished rebase": {diverge + "! git rebase other", "git show $C:a; git show $S:a | grep -c '<<<'", "ours\n1"},
		"unfinished merge":  {diverge + "! git merge other", "git show $C:a; ! git rev-parse -q --verify MERGE_HEAD", "ours"},
		"unfinished pick":   {diverge + "! git cherry-pick other", "! git rev-parse -q --verify CHERRY_PICK_HEAD", ""},
		"merge autostash":   {diverge + "echo unsaved >dir/b; ! git merge --autostash other", "git grep -h unsaved $(git for-each-ref --format='%(refname)' refs/nightlane)", "unsaved"},
		"autostash":         {diverge + "echo unsaved >dir/b; ! git rebase --autostash other", "git grep -h unsaved $(git for-each-ref --format='%(refname)' refs/nightlane)", "unsaved"},
		"stale locks": {
			`echo 1 >a; git commit -qam one; for f in index HEAD refs/heads/` + branch + ` reftable/tables.list; do touch -t 200001010000 "$(git rev-parse --git-path $f).lock" || true; done`,
			"git show $S:a; git commit -q --allow-empty -m next", "1",
		},
		"deleted .git":  {"rm .git; echo 1 >a", "git show $S:a", "1"},
		"replaced .git": {"rm .git; git init -q; echo 1 >a", "git show $S:a", "1"},
		"ref exists":    {"git update-ref " + shelfRef + " HEAD; echo 1 >a", "git show $S:a $S.2:a", "a\n1"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t)
			gittest.RunShell(t, f.agentGit, tc.script)
			gittest.Must(t, f.ResetHead(f.acceptedCommit, backupRef))
			shelf, err := f.Shelve(f.acceptedCommit, shelfRef, "shelf")
			gittest.Must(t, err)
			if (shelf.Ref == "") != (name == "nothing") {
				t.Errorf("shelf ref = %q, expected a ref only if there are changes", shelf.Ref)
			}
			f.assertRolledBack(t)
			f.agentGit = f.agentGit.WithEnv("S="+shelfRef, "C="+backupRef, "R="+string(f.laneDir))
			f.assertOutput(t, tc.check, tc.expected)
		})
	}
}

// indexFilesByContent maps the content of each regular file in dir to its path.
func indexFilesByContent(t gittest.T, dir string) map[string]string {
	pathsByContent := map[string]string{}
	gittest.Must(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && entry.Name() == ".git":
			return filepath.SkipDir
		case entry.Type().IsRegular():
			data, err := os.ReadFile(path)
			pathsByContent[string(data)] = path
			return err
		}
		return nil
	}))
	return pathsByContent
}

func TestShelve_RandomEditsLoseNoFile(t *testing.T) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "40"} {
		if option := flag.Lookup(name); option.Value.String() == option.DefValue {
			gittest.Must(t, option.Value.Set(value))
		}
	}
	names := []string{"a", "a/f", "a/x.log", "dir", "dir/b", "dir/new", "x.log", "n/-é *", "n/deep/f"}
	operations := []string{
		`write_file "$P"`, `write_file "$P"`, `rm -rf "./$P"`, `write_file "$P"; echo "/$P" >>.gitignore`, `write_file "$P"; echo '*' >"$(dirname "$P")/.gitignore"`,
		`rm -f .gitignore`, `git add -A`, `git rm -rq --cached "./$P"`, `git add -A; git commit -qm step`, `git checkout -q --detach`,
		`write_file "$P"; git init -q "$(dirname "$P")/in"; write_file "$(dirname "$P")/in/f"`,
	}
	const defineWriteFile = `write_file() { d=$(dirname "$1"); test -d "${1%%/*}" || rm -f "${1%%/*}"; mkdir -p "$d"; rm -rf "./$1"; echo "work $N $1" >"./$1"; }; `
	rapid.Check(t, func(r *rapid.T) {
		f := newFixture(t)
		for n := range rapid.IntRange(1, 8).Draw(r, "steps") {
			g := f.agentGit.WithEnv(fmt.Sprint("N=", n), "P="+rapid.SampledFrom(names).Draw(r, "path"))
			gittest.RunShell(r, g, defineWriteFile+"{ "+rapid.SampledFrom(operations).Draw(r, "operation")+"; } || true")
		}
		before := indexFilesByContent(r, f.Dir)
		gittest.Must(r, f.ResetHead(f.acceptedCommit, backupRef))
		if rapid.Bool().Draw(r, "staged") {
			_, err := f.Stage(f.acceptedCommit)
			gittest.Must(r, err)
		}
		shelf, err := f.Shelve(f.acceptedCommit, shelfRef, "shelf")
		gittest.Must(r, err)
		f.assertRolledBack(r)
		after := indexFilesByContent(r, f.Dir)
		shelved, _ := f.Output("grep", "-h", "^work", shelf.Ref)
		for content, path := range before {
			if strings.HasPrefix(content, "work") && after[content] != path && !strings.Contains(shelved+"\n", content) {
				r.Fatalf("%s is neither in the worktree nor on the shelf", path)
			}
		}
	})
}
