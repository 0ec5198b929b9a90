package main

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/nightlane/nightlane/runner/lanetest"
)

// timeCommand runs cmd, which must succeed, and returns the elapsed time.
func timeCommand(t *trial, cmd *exec.Cmd) time.Duration { return startTimedCommand(t, cmd)() }

// startTimedCommand is [timeCommand] in two steps.
func startTimedCommand(t *trial, cmd *exec.Cmd) (wait func() time.Duration) {
	// The output goes to a file, because the reader of a pipe would compete with cmd for a core.
	outputFile, err := os.CreateTemp(t.scratchDir, "")
	t.requireNoError(err)
	cmd.Stdout = outputFile
	cmd.Stderr = outputFile
	start := time.Now()
	t.requireNoError(cmd.Start())
	return func() time.Duration {
		defer os.Remove(outputFile.Name())
		defer outputFile.Close()
		err := cmd.Wait()
		elapsed := time.Since(start)
		if err != nil {
			output, _ := os.ReadFile(outputFile.Name())
			t.Fatalf("%.300q: %v\n%s", cmd.Args, err, output[max(len(output)-2000, 0):])
		}
		return elapsed
	}
}

// percentile returns the value that the given fraction of samples does not exceed.
func percentile[T cmp.Ordered](samples []T, fraction float64) T {
	index := min(int(fraction*float64(len(samples))), len(samples)-1)
	return slices.Sorted(slices.Values(samples))[index]
}

func median[T cmp.Ordered](samples []T) T { return percentile(samples, 0.5) }

// readKilobytes returns a field such as "Pss" from /proc/PID/FILE, or 0 if the process has exited.
func readKilobytes(pid int, file, field string) int {
	data, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, file))
	_, rest, _ := strings.Cut(string(data), "\n"+field+":")
	value, _, _ := strings.Cut(rest, "kB")
	kilobytes, _ := strconv.Atoi(strings.TrimSpace(value))
	return kilobytes
}

// peakMemory is the highest memory use of a run, in kilobytes.
type peakMemory struct {
	// caller is the RSS of the process that calls the agent. It includes the pages of the binary.
	caller int
	// follower is the anonymous RSS of the foreground command, if that is a different process.
	follower int
}

func (p peakMemory) String() string {
	if p.follower == 0 {
		return formatMemory(p.caller)
	}
	return fmt.Sprintf("%s (%s with `--detach`)", formatMemory(p.caller+p.follower), formatMemory(p.caller))
}

// samplePeakMemory polls the memory of commandPID, and of the agent's caller.
// getPeak returns the maximum of peak and of all samples so far.
func samplePeakMemory(t *trial, env *lanetest.Env, commandPID int, peak peakMemory) (getPeak func() peakMemory) {
	results := make(chan peakMemory)
	done := make(chan struct{})
	t.Cleanup(func() { close(done) })
	go func() {
		callerPID := 0
		ticks := time.Tick(10 * time.Millisecond)
		for {
			select {
			case results <- peak:
			case <-done:
				return
			case <-ticks:
				if callerPID == 0 {
					callerPID = findCallerPID(env)
				}
				peak.caller = max(peak.caller, readKilobytes(callerPID, "status", "VmHWM"))
				if callerPID != 0 && callerPID != commandPID {
					peak.follower = max(peak.follower, readKilobytes(commandPID, "status", "RssAnon"))
				}
			}
		}
	}()
	return func() peakMemory { return <-results }
}

// readCPUTime returns the CPU time of the threads of pid, and of the children that pid has waited for.
func readCPUTime(pid int) (total time.Duration) {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	// The program name, in parentheses, may contain spaces.
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(fields) > 14 {
		// These fields are cutime and cstime, in hundredths of a second.
		for _, field := range fields[13:15] {
			ticks, _ := strconv.Atoi(field)
			total += time.Duration(ticks) * 10 * time.Millisecond
		}
	}
	threadFiles, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", pid))
	for _, path := range threadFiles {
		var threadTime time.Duration
		data, _ := os.ReadFile(path)
		_, _ = fmt.Sscan(string(data), &threadTime)
		total += threadTime
	}
	return total
}

func formatDuration(d time.Duration) string {
	if d >= time.Second {
		return fmt.Sprintf("%.1f s", d.Seconds())
	}
	return fmt.Sprintf("%d ms", d.Round(time.Millisecond).Milliseconds())
}

func formatMilliseconds(d time.Duration) string { return fmt.Sprintf("%.1f ms", d.Seconds()*1000) }

func formatPercentiles(samples []time.Duration) string {
	return fmt.Sprintf("p50 %s, p99 %s", formatMilliseconds(median(samples)), formatMilliseconds(percentile(samples, 0.99)))
}

func formatRatio(d, floor time.Duration) string {
	return fmt.Sprintf("%.2fx", float64(d)/float64(floor))
}

func formatMemory(kilobytes int) string { return fmt.Sprintf("%d MB", (kilobytes+512)/1024) }

// findCallerPID returns the process that has called the agent, or 0 if the agent has not recorded its parent yet.
func findCallerPID(env *lanetest.Env) int {
	data, _ := os.ReadFile(env.ScratchPath("parent"))
	pid, _ := strconv.Atoi(strings.TrimSpace(string(data)))
	if pid != 1 {
		return pid
	}
	// The agent's parent is the init process of a sandbox, whose own parent reads the output.
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", env.FindHostPID(1)))
	_, parentField, _ := strings.Cut(string(status), "PPid:")
	var callerPID int
	_, _ = fmt.Sscan(parentField, &callerPID)
	return callerPID
}
