package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/lanetest"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/store"
)

// nightSize is the size of a generated night. Each lane has met its goal with one commit per iteration, and has not landed.
type nightSize struct {
	lanes, iterations int
	// transcriptBytes is the total size of all transcripts.
	transcriptBytes int64
	// skipWorktrees omits the worktrees, which are the slowest part to create.
	skipWorktrees bool
}

// formatLaneID returns the id of a generated lane. number starts at 1.
func formatLaneID(number int) string { return fmt.Sprintf("%d-part-%[1]d", number) }

func formatIterationSummary(iteration int) string {
	return fmt.Sprintf("Step %d: move the parser's next rule behind the new interface", iteration)
}

func openStore(env *lanetest.Env) store.Store { return store.New(filepath.Join(env.Repo, ".git")) }

// writeNight generates a night that has just ended. env must have no lanes.
func writeNight(t *trial, env *lanetest.Env, size nightSize) {
	// The settings come from a real lane, so that they match the measured binary.
	sampleEnv := newEnv(t, 0)
	sampleEnv.RunExpectingExit(0, "run", "sample", "--verify", "true", "--review", "off", "--max-iterations", "none")
	sample, err := ledger.Load(openStore(sampleEnv).LaneDir("1-sample").LedgerPath())
	t.requireNoError(err)
	spec := sample.State.Spec
	spec.BaseCommit = env.Git("rev-parse", "HEAD")
	spec.Checkout = env.Repo
	commits := importCommits(t, env, size, spec.BaseCommit)
	for i := range size.lanes {
		spec.ID = formatLaneID(i + 1)
		spec.Title = fmt.Sprint("Rework part ", i+1)
		spec.Branch = git.LaneBranchPrefix + spec.ID
		spec.Worktree = filepath.Join(env.Home, ".local/state/nightlane/worktrees/repo", spec.ID)
		writeLane(t, env, spec, commits[i*size.iterations:][:size.iterations])
		if !size.skipWorktrees {
			env.Git("worktree", "add", "--quiet", spec.Worktree, spec.Branch)
		}
	}
	writeTranscripts(t, env, size)
	// A real lane writes its ledger cache when it ends. Here the first reader does.
	env.RunExpectingExit(0, "status")
}

// importCommits creates the branch of each lane, and returns the commits ordered by lane and then by iteration.
func importCommits(t *trial, env *lanetest.Env, size nightSize, baseCommit string) []string {
	var script bytes.Buffer
	writeData := func(data string) { fmt.Fprintf(&script, "data %d\n%s\n", len(data), data) }
	for i := range size.lanes * size.iterations {
		id := formatLaneID(i/size.iterations + 1)
		iteration := i%size.iterations + 1
		ref := git.HeadsPrefix + git.LaneBranchPrefix + id
		fmt.Fprintf(&script, "commit %s\nmark :%d\ncommitter Test <test@example.com> %d +0000\n", ref, i+1, time.Now().Unix())
		writeData(fmt.Sprintf("nightlane #%d: %s\n\n%s\n", iteration, formatIterationSummary(iteration), git.FormatTrailers(id, iteration)))
		if iteration == 1 {
			fmt.Fprintln(&script, "from", baseCommit)
		}
		fmt.Fprintf(&script, "M 100644 inline parts/%s/rule%d.go\n", id, iteration%20)
		writeData(fmt.Sprintf("package part\n\n// Rule%d reads the next token.\nfunc Rule%[1]d() int { return %d }\n", iteration%20, iteration))
		fmt.Fprintf(&script, "get-mark :%d\n", i+1)
	}
	cmd := env.Program("git", "fast-import", "--quiet")
	cmd.Stdin = &script
	output := env.RunCommand(cmd)
	if output.ExitCode != 0 {
		t.Fatalf("git fast-import: %s", output.Stderr)
	}
	return strings.Fields(output.Stdout)
}

// writeLane writes the ledger, the goal and the notes of a lane with one iteration for each of commits.
func writeLane(t *trial, env *lanetest.Env, spec ledger.Spec, commits []string) {
	const nightDuration = 7 * time.Hour
	const eventsPerIteration = 5
	builder := &ledgerBuilder{
		t:        t,
		now:      time.Now().UTC().Add(-nightDuration),
		interval: nightDuration / time.Duration(eventsPerIteration*len(commits)+10),
	}
	builder.addEvent(ledger.Event{Type: ledger.EventCreated, Version: ledger.FormatVersion, Spec: &spec})
	builder.addEvent(ledger.Event{Type: ledger.EventStarted})
	builder.addEvent(ledger.Event{Type: ledger.EventPrepared})
	builder.addEvent(ledger.Event{Type: ledger.EventBaselined, Checks: newPassedChecks(0)})
	var notes strings.Builder
	fmt.Fprintf(&notes, "# %s\n", spec.Title)
	head := spec.BaseCommit
	for i, commit := range commits {
		result := newResult(i+1, i == len(commits)-1)
		builder.addIteration(i+1, head, commit, result)
		fmt.Fprintf(&notes, "\n## Iteration %d: committed %.7s\n\n%s\n\nLearned:\n\n- %s\n", i+1, commit, result.Summary, result.Learnings[0])
		head = commit
	}
	evidence := &ledger.Evidence{Commit: head, AfterIteration: len(commits)}
	builder.addEvent(ledger.Event{Type: ledger.EventEvidenceRecorded, Evidence: evidence, Checks: newPassedChecks(len(commits))})
	builder.addEvent(ledger.Event{Type: ledger.EventEnded, State: ledger.StateDone, Reason: ledger.ReasonGoalMet, Text: "the goal is met"})

	dir := openStore(env).LaneDir(spec.ID)
	env.WriteFile(dir.LedgerPath(), builder.content.String())
	env.WriteFile(dir.GoalPath(), spec.Title+"\n")
	env.WriteFile(dir.NotesPath(), notes.String())
}

