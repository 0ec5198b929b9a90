package main

import (
	"fmt"
	"os/exec"
	"strings"
	"time"

	"github.com/nightlane/nightlane/runner/hook"
	"github.com/nightlane/nightlane/runner/lanetest"
	"github.com/nightlane/nightlane/tui/tuitest"
)

const (
	// firstLaneFile is a file that the first lane of a stored night adds.
	firstLaneFile = "parts/1-part-1/rule1.go"
	// firstLaneWorktree is the worktree of that lane, relative to the repository.
	firstLaneWorktree = "../home/.local/state/nightlane/worktrees/repo/1-part-1"
)

func newScalingTable() table {
	return table{
		title:  "Every feature at the typical size and at ten times that",
		header: []string{"Feature", "Sizes", "CLI", "CLI, 10x", "Workstation", "Workstation, 10x"},
		workloads: []workload{
			{name: "tenfold-lanes", run: scaleStoredLanes().run},
			{name: "tenfold-live", run: scaleConflictingLanes().run},
			{name: "tenfold-iterations", run: scaleIterations().run},
			{name: "tenfold-diff", run: scaleDiff().run},
			{name: "tenfold-files", run: scaleFiles().run},
			{name: "tenfold-repositories", run: scaleRepositories().run},
			{name: "tenfold-backlog", run: scaleBacklog().run},
			{name: "tenfold-secrets", run: scaleScannedFileCount().run},
			{name: "tenfold-secret", run: scaleScannedFileSize().run},
		},
	}
}

// newDivergedEnv returns an Env with a stored night whose base branch has a newer commit, so no merge is a fast-forward.
func newDivergedEnv(t *trial, fileCount int, size nightSize) *lanetest.Env {
	env := newEnv(t, fileCount)
	writeNight(t, env, size)
	env.WriteFile("README.md", "# Sample\n\nChanged by day.\n")
	env.CommitAll("Work by day")
	return env
}

// measureLandingForm lands through the workstation. selectKeys open the form, and expected matches the result.
func measureLandingForm(selectKeys, expected string) measurement {
	return measureSteps(
		keyStep{keys: selectKeys + tuitest.Enter, expected: "has not moved yet"},
		keyStep{keys: tuitest.Enter, expected: expected},
	).requireFile(firstLaneFile, true)
}

func newLandFeature() feature {
	const expected = "landed 1-part-1 as a merge"
	return feature{
		name:        "land, verified",
		cli:         measureCommand("land 1", expected).requireFile(firstLaneFile, true),
		workstation: measureLandingForm("L", expected),
	}
}

func newUndoFeature() feature {
	const expected = "reset main to"
	steps := []keyStep{{keys: "u", expected: "Undo the landing"}, {keys: "y", expected: expected}}
	return feature{
		name:        "undo",
		cli:         measureCommand("undo", expected).requireFile(firstLaneFile, false),
		workstation: measureSteps(steps...).requireFile(firstLaneFile, false),
	}
}

// newPickCommand returns a pick of the first commitCount iterations of lane 1.
func newPickCommand(env *lanetest.Env, commitCount int, flags ...string) *exec.Cmd {
	args := append([]string{"pick"}, flags...)
	for i := range commitCount {
		args = append(args, fmt.Sprint("1:", i+1))
	}
	return env.Command(args...)
}

// newPredictionFeature predicts a pick of all commits of lane 1. countCommits returns their number.
func newPredictionFeature(name string, countCommits func(fixture) int) feature {
	return feature{
		name: name,
		cli: func(f fixture) time.Duration {
			return f.timeOutput(newPickCommand(f.env, countCommits(f), "--dry-run"), `(?m) clean$`, countCommits(f))
		},
		workstation: func(f fixture) time.Duration {
			return f.timeSteps(keyStep{keys: "r*G", expected: fmt.Sprintf(`\[x\] +%d .* clean`, countCommits(f))})
		},
	}
}

