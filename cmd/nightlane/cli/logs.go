package cli

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"time"

	"github.com/spf13/cobra"

	"github.com/nightlane/nightlane/runner"
	"github.com/nightlane/nightlane/runner/agent"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/status"
	"github.com/nightlane/nightlane/runner/text"
	"github.com/nightlane/nightlane/runner/transcript"
)

const (
	logBufferSize = 64 << 10
	// logBatchRows is how many transcript rows are parsed at a time.
	logBatchRows = 1000
)

type logsOptions struct {
	Lane   string
	Follow bool
	Raw    bool
	JSON   bool
	// Iteration is the only iteration to print, or nil for all.
	Iteration *int
}

func newLogsCommand(app *App) *cobra.Command {
	var opts logsOptions
	var iteration int
	cmd := &cobra.Command{
		Use:     "logs LANE",
		Short:   "Print the messages and tool calls of a lane's agent",
		Example: "  nightlane logs 7 -f\n  nightlane logs 7 --iteration 3 --raw",
		Args:    requireArgs(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			opts.Lane = args[0]
			if cmd.Flags().Changed("iteration") {
				opts.Iteration = &iteration
			}
			return runLogs(cmd.Context(), app, opts)
		},
	}
	cmd.Flags().BoolVarP(&opts.Follow, "follow", "f", false, "keep printing until the lane ends")
	cmd.Flags().BoolVar(&opts.Raw, "raw", false, "print the agent's unparsed JSONL output")
	cmd.Flags().IntVarP(&iteration, "iteration", "n", 0, "print only iteration `N`")
	addJSONFlag(cmd, &opts.JSON)
	markExclusive(cmd, "raw", "json")
	return cmd
}

func runLogs(ctx context.Context, app *App, opts logsOptions) error {
	r, lane, err := openLaneWithoutGit(app, opts.Lane)
	if err != nil {
		return err
	}
	printer := &logPrinter{
		opts:      opts,
		out:       bufio.NewWriterSize(app.Stdout, logBufferSize),
		sanitize:  app.isInteractive(),
		iteration: 1,
	}
	if opts.Iteration != nil {
		printer.iteration = *opts.Iteration
		if _, exists := lane.Iteration(printer.iteration); !exists {
			return cmp.Or(lane.LedgerErr,
				runner.UsageErrorf("%s has no iteration %d; the latest is %d", lane.ID, printer.iteration, lane.LatestIteration().N))
		}
	}
	if lane.LatestIteration().N == 0 && lane.LedgerErr == nil {
		app.printMessage("The agent has not been called yet: " + text.SingleLine(formatStatusLine(lane), 1000))
	}
	var printErr error
	_, followErr := r.Follow(ctx, lane.ID, func(current status.Lane, _ []ledger.Event) bool {
		printErr = printer.printNewOutput(current)
		flushErr := printer.out.Flush()
		printErr = cmp.Or(printErr, flushErr)
		return printErr == nil && opts.Follow && !printer.isFinished()
	})
	return cmp.Or(printErr, followErr)
}

// logPrinter prints the transcripts of a lane in order, and tracks its position between calls.
type logPrinter struct {
	opts logsOptions
	out  *bufio.Writer
	// sanitize removes control sequences from raw output. A pipe or a file receives the exact bytes.
	sanitize bool

	// iteration and offset are the position of the next byte to print.
	iteration     int
	offset        int64
	headerPrinted bool
}

func (p *logPrinter) isFinished() bool {
	return p.opts.Iteration != nil && p.iteration > *p.opts.Iteration
}

// printNewOutput prints what the lane's agent has written since the previous call.
func (p *logPrinter) printNewOutput(lane status.Lane) error {
	for !p.isFinished() {
		it, err := lane.ReadIteration(p.iteration)
		if err != nil || it.N == 0 {
			return err
		}
		if !p.headerPrinted {
			p.printSeparator(it.StartedAt, fmt.Sprintf("iteration %d: %s", it.N, it.Role))
			p.headerPrinted = true
		}
		if p.opts.Raw {
			err = p.copyRawLines(lane)
		} else {
			err = p.printRows(lane)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		// An iteration without an outcome may produce more output.
		if it.Outcome == "" {
			return nil
		}
		p.printSeparator(it.EndedAt, fmt.Sprintf("iteration %d %s", it.N, it.Summary()))
		p.iteration++
		p.offset = 0
		p.headerPrinted = false
	}
	return nil
}

// printSeparator marks the start or the end of an iteration. JSON output has no separators.
func (p *logPrinter) printSeparator(at time.Time, title string) {
	if !p.opts.Raw && !p.opts.JSON {
		fmt.Fprintf(p.out, "%s  -- %s\n", at.Local().Format(time.TimeOnly), title)
	}
}

// copyRawLines copies the complete lines of the current transcript.
func (p *logPrinter) copyRawLines(lane status.Lane) error {
	file, err := lane.OpenRawTranscript(p.iteration)
	if err != nil {
		return err
	}
	defer file.Close()
	reader := bufio.NewReaderSize(io.NewSectionReader(file, p.offset, transcript.EndOffset-p.offset), logBufferSize)
	for {
		line, err := reader.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		p.offset += int64(len(line))
		if p.sanitize {
			line = []byte(text.Clean(string(line)))
		}
		if _, err := p.out.Write(line); err != nil {
			return err
		}
	}
}

// printRows prints the parsed rows of the current transcript.
func (p *logPrinter) printRows(lane status.Lane) error {
	reader, err := lane.OpenTranscript(p.iteration)
	if err != nil {
		return err
	}
	defer reader.Close()
	for {
		rows, nextOffset, err := reader.ReadForward(p.offset, logBatchRows)
		if err != nil || nextOffset == p.offset {
			return err
		}
		p.offset = nextOffset
		for _, row := range rows {
			row.Event = row.WithRelativePaths(lane.Worktree)
			if err := p.printRow(row); err != nil {
				return err
			}
		}
	}
}

type logRowJSON struct {
	Iteration int             `json:"iteration"`
	At        *time.Time      `json:"at"`
	Kind      agent.EventKind `json:"kind"`
	Tool      string          `json:"tool,omitempty"`
	Text      string          `json:"text"`
	Detail    string          `json:"detail,omitempty"`
	Result    string          `json:"verdict,omitempty"`
	Failed    bool            `json:"failed"`
}

func (p *logPrinter) printRow(row transcript.Row) error {
	if !p.opts.JSON {
		_, err := fmt.Fprintln(p.out, row)
		return err
	}
	return json.NewEncoder(p.out).Encode(logRowJSON{
		Iteration: p.iteration,
		At:        nilIfZero(row.At),
		Kind:      row.Kind,
		Tool:      row.Tool,
		Text:      row.Text,
		Detail:    row.Detail,
		Result:    row.ResultSummary(),
		Failed:    row.Failed,
	})
}