func newResult(iteration int, done bool) ledger.Result {
	return ledger.Result{
		Success:   true,
		Done:      done,
		Summary:   formatIterationSummary(iteration),
		Changes:   []string{fmt.Sprintf("Rule %d goes through the interface, and has a test of its own", iteration)},
		Learnings: []string{fmt.Sprintf("Rule %d is read before the lexer is set up, so it must not ask for the next token", iteration)},
	}
}

func newPassedChecks(iteration int) []ledger.Check {
	return []ledger.Check{{Command: "true", Passed: true, Duration: time.Second, Log: store.IterationFileName(iteration, "verify-1.log")}}
}

// ledgerBuilder encodes a ledger in memory. A [ledger.Writer] would sync to disk, and give each event the current time.
type ledgerBuilder struct {
	t       *trial
	content bytes.Buffer
	// seq and now belong to the latest event. interval is the time between two events.
	seq      int
	now      time.Time
	interval time.Duration
}

func (b *ledgerBuilder) addEvent(event ledger.Event) {
	b.seq++
	b.now = b.now.Add(b.interval)
	event.Seq = b.seq
	event.At = b.now
	event.ActiveDuration = time.Duration(b.seq) * b.interval
	b.t.requireNoError(json.NewEncoder(&b.content).Encode(event))
}

// addIteration adds the events of iteration n, which creates commit on top of parent.
func (b *ledgerBuilder) addIteration(n int, parent, commit string, result ledger.Result) {
	it := &ledger.Iteration{
		IterationSummary: ledger.IterationSummary{N: n, Role: ledger.RoleWork, Agent: "claude", StartedAt: b.now},
		IterationDetail:  ledger.IterationDetail{StartCommit: parent},
	}
	b.addEvent(ledger.Event{Type: ledger.EventIterationStarted, Iteration: it})

	it.Session = "00000000-0000-4000-8000-" + commit[:12]
	it.Usage = ledger.Usage{Input: 900, CacheWrite: 4000, CacheRead: 60_000, Output: 2000, Cost: ledger.KnownCost(0.05)}
	it.Result = result
	b.addEvent(ledger.Event{Type: ledger.EventAgentExited, Iteration: it})
	b.addEvent(ledger.Event{Type: ledger.EventStepStarted, Text: "verify: true"})

	it.Checks = newPassedChecks(n)
	it.Size = ledger.Size{Files: 1, Added: 1, Removed: 1}
	// Nothing reads the tree of a committed iteration, so the commit id is a sufficient placeholder.
	it.Tree = commit
	b.addEvent(ledger.Event{Type: ledger.EventCommitStarted, Iteration: it})

	it.Outcome = ledger.OutcomeCommitted
	it.Commit = commit
	it.EndedAt = b.now
	b.addEvent(ledger.Event{Type: ledger.EventIterationFinished, Iteration: it})
}

// writeTranscripts replaces every transcript of a night. Those after the first gigabyte are hard links, to save disk space.
func writeTranscripts(t *trial, env *lanetest.Env, size nightSize) {
	count := size.lanes * size.iterations
	content := generateTranscript(int(size.transcriptBytes / int64(count)))
	var linkTargets []string
	for i := range count {
		path := openStore(env).LaneDir(formatLaneID(i/size.iterations + 1)).TranscriptPath(i%size.iterations + 1)
		_ = os.Remove(path)
		if i*len(content) < 1<<30 {
			linkTargets = append(linkTargets, path)
			t.requireNoError(os.WriteFile(path, content, 0o600))
		} else {
			t.requireNoError(os.Link(linkTargets[i%len(linkTargets)], path))
		}
	}
}

// generateTranscript returns at least minBytes of Claude Code's output: messages, tool calls and their results.
func generateTranscript(minBytes int) []byte {
	var turns bytes.Buffer
	for n := 1; n == 1 || turns.Len() < min(minBytes, 1<<20); n++ {
		fmt.Fprintf(&turns, `{"type":"assistant","message":{"id":"m%d","content":[{"type":"text","text":"Turn %[1]d: the parser reads the next token, so its test comes next."}]}}
{"type":"assistant","message":{"id":"m%[1]d","content":[{"type":"tool_use","id":"t%[1]d","name":"Bash","input":{"command":"go test ./parser -run Rule%[1]d"}}]}}
{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"t%[1]d","content":"%s"}]}}
`, n, strings.Repeat(`=== RUN   TestRule/reads_the_next_token\n`, 40))
	}
	repeatCount := max((minBytes+turns.Len()-1)/turns.Len(), 1)
	return slices.Repeat(turns.Bytes(), repeatCount)
}

// formatMessageLine returns the transcript line of an assistant message of Claude Code.
func formatMessageLine(message string) string {
	return `{"type":"assistant","message":{"id":"m","content":[{"type":"text","text":"` + message + `"}]}}` + "\n"
}
