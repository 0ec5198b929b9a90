package review

import (
	"context"
	"os/exec"
	"slices"
	"strings"

	"github.com/nightlane/nightlane/panes"
	"github.com/nightlane/nightlane/runner"
	"github.com/nightlane/nightlane/runner/executor"
	"github.com/nightlane/nightlane/runner/landing"
	"github.com/nightlane/nightlane/runner/status"
	"github.com/nightlane/nightlane/tui/forms"
)

// Draft is a landing that has been built, but has not moved its branch. It is not safe for concurrent use.
type Draft interface {
	// Describe returns a copy of the draft's target, commits, warnings and current conflict.
	Describe() panes.Landing
	ResolveWithSide(file string, side landing.Side) error
	ResolveWithAgent(ctx context.Context) (summary string, err error)
	// EditConflict returns an editor command for a copy of file. apply reads the edited copy into the draft.
	EditConflict(file string) (editor *exec.Cmd, apply func() error, err error)
	SkipPick() error
	Verify(ctx context.Context, progress func(activity string)) ([]executor.Step, error)
	Land() (message string, err error)
	Close()
}

// DraftBuilder starts landings.
type DraftBuilder interface {
	// BuildDraft builds a draft of the whole lane laneID, or of pickNames, as input selects.
	BuildDraft(laneID string, pickNames []string, input forms.LandInput) (Draft, error)
	ListLanes() ([]status.Lane, error)
}

// RunnerDraftBuilder adapts a runner to [DraftBuilder].
type RunnerDraftBuilder struct{ *runner.Runner }

// BuildDraft implements [DraftBuilder].
func (r RunnerDraftBuilder) BuildDraft(laneID string, pickNames []string, input forms.LandInput) (Draft, error) {
	var draft runnerDraft
	var err error
	onto := strings.TrimSpace(input.Onto)
	if input.Mode.Whole {
		draft.Landing, err = r.BeginLand(laneID, onto, input.Mode.Squash)
	} else {
		draft.Landing, err = r.BeginPick(pickNames, onto, input.Mode.Squash)
	}
	if err != nil {
		return nil, err
	}
	return draft, nil
}

type runnerDraft struct{ *runner.Landing }

func (d runnerDraft) Describe() panes.Landing {
	view := panes.Landing{
		Branch:        d.Branch,
		From:          d.From,
		Method:        d.Method,
		ResolvedCount: d.ResolvedCount,
		Applied:       slices.Clone(d.Applied),
		Skipped:       slices.Clone(d.Skipped),
		Warnings:      d.Warnings(),
		Conflict:      d.Conflict(),
	}
	if file := firstConflictFile(view.Conflict); file != "" {
		// A file that cannot be read is shown with no hunks.
		content, _ := d.ReadConflictFile(file)
		view.ConflictLines = panes.ExtractConflictHunks(content)
	}
	return view
}

// firstConflictFile returns the file to resolve next, or "" if conflict is nil or lists no file.
func firstConflictFile(conflict *landing.Conflict) string {
	if conflict == nil || len(conflict.Files) == 0 {
		return ""
	}
	return conflict.Files[0]
}