func scaleStoredLanes() scalingWorkload {
	timeFirstFrame := func(f fixture) time.Duration { return f.timeStartup(fmt.Sprintf(`\b%d done`, f.size)) }
	timeConflictOnScreen := func(f fixture) time.Duration {
		start := time.Now()
		screen := startWorkstation(f.t, f.env)
		screen.WaitForMatch(`\d done`)
		screen.Type("1g")
		screen.WaitForMatch("conflicts with main")
		return time.Since(start)
	}
	return scalingWorkload{
		typicalSize: 50,
		unit:        "stored lanes",
		newEnv: func(t *trial, laneCount int) *lanetest.Env {
			env := newDivergedEnv(t, 10, nightSize{lanes: laneCount, iterations: 10})
			env.WriteFile("parts/2-part-2/rule1.go", "package part\n")
			env.CommitAll("Conflict with the second lane")
			return env
		},
		maxRounds: 3,
		features: []feature{
			{name: "status", cli: measureListing("status", `\d+-part-\d+ +done`), workstation: timeFirstFrame},
			{name: "report", cli: measureListing("report", `nightlane land \d+`), workstation: measureKeys("t", `Timeline`)},
			{name: "inbox", cli: measureListing("inbox", "10 commits ready"), workstation: measureKeys("i", "(?s)10 commits ready.*enter open")},
			{name: "conflicts with the base", cli: measureCommand("report", "conflicts with main in"), workstation: timeConflictOnScreen},
			{name: "show", cli: measureCommand("show 1", "Step 10:")},
			newLandFeature(),
			newUndoFeature(),
			{name: "prune", cli: measureListing("prune", `keep .* modified`)},
		},
		destructiveFeatures: []feature{
			{name: "archive --all", cli: measureListing("archive --all", `-part-\d+ .*archived`).requireFile(firstLaneWorktree, false)},
			{name: "prune, all archived", cli: measureListing("prune", "archived until")},
		},
	}
}

func scaleConflictingLanes() scalingWorkload {
	const conflictPattern = `conflicts with \d+-goal`
	return scalingWorkload{
		typicalSize: 2,
		unit:        "active lanes",
		newEnv: func(t *trial, laneCount int) *lanetest.Env {
			env := newEnv(t, 100)
			env.SetAgentScript(`[ "$N" = 1 ] || wait_at_barrier "$NIGHTLANE_LANE"; echo "$NIGHTLANE_LANE" >README.md; report_progress Retitle`)
			for i := range laneCount {
				env.WaitForBarrier(env.StartLane(fmt.Sprint("goal", i), "--review", "off"))
			}
			t.Cleanup(env.KillProcesses)
			return env
		},
		maxRounds: 3,
		features: []feature{{
			name: "conflicts between every pair",
			cli: func(f fixture) time.Duration {
				return f.timeOutput(f.env.Command("status"), conflictPattern, f.size*(f.size-1))
			},
			workstation: measureFirstFrame(conflictPattern),
		}},
	}
}

func scaleIterations() scalingWorkload {
	const bytesPerTranscript = 250 << 10
	const denialLine = `{"type":"user","message":{"content":[{"type":"tool_result","is_error":true,"content":` +
		`"Nightlane refused this write: needle. Work within the contract, or ask a question if the goal needs it"}]}}` + "\n"
	var pickAll measurement = func(f fixture) time.Duration {
		return f.timeOutput(newPickCommand(f.env, f.size), fmt.Sprintf("landed %d commits", f.size), 1)
	}
	return scalingWorkload{
		typicalSize: 20,
		unit:        "iterations",
		newEnv: func(t *trial, iterations int) *lanetest.Env {
			env := newDivergedEnv(t, 100, nightSize{lanes: 1, iterations: iterations, transcriptBytes: int64(iterations) * bytesPerTranscript})
			path := openStore(env).LaneDir(formatLaneID(1)).TranscriptPath(1)
			env.WriteFile(path, denialLine+env.ReadFile(path))
			return env
		},
		maxRounds: 3,
		features: []feature{
			{name: "show", cli: measureListing("show 1", `Step \d+:`)},
			{name: "logs, 250 KB each", cli: measureListing("logs 1", "Turn 1:"), workstation: measureKeys("2g", "iteration 1 of")},
			{name: "search, to the first line", workstation: measureKeys("2/needle"+tuitest.Enter, "Found in iteration 1 ")},
			{name: "audit", cli: measureCommand("audit 1", "denied by the pre-tool hook: needle")},
			{name: "notes", cli: measureListing("notes 1", "is read before the lexer"), workstation: measureKeys("3g", "Rule 1 is read before")},
			newPredictionFeature("pick prediction, all commits", func(f fixture) int { return f.size }),
			{name: "pick, all commits", cli: pickAll.requireFile(firstLaneFile, true), workstation: measureLandingForm("r*L", `landed \d+ commits`)},
			newUndoFeature(),
		},
	}
}

func scaleDiff() scalingWorkload {
	timeLastLine := func(f fixture) time.Duration {
		return f.timeSteps(keyStep{keys: "r" + tuitest.Enter + "G", expected: fmt.Sprintf(`Row%d = `, f.size)})
	}
	return scalingWorkload{
		typicalSize: 5000,
		unit:        "lines",
		newEnv: func(t *trial, lineCount int) *lanetest.Env {
			env := newEnv(t, 100)
			var source strings.Builder
			for i := range lineCount {
				fmt.Fprintf(&source, "const Row%d = %[1]d\n", i+1)
			}
			env.WriteFile(env.ScratchPath("rows.go"), source.String())
			env.SetAgentScript(`cp "$SCRATCH/rows.go" .; report_done "Add rows"`)
			env.RunExpectingExit(0, "run", "rows", "--review", "off")
			return env
		},
		maxRounds: 3,
		features: []feature{
			{name: "diff, first screen", workstation: measureKeys("r", `Row1 = 1\b`)},
			{name: "diff, to its end", workstation: timeLastLine},
		},
	}
}

