package main

import (
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/nightlane/nightlane/runner/lanetest"
)

// scaleFactor is the ratio of the large input to the typical input.
const scaleFactor = 10

// scalingWorkload measures features at two sizes of one dimension of the input.
type scalingWorkload struct {
	typicalSize int
	unit        string
	newEnv      func(t *trial, size int) *lanetest.Env
	// maxRounds limits how often features are measured. One round, in order, must restore the initial state.
	maxRounds int
	features  []feature
	// destructiveFeatures change the state permanently, so they are measured last, once, and only through the CLI.
	destructiveFeatures []feature
}

// feature is one row of the table. cli or workstation is nil if that interface lacks the feature.
type feature struct {
	name        string
	cli         measurement
	workstation measurement
}

// measurement uses a feature once and returns the elapsed time. It fails the trial if the result is wrong.
type measurement func(f fixture) time.Duration

// fixture is an Env that was built with the given size.
type fixture struct {
	t    *trial
	env  *lanetest.Env
	size int
}

func (w scalingWorkload) run(t *trial) (rows [][]string) {
	largeSize := scaleFactor * w.typicalSize
	typicalCLI, typicalWorkstation := w.measureSize(t, w.typicalSize)
	largeCLI, largeWorkstation := w.measureSize(t, largeSize)
	sizes := fmt.Sprintf("%s and %s %s", humanize.Comma(int64(w.typicalSize)), humanize.Comma(int64(largeSize)), w.unit)
	for _, measured := range slices.Concat(w.features, w.destructiveFeatures) {
		row := []string{measured.name, sizes}
		for _, samples := range []samplesByFeature{typicalCLI, largeCLI, typicalWorkstation, largeWorkstation} {
			row = append(row, samples.formatMedian(measured.name))
		}
		rows = append(rows, row)
	}
	return rows
}

// samplesByFeature maps the name of a feature to its measured times.
type samplesByFeature map[string][]time.Duration

// formatMedian returns "" for a feature without samples.
func (s samplesByFeature) formatMedian(name string) string {
	if len(s[name]) == 0 {
		return ""
	}
	return formatDuration(median(s[name]))
}

func (w scalingWorkload) measureSize(t *trial, size int) (cliSamples, workstationSamples samplesByFeature) {
	cliSamples = samplesByFeature{}
	workstationSamples = samplesByFeature{}
	t.runSubtrial(func(t *trial) {
		env := w.newEnv(t, size)
		ageRepository(env)
		addSample := func(samples samplesByFeature, name string, measure measurement) {
			if measure != nil {
				t.runSubtrial(func(t *trial) { samples[name] = append(samples[name], measure(fixture{t: t, env: env, size: size})) })
			}
		}
		for range min(t.runCount, w.maxRounds) {
			for _, measured := range w.features {
				addSample(cliSamples, measured.name, measured.cli)
			}
			for _, measured := range w.features {
				addSample(workstationSamples, measured.name, measured.workstation)
			}
		}
		for _, measured := range w.destructiveFeatures {
			addSample(cliSamples, measured.name, measured.cli)
		}
	})
	return cliSamples, workstationSamples
}

// timeOutput times cmd, which must succeed, and whose output must match pattern expectedCount times.
func (f fixture) timeOutput(cmd *exec.Cmd, pattern string, expectedCount int) time.Duration {
	start := time.Now()
	output := f.env.RunCommand(cmd)
	elapsed := time.Since(start)
	actualCount := len(regexp.MustCompile(pattern).FindAllStringIndex(output.Stdout+output.Stderr, -1))
	if actualCount != expectedCount || output.ExitCode != 0 {
		f.t.Fatalf("%.200q: expected exit code 0 and %d matches of %q, found %d:\n%.2000s", cmd.Args, expectedCount, pattern, actualCount, output)
	}
	return elapsed
}

// timeStartup times the workstation from its start until the screen matches pattern.
func (f fixture) timeStartup(pattern string, args ...string) time.Duration {
	start := time.Now()
	startWorkstation(f.t, f.env, args...).WaitForMatch(pattern)
	return time.Since(start)
}

// keyStep is keys to type, and the pattern that the screen must then match.
type keyStep struct{ keys, expected string }

// timeSteps opens the workstation and selects the first lane, and then times steps.
func (f fixture) timeSteps(steps ...keyStep) time.Duration {
	screen := startWorkstation(f.t, f.env)
	screen.WaitForMatch(`\d (done|running)|\d archived|No lanes yet`)
	screen.Type("1g")
	// A user does not type within the first frames, so the measurement excludes the work of the startup.
	time.Sleep(100 * time.Millisecond)
	start := time.Now()
	for _, step := range steps {
		if regexp.MustCompile(step.expected).MatchString(screen.Text()) {
			f.t.Fatalf("the screen matches %q before the keys %q:\n%s", step.expected, step.keys, screen.Text())
		}
		screen.Type(step.keys)
		screen.WaitForMatch(step.expected)
	}
	return time.Since(start)
}

// measureKeys returns a measurement of one [keyStep].
func measureKeys(keys, expected string) measurement {
	return measureSteps(keyStep{keys: keys, expected: expected})
}

func measureSteps(steps ...keyStep) measurement {
	return func(f fixture) time.Duration { return f.timeSteps(steps...) }
}

func measureFirstFrame(pattern string) measurement {
	return func(f fixture) time.Duration { return f.timeStartup(pattern) }
}

// measureCommand returns a measurement of commandLine, which must print pattern once.
func measureCommand(commandLine, pattern string) measurement {
	return func(f fixture) time.Duration {
		return f.timeOutput(f.env.Command(strings.Fields(commandLine)...), pattern, 1)
	}
}

// measureListing returns a measurement of commandLine, which must print pattern once for each unit of the size.
func measureListing(commandLine, pattern string) measurement {
	return func(f fixture) time.Duration {
		return f.timeOutput(f.env.Command(strings.Fields(commandLine)...), pattern, f.size)
	}
}

// requireFile extends m with a check of whether path exists afterwards.
func (m measurement) requireFile(path string, expected bool) measurement {
	return func(f fixture) time.Duration {
		elapsed := m(f)
		if actual := f.env.FileExists(path); actual != expected {
			f.t.Fatalf("%s exists: expected %t, actual %t", path, expected, actual)
		}
		return elapsed
	}
}
