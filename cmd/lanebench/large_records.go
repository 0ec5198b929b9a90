package main

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/nightlane/nightlane/runner/lanetest"
	"github.com/nightlane/nightlane/tui/tuitest"
)

// recordSize is the size of a lane's records.
type recordSize struct {
	transcriptMegabytes int
	notesBytes          int
}

// viewLatency is the response of the workstation when the user opens one view.
type viewLatency struct {
	firstScreen time.Duration
	// slowestKey is the slowest response to the keys that follow.
	slowestKey time.Duration
}

// measureLargeRecords compares a lane with very large records to one whose records only just fill the screen.
func measureLargeRecords(t *trial) (rows [][]string) {
	largeEnv := newRecordsEnv(t, recordSize{transcriptMegabytes: 500, notesBytes: 1 << 20})
	smallEnv := newRecordsEnv(t, recordSize{transcriptMegabytes: 1, notesBytes: 4 << 10})
	syscall.Sync()
	var largeRuns, smallRuns [][]viewLatency
	for range 3 * t.runCount {
		t.runSubtrial(func(t *trial) { largeRuns = append(largeRuns, timeViews(t, largeEnv)) })
		t.runSubtrial(func(t *trial) { smallRuns = append(smallRuns, timeViews(t, smallEnv)) })
	}
	// The titles are in the order of timeViews.
	titles := []string{
		"1 MB of notes",
		"Jump to the start of a 500 MB transcript",
		"Search it, for a match nearby",
		"Search it, for a match at its far end",
	}
	for view, title := range titles {
		rows = append(rows, []string{title, formatViewLatency(largeRuns, view), "small: " + formatViewLatency(smallRuns, view)})
	}
	return rows
}

// formatViewLatency formats the medians of the element at index view of each of runs.
func formatViewLatency(runs [][]viewLatency, view int) string {
	var firstScreenTimes, keyTimes []time.Duration
	for _, latencies := range runs {
		firstScreenTimes = append(firstScreenTimes, latencies[view].firstScreen)
		keyTimes = append(keyTimes, latencies[view].slowestKey)
	}
	return fmt.Sprintf("shown in %s; slowest key %s", formatDuration(median(firstScreenTimes)), formatDuration(median(keyTimes)))
}

// newRecordsEnv returns an Env with a lane of the given size, and a second lane on which the workstation opens.
func newRecordsEnv(t *trial, size recordSize) *lanetest.Env {
	env := newEnv(t, 100)
	env.RunExpectingExit(0, "run", "subject", "--review", "off")
	env.RunExpectingExit(0, "run", "other", "--review", "off")
	dir := openStore(env).LaneDir("1-subject")

	var notes strings.Builder
	for n := 1; notes.Len() < size.notesBytes; n++ {
		fmt.Fprintf(&notes, "## Iteration %d\n\n%s\n\n- `Rule%[1]d` is read **before** the lexer is set up\n\n", n, formatIterationSummary(n))
	}
	env.WriteFile(dir.NotesPath(), notes.String()+"The last note\n")

	file, err := os.Create(dir.TranscriptPath(1))
	t.requireNoError(err)
	defer file.Close()
	chunks := slices.Concat(
		[]string{formatMessageLine("The first words"), formatMessageLine("A distant needle")},
		slices.Repeat([]string{string(generateTranscript(1 << 20))}, size.transcriptMegabytes),
		[]string{formatMessageLine("A nearby needle"), string(generateTranscript(200 << 10)), formatMessageLine("The last words")},
	)
	for _, chunk := range chunks {
		_, err := file.WriteString(chunk)
		t.requireNoError(err)
	}
	return env
}

// timeViews opens a workstation, and times the notes, the start of the transcript, and two searches.
func timeViews(t *trial, env *lanetest.Env) []viewLatency {
	screen := startWorkstation(t, env)
	screen.waitForText("2-other")
	screen.Type("1", "G")
	screen.WaitForMatch("▌ 2-other", "Iteration 1")
	timeView := func(key, expected string) viewLatency {
		firstScreen := screen.timeKeys(key, expected)
		return viewLatency{firstScreen: firstScreen, slowestKey: screen.timeSlowestKey()}
	}
	typeQuery := func(query string) {
		screen.timeKeys("G", "The last words")
		screen.Type("/")
		screen.timeKeys(query, query)
	}

	notes := timeView("k", "The last note")
	screen.Type("2")
	transcriptStart := timeView("g", "The first words")
	typeQuery("nearby needle")
	nearbySearch := timeView(tuitest.Enter, "A nearby needle")

	// The distant search runs twice: once to time the search, and once to time keys while it runs.
	typeQuery("distant needle")
	distantSearch := viewLatency{firstScreen: screen.timeKeys(tuitest.Enter, "A distant needle")}
	screen.timeKeys("G", "The last words")
	screen.Type("f")
	distantSearch.slowestKey = screen.timeSlowestKey()
	screen.waitForText("A distant needle")
	return []viewLatency{notes, transcriptStart, nearbySearch, distantSearch}
}
