package main_test

import (
	"strings"
	"testing"
)

func TestUsageError_IncludesRemedy(t *testing.T) {
	env := newParallelEnv(t, "")
	for line, remedy := range map[string]string{
		"staus":                     "did you mean status?",
		"ls":                        "did you mean status?",
		"version":                   "--version",
		"xyzzy":                     "nightlane --help",
		"help xyzzy":                "nightlane --help",
		"crew sttart":               "did you mean start",
		"completion tcsh":           "expected bash, zsh or fish",
		"land":                      "LANE is missing; find its number with nightlane status",
		"steer 1":                   "TEXT is missing. Example: nightlane steer 7",
		"status 1":                  `unexpected argument "1"`,
		"run fix the tests":         "put quotes",
		"run x --max-cots 1":        "did you mean --max-cost?",
		"status --xyzzy":            "see: nightlane status --help",
		"run x --detach --headless": "--detach and --headless cannot be combined",
		"logs 1 -n x":               `--iteration cannot be "x": expected an integer`,
		"report --since noon":       `--since cannot be "noon": expected a duration`,
		"answer 1 A --again --redo": "cannot be combined",
		"run --file nope.md":        "--file must name a text file",
	} {
		assertContains(t, line, env.RunExpectingExit(2, strings.Fields(line)...).Stderr, remedy)
	}
	assertContains(t, "a goal alone", env.RunExpectingExit(2, "Fix the tests").Stderr, "nightlane run")
}

func TestHelp_IsWrappedAndGrouped(t *testing.T) {
	help := newParallelEnv(t, "").RunExpectingExit(0, "run", "--help").Stdout
	assertContains(t, "help", help, "\nExamples:\n", "\nLimits:\n      --max-iterations N", "--verify CMD")
	for line := range strings.SplitSeq(help, "\n") {
		if len(line) > 110 {
			t.Errorf("help line is longer than 110 bytes: %s", line)
		}
	}
}

func TestNextAction_ResumesLaneAtLimit(t *testing.T) {
	env := newParallelEnv(t, `case $N in 1) report_failure No ;; *) write_step_file; report_done Last ;; esac`)
	const next = "nightlane resume 1 --max-iterations 2"
	assertContains(t, "summary", env.RunExpectingExit(0, "run", "Trim it", "--max-iterations", "1").Stdout, next)
	assertContains(t, "report", env.RunExpectingExit(0, "report").Stdout, next)
	assertContains(t, "inbox", env.RunExpectingExit(0, "inbox").Stdout, next)
	env.RunExpectingExit(0, strings.Fields(next)[1:]...)
	env.WaitForState("1", "done")
}

func TestLogs_ReportsThatAgentWasNeverCalled(t *testing.T) {
	env := newParallelEnv(t, "")
	env.CommitConfig("setup: [exit 9]")
	assertNotContains(t, "summary", env.RunExpectingExit(1, "run", "Trim it").Stdout, "nightlane logs")
	assertContains(t, "logs", env.RunExpectingExit(0, "logs", "1").Stderr, "has not been called", "exit 9")
}
