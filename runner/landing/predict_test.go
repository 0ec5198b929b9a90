package landing

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/git/gittest"
)

func TestPredictor_MatchesGitOnRandomHistories(t *testing.T) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "25"} {
		if f := flag.Lookup(name); f.Value.String() == f.DefValue {
			gittest.Must(t, f.Value.Set(value))
		}
	}
	rapid.Check(t, func(r *rapid.T) {
		g := gittest.NewRepo(t, map[string]string{"a": "1\n2\n3\n4\n5\n6\n", "b": "q\nw\ne\nr\nt\ny\n"})
		var candidates []Candidate
		for n := range 5 {
			commit := commitRandomEdit(r, g, n)
			candidates = append(candidates, Candidate{Commit: commit, Picked: rapid.IntRange(0, 2).Draw(r, "picked") < 2})
		}
		gittest.RunShell(r, g, "git checkout -q -b target HEAD~5")
		tip := commitRandomEdit(r, g, 9)

		predictor := NewPredictor(g)
		assertBatchMatchesSingle(r, predictor, tip, candidates)
		var predictions []Prediction
		gittest.Must(r, predictor.Predict(t.Context(), tip, candidates, func(p Prediction) { predictions = append(predictions, p) }))
		assertMatchesCherryPick(r, g, candidates, predictions)
	})
}

// commitRandomEdit commits a random edit of the file a or b, with n as its content and its message.
func commitRandomEdit(r *rapid.T, g git.Git, n int) string {
	edits := []string{
		`echo $N >>$P`, `echo $N >>$P`, `{ echo $N; cat $P; } >t && mv t $P`, `rm -r $P`, `mv $P $P$N`,
		`printf '\0%s' $N >$P`, `rm -r $P; mkdir $P; echo $N >$P/x`, `chmod +x $P`, `echo same >$P`,
	}
	path := rapid.SampledFrom([]string{"a", "b"}).Draw(r, "path")
	edit := rapid.SampledFrom(edits).Draw(r, "edit")
	script := "{ " + edit + "; } 2>/dev/null || true; git add -A; git commit -q --allow-empty -m $N; git rev-parse HEAD"
	return gittest.RunShell(r, g.WithEnv(fmt.Sprint("N=", n), "P="+path), script)
}

func assertBatchMatchesSingle(r *rapid.T, predictor *Predictor, tip string, candidates []Candidate) {
	var pairs []commitPair
	for _, candidate := range candidates {
		pairs = append(pairs, commitPair{tip, candidate.Commit})
	}
	// A pair with a missing commit must not affect the other results.
	pairs = slices.Insert(pairs, 1, commitPair{tip, strings.Repeat("1", len(tip))})
	conflicts := predictor.ListConflicts(pairs)
	changedFiles := predictor.ListChangedFiles(pairs)
	for i, pair := range pairs {
		if expected := listConflicts(predictor.git, pair); !slices.Equal(conflicts[i], expected) {
			r.Fatalf("conflicts of pair %d = %q, expected %q", i, conflicts[i], expected)
		}
		if expected := listChangedFiles(predictor.git, pair); !slices.Equal(changedFiles[i], expected) {
			r.Fatalf("changed files of pair %d = %q, expected %q", i, changedFiles[i], expected)
		}
	}
}

// assertMatchesCherryPick runs git cherry-pick for each candidate, up to the first picked one that conflicts.
func assertMatchesCherryPick(r *rapid.T, g git.Git, candidates []Candidate, predictions []Prediction) {
	for i, candidate := range candidates {
		expected := Prediction{Status: ApplyClean}
		if err := g.Run("cherry-pick", "--no-commit", candidate.Commit); err != nil {
			expected.Status = ApplyConflict
			expected.Files = strings.Fields(gittest.RunShell(r, g, "git ls-files -u | cut -f2 | sed 's/~.*//' | sort -u"))
		} else if g.Run("diff", "--cached", "--quiet") == nil {
			expected.Status = ApplyPresent
		}
		actual := predictions[i]
		if actual.Status == ApplyNeedsCommits {
			actual.Status = ApplyConflict
		}
		if actual.Status != expected.Status || !slices.Equal(actual.Files, expected.Files) {
			r.Fatalf("prediction for commit %d = %q, expected %q", i, actual, expected)
		}
		switch {
		case !candidate.Picked:
			gittest.RunShell(r, g, "git reset -q --hard")
		case expected.Status == ApplyConflict:
			return
		default:
			gittest.RunShell(r, g, "git add -A; git commit -q --allow-empty -m picked")
		}
	}
}
