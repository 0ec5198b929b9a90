package main

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/nightlane/nightlane/runner/lanetest"
)

const activeLaneCount = 8

// measureLatencyUnderLoad times keys and agent output in a workstation with a stored night and active lanes.
func measureLatencyUnderLoad(t *trial) [][]string {
	env := newEnv(t, 100)
	night := newFullNight(0)
	writeNight(t, env, night)
	ids, pipes := startPipedLanes(t, env, night.lanes+1)
	syscall.Sync()
	screen := startWorkstation(t, env)
	screen.waitForText("running")
	screen.Type("1", "G", strings.Repeat("k", activeLaneCount-1))
	screen.waitForText("▌ " + ids[0])

	idleKeyTimes := timeLaneSelection(screen, ids)
	idleLineTimes := timeAgentLines(t, screen, pipes[0], "Idle")
	stopOtherLanes := startOutputLoad(pipes[1:])
	busyLineTimes := timeAgentLines(t, screen, pipes[0], "Busy")
	stopFirstLane := startOutputLoad(pipes[:1])
	busyKeyTimes := timeLaneSelection(screen, ids)
	rss := screen.readRSS()
	stopFirstLane()
	megabytesPerSecond := stopOtherLanes()
	return [][]string{
		{
			fmt.Sprintf("Key to frame, while 8 lanes each print %.1f MB/s", megabytesPerSecond),
			formatPercentiles(busyKeyTimes),
			"idle: " + formatPercentiles(idleKeyTimes),
		},
		{"Agent's line to screen, while the other 7 print", formatPercentiles(busyLineTimes), "idle: " + formatPercentiles(idleLineTimes)},
		{"Workstation memory (RSS) after both", formatMemory(rss), ""},
	}
}

// startPipedLanes starts lanes whose agents print whatever is written to pipes. firstNumber is the next lane number.
func startPipedLanes(t *trial, env *lanetest.Env, firstNumber int) (ids []string, pipes []*os.File) {
	env.SetAgentScript(`exec cat "$SCRATCH/pipe-${NIGHTLANE_LANE%%-*}"`)
	for i := range activeLaneCount {
		path := env.ScratchPath(fmt.Sprint("pipe-", firstNumber+i))
		t.requireNoError(syscall.Mkfifo(path, 0o600))
		ids = append(ids, env.StartLane("live", "--review", "off"))
		pipe, err := os.OpenFile(path, os.O_RDWR, 0)
		t.requireNoError(err)
		t.Cleanup(func() { pipe.Close() })
		pipes = append(pipes, pipe)
	}
	t.Cleanup(env.KillProcesses)
	env.WaitUntil("the agents run", func() bool { return len(env.ListCalls()) == activeLaneCount })
	// The idle measurements must also render a full screen of output.
	for _, pipe := range pipes {
		_, err := pipe.Write(generateTranscript(200 << 10))
		t.requireNoError(err)
	}
	return ids, pipes
}

// timeLaneSelection moves the selection down and up through ids repeatedly. It starts and ends on ids[0].
func timeLaneSelection(screen workstation, ids []string) (times []time.Duration) {
	for range 22 {
		for _, id := range ids[1:] {
			times = append(times, screen.timeKeys("j", "▌ "+id))
		}
		for _, id := range slices.Backward(ids[:len(ids)-1]) {
			times = append(times, screen.timeKeys("k", "▌ "+id))
		}
	}
	return times
}

// timeAgentLines times messages from pipe to the screen. prefix distinguishes them from those of an earlier call.
func timeAgentLines(t *trial, screen workstation, pipe *os.File, prefix string) (times []time.Duration) {
	for i := range 300 {
		message := fmt.Sprintf("%s %d.", prefix, i+1)
		start := waitForRandomPhase()
		_, err := pipe.WriteString(formatMessageLine(message))
		t.requireNoError(err)
		times = append(times, screen.waitForText("Message  "+message).Sub(start))
	}
	return times
}

// startOutputLoad writes 1 MB per second to each of pipes until stop is called. stop returns the rate that was reached.
func startOutputLoad(pipes []*os.File) (stop func() (megabytesPerSecond float64)) {
	const megabyte = 1 << 20
	lines := slices.Collect(strings.Lines(string(generateTranscript(megabyte))))
	done := make(chan struct{})
	start := time.Now()
	sentBytes := 0
	var writer sync.WaitGroup
	writer.Go(func() {
		index := 0
		ticks := time.Tick(10 * time.Millisecond)
		for {
			select {
			case <-done:
				return
			case <-ticks:
			}
			var batch []byte
			for sentBytes < int(time.Since(start).Seconds()*megabyte) {
				batch = append(batch, lines[index]...)
				sentBytes += len(lines[index])
				index = (index + 1) % len(lines)
			}
			for _, pipe := range pipes {
				_, _ = pipe.Write(batch)
			}
		}
	})
	return func() float64 {
		close(done)
		writer.Wait()
		return float64(sentBytes) / megabyte / time.Since(start).Seconds()
	}
}

// measureMemoryGrowth samples the workstation's memory while lanes run a night's iterations as fast as they can.
func measureMemoryGrowth(t *trial) [][]string {
	const iterations = 200
	const totalCalls = activeLaneCount * iterations
	env := newEnv(t, 100)
	env.WriteFile(env.ScratchPath("output"), string(generateTranscript(100<<10)))
	env.SetAgentScript(`wait_at_barrier all; cat "$SCRATCH/output"; echo $N >"$NIGHTLANE_LANE.txt"
report_progress "Step $N" "\"key_learnings\":[\"Rule $N is read before the lexer is set up\"]"`)
	for range activeLaneCount {
		env.StartLane("long", "--review", "off", "--verify", "true", "--max-iterations", fmt.Sprint(iterations))
	}
	screen := startWorkstation(t, env)
	screen.waitForText("running")
	env.ReleaseBarrier("all")

	var peakByQuarter [4]int
	callCount := 0
	lastProgress := time.Now()
	for callCount < totalCalls {
		quarter := callCount * len(peakByQuarter) / totalCalls
		peakByQuarter[quarter] = max(peakByQuarter[quarter], screen.readRSS())
		if currentCount := len(env.ListCalls()); currentCount > callCount {
			callCount = currentCount
			lastProgress = time.Now()
		} else if time.Since(lastProgress) > time.Minute {
			t.Fatalf("no agent call started for a minute, after %d of %d:\n%s", callCount, totalCalls, screen.Text())
		}
		time.Sleep(100 * time.Millisecond)
	}
	screen.WaitForMatch(fmt.Sprint(activeLaneCount, " stopped"))
	return [][]string{{
		"Workstation memory (RSS), last quarter of 8 active lanes of 200 iterations",
		formatMemory(peakByQuarter[3]),
		"first quarter: " + formatMemory(peakByQuarter[0]) + "; second: " + formatMemory(peakByQuarter[1]),
	}}
}
