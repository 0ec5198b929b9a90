// Package diffview loads, highlights and scrolls the diff of a commit range.
package diffview

import (
	"context"
	"fmt"
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/nightlane/nightlane/panes"
	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/status"
	"github.com/nightlane/nightlane/themes"
	"github.com/nightlane/nightlane/tui/async"
)

const (
	// previewLines is the number of lines that are read and shown before the rest of a diff.
	previewLines = 1000
	// maxLines is the number of lines at which a diff is truncated.
	maxLines = 500_000
)

// Source reads diffs.
type Source interface {
	Diff(ctx context.Context, commits status.CommitRange, lineLimit int) (git.Patch, error)
}

// Reader keeps the diff of one commit range, and a scroll position in it. The zero value is ready to use.
type Reader struct {
	View panes.DiffView
	// Err is the error of the last read.
	Err error

	requested status.CommitRange
	// loaded identifies the diff in View.
	loaded       diffKey
	diffLoader   async.Loader[diffKey]
	syntaxLoader async.Loader[syntaxKey]
	// pendingMove is a move to a position that is not loaded yet. It runs again after the next read.
	pendingMove func()
}

type diffKey struct {
	commits   status.CommitRange
	lineLimit int
}

type syntaxKey struct {
	diff  diffKey
	chunk int
}

// IsReady reports whether View contains at least the start of the requested diff.
func (r *Reader) IsReady() bool { return r.loaded.commits == r.requested }

// isLoading reports whether more of the requested diff will be read.
func (r *Reader) isLoading() bool {
	return !r.IsReady() || r.View.Truncated && r.loaded.lineLimit < maxLines
}

// Load requests the diff of commits. It returns the next command that is needed to show that diff, or nil.
func (r *Reader) Load(ctx context.Context, source Source, commits status.CommitRange) tea.Cmd {
	if r.requested != commits {
		r.requested = commits
		r.pendingMove = nil
		r.diffLoader.Cancel()
	}
	if !r.IsReady() {
		return r.readDiff(ctx, source, previewLines)
	}
	var readRest tea.Cmd
	// Reading the rest would compete with highlighting the first screen, so it waits unless a move needs it.
	if r.View.Truncated && (r.View.Syntax != nil || r.pendingMove != nil) {
		readRest = r.readDiff(ctx, source, maxLines)
	}
	return tea.Batch(readRest, r.highlightVisibleChunk())
}

func (r *Reader) readDiff(ctx context.Context, source Source, lineLimit int) tea.Cmd {
	key := diffKey{commits: r.requested, lineLimit: lineLimit}
	return r.diffLoader.StartContext(ctx, key, func(ctx context.Context) func() {
		patch, err := source.Diff(ctx, key.commits, key.lineLimit)
		diff := panes.NewDiff(patch)
		return func() { r.setDiff(key, diff, err) }
	})
}

func (r *Reader) highlightVisibleChunk() tea.Cmd {
	key := syntaxKey{diff: r.loaded, chunk: panes.ChunkIndex(r.View.Top())}
	diff := r.View.Diff
	return r.syntaxLoader.Start(key, func() func() {
		syntax := diff.Highlight(key.chunk)
		return func() {
			if r.loaded == key.diff {
				r.View.Syntax = syntax
			}
		}
	})
}

func (r *Reader) setDiff(key diffKey, diff panes.Diff, err error) {
	if r.loaded.commits != key.commits {
		r.View.Position = panes.Scroll{Pinned: true}
	} else if r.View.Top() < previewLines/2 {
		// The highlighting of the preview is still valid for the visible lines.
		diff.Syntax = r.View.Syntax
	}
	r.View.Diff = diff
	r.loaded = key
	r.Err = err
	r.syntaxLoader.Invalidate()
	if r.pendingMove != nil {
		r.pendingMove()
	}
}

// Move scrolls by motion in a view of size.
func (r *Reader) Move(theme *themes.Theme, motion panes.Motion, size panes.Size) {
	r.View.Position = r.View.Move(theme, motion, size)
	r.pendingMove = nil
	if motion == panes.Bottom && r.isLoading() {
		r.pendingMove = func() { r.Move(theme, motion, size) }
	}
}

// StepFile scrolls to the next start of a file if step is 1, or to the previous
// one if step is -1. It returns false if there is no file in that direction.
func (r *Reader) StepFile(step int) bool {
	index, atFileStart := slices.BinarySearch(r.View.Starts, r.View.Top())
	if step < 0 || atFileStart {
		index += step
	}
	r.pendingMove = nil
	switch {
	case r.IsReady() && index >= 0 && index < len(r.View.Starts):
		r.View.Position = panes.Scroll{Pinned: true, Block: r.View.Starts[index]}
	case step > 0 && r.isLoading() && (!r.IsReady() || index < len(r.View.Files)):
		r.pendingMove = func() { r.StepFile(step) }
	default:
		return false
	}
	return true
}

// Draw returns the visible lines and the border status. It requires [Reader.IsReady].
// The status includes nextFileHint if the diff has several files.
func (r *Reader) Draw(theme *themes.Theme, size panes.Size, nextFileHint string) (lines []string, borderStatus string) {
	var progress string
	switch {
	case r.Err != nil:
		return panes.Placeholder(theme, r.Err.Error(), size), ""
	case len(r.View.Lines) == 0:
		return panes.Placeholder(theme, "No files differ.", size), ""
	case r.isLoading():
		progress = "loading"
	case r.View.Truncated:
		progress = fmt.Sprintf("only the first %d lines", maxLines)
	}
	if len(r.View.Files) == 1 {
		nextFileHint = ""
	}
	fileIndex := r.View.Lines[r.View.Top()].File
	position := fmt.Sprintf("file %d of %d", fileIndex+1, len(r.View.Files))
	return r.View.Draw(theme, size), panes.JoinPhrases(progress, position, nextFileHint, r.View.Files[fileIndex].Path)
}
