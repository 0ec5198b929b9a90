package lanetest

import (
	"crypto/sha1"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/landing"
	"github.com/nightlane/nightlane/runner/store"
)

func (env *Env) openStore() store.Store { return store.New(env.resolvePath(".git")) }

// ListLaneIDs lists the lanes that are on disk.
func (env *Env) ListLaneIDs() []string {
	env.t.Helper()
	ids, err := env.openStore().ListLaneIDs()
	env.requireNoError(err)
	return ids
}

// AssertInvariants checks the conditions that must be true once every lane has stopped:
//   - no process is running
//   - each file from write_tracked_file is reachable from a ref or is in its lane's worktree
//   - no iteration is committed twice, and a lane's branch has the commits that show lists
//   - main is at the old or new commit of the latest landing, and the checkout matches main
//   - a lane's usage equals the sum of the usage in its transcripts
func (env *Env) AssertInvariants() {
	env.t.Helper()
	if !pollUntil(20*time.Second, func() bool { return len(env.ListProcesses()) == 0 }) {
		env.t.Errorf("processes %v are still running", env.ListProcesses())
	}
	worktrees := map[string]string{}
	for _, id := range env.ListLaneIDs() {
		lane := env.ShowLane(id)
		worktrees[id] = lane.Worktree
		env.assertCommittedOnce(lane)
		env.assertUsageMatchesTranscripts(lane)
	}
	env.assertNoWorkLost(worktrees)
	env.AssertTargetConsistent()
}

func (env *Env) assertNoWorkLost(worktrees map[string]string) {
	env.t.Helper()
	reachable := map[string]bool{}
	for object := range strings.FieldsSeq(env.Git("rev-list", "--objects", "--no-object-names", "--glob=refs/*")) {
		reachable[object] = true
	}
	for line := range strings.Lines(env.ReadFile(env.ScratchPath("written"))) {
		lane, file, _ := strings.Cut(strings.TrimSpace(line), " ")
		blob := fmt.Appendf(nil, "blob %d\x00%s\n", len(file)+1, file)
		if !reachable[fmt.Sprintf("%x", sha1.Sum(blob))] && !reachable[fmt.Sprintf("%x", sha256.Sum256(blob))] && env.ReadFile(filepath.Join(worktrees[lane], file)) != file+"\n" {
			env.t.Errorf("file %s of lane %s is neither reachable from a ref nor in the worktree", file, lane)
		}
	}
}

func (env *Env) assertCommittedOnce(lane Lane) {
	env.t.Helper()
	var onBranch []string
	for _, tip := range slices.Compact([]string{lane.Branch, "main"}) {
		seen := map[string]bool{}
		log := env.Git("log", "--reverse", "--ignore-missing", "--grep=^"+git.LaneTrailer+": "+lane.ID+"$",
			"--format=%H %(trailers:key="+git.IterationTrailer+",valueonly,separator=%x2C)", git.HeadsPrefix+tip, "--")
		for line := range strings.Lines(log) {
			commit, n, _ := strings.Cut(strings.TrimSpace(line), " ")
			if seen[n] {
				env.t.Errorf("iteration %s of %s is on %s twice", n, lane.ID, tip)
			}
			seen[n] = true
			if tip == lane.Branch {
				onBranch = append(onBranch, commit)
			}
		}
	}
	if !slices.Equal(onBranch, lane.Commits) {
		env.t.Errorf("%s shows the commits %v, and its branch has %v", lane.ID, lane.Commits, onBranch)
	}
}

func (env *Env) assertUsageMatchesTranscripts(lane Lane) {
	env.t.Helper()
	laneDir := env.openStore().LaneDir(lane.ID)
	transcripts, _ := filepath.Glob(laneDir.Path("*.jsonl"))
	var cost float64
	var output int64
	for _, path := range transcripts {
		for line := range strings.Lines(env.ReadFile(path)) {
			var event struct {
				Type  string
				Cost  float64 `json:"total_cost_usd"`
				Usage struct {
					Output int64 `json:"output_tokens"`
				}
			}
			if json.Unmarshal([]byte(line), &event) == nil && event.Type == "result" {
				cost, output = cost+event.Cost, output+event.Usage.Output
			}
		}
	}
	if math.Abs(cost-lane.Usage.Cost.USD) > 1e-6 || output != lane.Usage.Output {
		env.t.Errorf("%s shows $%g and %d output tokens, and its transcripts have $%g and %d", lane.ID, lane.Usage.Cost.USD, lane.Usage.Output, cost, output)
	}
}

// hasCurrentBranchLane reports whether a lane commits to main, which needs no landing.
func (env *Env) hasCurrentBranchLane() bool {
	env.t.Helper()
	return slices.ContainsFunc(env.ListLaneIDs(), func(id string) bool { return env.ShowLane(id).Branch == "main" })
}

// AssertTargetConsistent checks that main is at the old or new commit of the latest landing record, and that the
// checkout matches main.
func (env *Env) AssertTargetConsistent() {
	env.t.Helper()
	landings, err := store.ReadJSONRecords[landing.Record](env.openStore().Path("landings.jsonl"))
	env.requireNoError(err)
	if len(landings) == 0 {
		if landed := env.Git("log", "--oneline", "--grep=^"+git.LaneTrailer, "main", "--"); landed != "" && !env.hasCurrentBranchLane() {
			env.t.Errorf("no landing is recorded, but main has lane commits: %s", landed)
		}
	} else if last, tip := landings[len(landings)-1], env.Git("rev-parse", "main"); tip != last.From && tip != last.To {
		env.t.Errorf("main is at %s, which does not match the latest landing record %+v", tip, last)
	}
	if changes := env.Git("status", "--porcelain", "--untracked-files=no", "--", ":!.nightlane"); changes != "" {
		env.t.Errorf("the checkout differs from main:\n%s", changes)
	}
}
