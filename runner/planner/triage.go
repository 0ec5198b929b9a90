package planner

import (
	"context"
	"errors"
	"slices"

	"github.com/nightlane/nightlane/runner/backlog"
	"github.com/nightlane/nightlane/runner/host"
	"github.com/nightlane/nightlane/runner/secrets"
	"github.com/nightlane/nightlane/runner/status"
	"github.com/nightlane/nightlane/runner/store"
	"github.com/nightlane/nightlane/runner/text"
)

// Triage drafts a proposal for the defects that have not been in one. It returns nil if there is no such defect.
func (p *Planner) Triage(ctx context.Context) (*status.Proposal, error) {
	defects, err := backlog.ReadDefects(backlog.DefectsPath(p.runner.Root()))
	if err != nil || len(defects) == 0 {
		return nil, err
	}
	// A defect counts as triaged only once its proposal is stored. The lock keeps the crew and the user from both paying for it.
	lock, err := waitForLock(ctx, p.runner.Store().LockDir("triage"))
	if err != nil {
		return nil, err
	}
	defer lock.Release()
	triaged, err := p.runner.ReadTriagedDefects()
	if err != nil {
		return nil, err
	}
	defects = slices.DeleteFunc(defects, func(defect backlog.Defect) bool { return slices.Contains(triaged, defect.Title) })
	if len(defects) == 0 {
		return nil, nil //nolint:nilnil // there is nothing to propose
	}

	goal := "Fix the new defects in qa.md\n"
	var titles []string
	for _, defect := range defects[:min(len(defects), MaxCandidates)] {
		goal += "\n- " + text.Head(secrets.Redact(defect.Text), 4<<10)
		titles = append(titles, defect.Title)
	}
	proposal, err := p.draftProposal(ctx, status.Proposal{Goal: goal}, titles)
	if !isPermanentCallFailure(ctx, err) {
		return proposal, err
	}
	// The titles alone make a proposal, so that the failing call is not repeated.
	proposal = &status.Proposal{Goal: goal}
	for _, title := range titles {
		proposal.Candidates = append(proposal.Candidates, status.Candidate{Title: "Fix: " + title})
	}
	return proposal, p.runner.SaveProposal(proposal, titles)
}

// AddDefect appends a defect to the defects file, unless one has the same title. A defect that recurs is triaged again.
func (p *Planner) AddDefect(title, detail string) error {
	title = backlog.DefectTitle(title)
	added, err := backlog.AddDefect(backlog.DefectsPath(p.runner.Root()), title, detail)
	if err != nil || !added {
		return err
	}
	return p.runner.ClearTriagedDefect(title)
}

func waitForLock(ctx context.Context, dir store.Dir) (store.Lock, error) {
	poller := host.NewPoller()
	for {
		if lock, err := dir.TryLock(); !errors.Is(err, store.ErrLocked) {
			return lock, err
		}
		if err := poller.Sleep(ctx); err != nil {
			return store.Lock{}, err
		}
	}
}

// HasUntriagedDefects reports whether [Planner.Triage] has work. It also returns true if a file is unreadable,
// so that Triage runs and reports the error.
func (p *Planner) HasUntriagedDefects() bool {
	defects, err := backlog.ReadDefects(backlog.DefectsPath(p.runner.Root()))
	if err != nil || len(defects) == 0 {
		return err != nil
	}
	triaged, err := p.runner.ReadTriagedDefects()
	return err != nil || slices.ContainsFunc(defects, func(defect backlog.Defect) bool { return !slices.Contains(triaged, defect.Title) })
}
