package main

import (
	"fmt"
	"os"
	"slices"
	"syscall"
	"time"
)

func newScreenTable() table {
	const (
		startupCeiling = "4x"
		memoryCeiling  = "60 MB"
		keyCeiling     = "33 ms for a key"
	)
	return table{
		title:  "A stored night, and the screen",
		header: []string{"Action", "Measured", "Baseline", "Ceiling"},
		workloads: []workload{
			{name: "night", run: measureStartup, ceilings: append(slices.Repeat([]string{startupCeiling}, 6), memoryCeiling)},
			{name: "keys", run: measureLatencyUnderLoad, ceilings: []string{keyCeiling, "", memoryCeiling}},
			{name: "memory", run: measureMemoryGrowth, ceilings: []string{memoryCeiling}},
			{name: "reading", run: measureLargeRecords, ceilings: slices.Repeat([]string{keyCeiling}, 4)},
		},
	}
}

// newFullNight returns a night of 50 lanes of 200 iterations.
func newFullNight(transcriptBytes int64) nightSize {
	return nightSize{lanes: 50, iterations: 200, transcriptBytes: transcriptBytes, skipWorktrees: true}
}

// measureStartup times the first frame, status and report on a stored night, as multiples of --version.
func measureStartup(t *trial) (rows [][]string) {
	env := newEnv(t, 100)
	writeNight(t, env, newFullNight(0))
	var rssSamples []int
	for _, gigabytes := range []int64{1, 10} {
		writeTranscripts(t, env, newFullNight(gigabytes<<30))
		syscall.Sync()
		var versionTimes, firstFrameTimes, statusTimes, reportTimes []time.Duration
		for range 3 * t.runCount {
			versionTimes = append(versionTimes, timeCommand(t, env.Command("--version")))
			statusTimes = append(statusTimes, timeCommand(t, env.Command("status")))
			reportTimes = append(reportTimes, timeCommand(t, env.Command("report")))
			t.runSubtrial(func(t *trial) {
				// Every run starts with all lanes unseen, as on the first morning.
				_ = os.Remove(openStore(env).Path("seen.json"))
				start := time.Now()
				screen := startWorkstation(t, env)
				firstFrameTimes = append(firstFrameTimes, screen.waitForText("the goal is met").Sub(start))
				screen.WaitForMatch("Turn ", "Learned")
				rssSamples = append(rssSamples, screen.readRSS())
			})
		}
		baseline := median(versionTimes)
		buildRow := func(action string, times []time.Duration) []string {
			return []string{
				fmt.Sprintf("%s, %d GB of transcripts", action, gigabytes),
				fmt.Sprintf("%s (%s)", formatRatio(median(times), baseline), formatMilliseconds(median(times))),
				"`--version`: " + formatMilliseconds(baseline),
			}
		}
		rows = append(rows, buildRow("First frame", firstFrameTimes), buildRow("`status`", statusTimes), buildRow("`report`", reportTimes))
	}
	return append(rows, []string{"Workstation memory (RSS) on that night", formatMemory(median(rssSamples)), ""})
}
