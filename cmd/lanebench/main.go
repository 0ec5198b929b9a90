// Lanebench measures the real nightlane binary against a floor, and against each peer
// whose path is given. It prints Markdown tables. It requires Linux.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"github.com/nightlane/nightlane/runner/proc"
)

// options are the settings of one run of the benchmark.
type options struct {
	// nightlane, gnhf and ralphex are the paths of the programs. A peer with an empty path is skipped.
	nightlane, gnhf, ralphex string
	// runCount is the number of samples of each measurement.
	runCount int
	// scratchDir contains every file that the benchmark creates.
	scratchDir string
}

// table is one Markdown table of the output.
type table struct {
	title     string
	header    []string
	workloads []workload
}

// workload produces one or more rows of a table.
type workload struct {
	name string
	run  func(t *trial) [][]string
	// ceilings has the highest acceptable result of each row, or "" for a row without one.
	// It is nil in a table without a Ceiling column.
	ceilings []string
}

func main() {
	var opts options
	flag.StringVar(&opts.nightlane, "nightlane", "nightlane", "`PATH` of the binary to measure")
	flag.StringVar(&opts.gnhf, "gnhf", "", "`PATH` of gnhf's dist/cli.mjs, which needs node")
	flag.StringVar(&opts.ralphex, "ralphex", "", "`PATH` of ralphex")
	flag.IntVar(&opts.runCount, "runs", 5, "report the median of `N` runs; the slowest workloads use fewer, and the fastest more")
	pattern := flag.String("only", "", "run only the workloads whose names match `REGEXP`")
	flag.Parse()
	if err := runBenchmark(opts, *pattern); err != nil {
		fmt.Fprintln(os.Stderr, "lanebench:", err)
		os.Exit(1)
	}
}

func runBenchmark(opts options, pattern string) error {
	if runtime.GOOS != "linux" {
		return fmt.Errorf("the benchmark reads /proc and requires Linux, not %s", runtime.GOOS)
	}
	if opts.runCount < 1 {
		return fmt.Errorf("-runs is %d, expected 1 or more", opts.runCount)
	}
	if err := opts.resolvePrograms(); err != nil {
		return err
	}
	tables, err := selectWorkloads([]table{newPeerTable(opts), newScreenTable(), newScalingTable()}, pattern)
	if err != nil {
		return err
	}
	opts.scratchDir, err = os.MkdirTemp("", "lanebench")
	if err != nil {
		return err
	}
	defer cleanUp(opts.scratchDir)
	// The measured programs run in separate sessions, which an interrupt from the terminal does not reach.
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, syscall.SIGINT, syscall.SIGTERM)
	go func() {
		<-interrupts
		cleanUp(opts.scratchDir)
		os.Exit(1)
	}()
	var errs []error
	for _, selected := range tables {
		errs = append(errs, runTable(opts, selected))
	}
	return errors.Join(errs...)
}

// resolvePrograms replaces the path of each program with an absolute path.
func (o *options) resolvePrograms() error {
	for _, program := range []*string{&o.nightlane, &o.gnhf, &o.ralphex} {
		if *program == "" {
			continue
		}
		path, err := exec.LookPath(*program)
		if err != nil {
			return fmt.Errorf("%w; build the program, and pass its path", err)
		}
		*program, err = filepath.Abs(path)
		if err != nil {
			return err
		}
	}
	return nil
}

// selectWorkloads returns tables with only the workloads whose names match pattern, and without the empty tables.
func selectWorkloads(tables []table, pattern string) (selected []table, err error) {
	matcher, err := regexp.Compile(pattern)
	if err != nil {
		return nil, fmt.Errorf("-only: %w", err)
	}
	var names []string
	for _, candidate := range tables {
		for _, w := range candidate.workloads {
			names = append(names, w.name)
		}
		candidate.workloads = slices.DeleteFunc(candidate.workloads, func(w workload) bool { return !matcher.MatchString(w.name) })
		if len(candidate.workloads) > 0 {
			selected = append(selected, candidate)
		}
	}
	if len(selected) == 0 {
		return nil, fmt.Errorf("-only %q matches none of the workloads: %v", pattern, names)
	}
	return selected, nil
}

// cleanUp kills every process that the benchmark started, and removes scratchDir.
func cleanUp(scratchDir string) {
	proc.KillTagged(proc.NewEnvTag(scratchDir))
	_ = os.RemoveAll(scratchDir)
}

// runTable runs the workloads of selected and prints their rows. A failed workload does not skip the others.
func runTable(opts options, selected table) error {
	fmt.Printf("### %s\n\n", selected.title)
	printRow(selected.header)
	printRow(slices.Repeat([]string{"---"}, len(selected.header)))
	var errs []error
	for _, w := range selected.workloads {
		err := runTrial(opts, func(t *trial) {
			for i, row := range w.run(t) {
				if w.ceilings != nil {
					row = append(row, w.ceilings[i])
				}
				printRow(row)
			}
		})
		if err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", w.name, err))
		}
	}
	fmt.Println()
	return errors.Join(errs...)
}

func printRow(cells []string) { fmt.Println("| " + strings.Join(cells, " | ") + " |") }