// measureHookDenial returns a measurement of the write hook, which must deny the tool call in event.
func measureHookDenial(event string) measurement {
	return func(f fixture) time.Duration {
		cmd := f.env.Command(hook.Subcommand, f.env.Repo, `{"protect":["src/**"]}`)
		cmd.Stdin = strings.NewReader(event)
		return f.timeOutput(cmd, `"deny"`, 1)
	}
}

func scaleFiles() scalingWorkload {
	const commitCount = 20
	const restoredFile = firstLaneWorktree + "/" + firstLaneFile
	archiveSteps := []keyStep{{keys: "X", expected: "Ignored files"}, {keys: "y", expected: "Archived 1 lane"}}
	return scalingWorkload{
		typicalSize: 5000,
		unit:        "files",
		newEnv: func(t *trial, fileCount int) *lanetest.Env {
			return newDivergedEnv(t, fileCount, nightSize{lanes: 1, iterations: commitCount})
		},
		maxRounds: 1,
		features: []feature{
			{name: "status", cli: measureCommand("status", "1-part-1 +done"), workstation: measureFirstFrame("1 done")},
			newPredictionFeature("pick prediction, 20 commits", func(fixture) int { return commitCount }),
			{name: "the hook, on one file", cli: measureHookDenial(`{"tool_name":"Write","tool_input":{"file_path":"src/d000/f1.txt"}}`)},
			{name: "the hook, on removing all", cli: measureHookDenial(`{"tool_name":"Bash","tool_input":{"command":"rm -rf src"}}`)},
			newLandFeature(),
			newUndoFeature(),
			{name: "prune", cli: measureCommand("prune", "keep .* modified")},
			{
				name:        "archive",
				cli:         measureCommand("archive 1", "1-part-1 .*archived").requireFile(firstLaneWorktree, false),
				workstation: measureSteps(archiveSteps...).requireFile(firstLaneWorktree, false),
			},
			{
				name:        "restore",
				cli:         measureCommand("restore 1", "1-part-1\n").requireFile(restoredFile, true),
				workstation: measureKeys("]U", "is restored").requireFile(restoredFile, true),
			},
		},
	}
}

func scaleRepositories() scalingWorkload {
	const lanesPerRepository = 10
	timeFirstFrame := func(f fixture) time.Duration {
		return f.timeStartup(fmt.Sprintf(`\b%d done`, lanesPerRepository*f.size), "--all")
	}
	return scalingWorkload{
		typicalSize: 2,
		unit:        "repositories",
		newEnv: func(t *trial, repositoryCount int) *lanetest.Env {
			env := newEnv(t, 0)
			for i := range repositoryCount {
				dir := fmt.Sprint("../repo", i)
				env.Git("clone", "--quiet", ".", dir)
				writeNight(t, env.WithDir(dir), nightSize{lanes: lanesPerRepository, iterations: 10, skipWorktrees: true})
				env.WithDir(dir).RunExpectingExit(0, "init")
			}
			return env.WithDir("../repo0")
		},
		maxRounds: 3,
		features: []feature{
			{name: "status --all", cli: measureListing("status --all", `\b1-part-1 +done`), workstation: timeFirstFrame},
			{name: "report --all", cli: measureListing("report --all", `nightlane land 1\b`)},
		},
	}
}

func scaleBacklog() scalingWorkload {
	return scalingWorkload{
		typicalSize: 100,
		unit:        "items",
		newEnv: func(t *trial, itemCount int) *lanetest.Env {
			env := newEnv(t, 100)
			lines := []string{"Keep each change small.\n\n## Backlog\n"}
			for i := 1; i <= itemCount; i++ {
				lines = append(lines, fmt.Sprintf("- [ ] Rework part %d (id: p%[1]d, max_cost: 2)\n  Move its rules behind the new interface.", i))
				if i%10 != 1 {
					lines = append(lines, fmt.Sprint("  after: p", i-1))
				}
			}
			env.WriteFile(".nightlane/crew.md", strings.Join(lines, "\n")+"\n")
			return env
		},
		maxRounds: 3,
		features: []feature{
			{name: "backlog", cli: measureListing("crew status", `(?m)^ +Rework part \d+`), workstation: measureKeys("b", `ready +Rework part 1\b`)},
		},
	}
}
