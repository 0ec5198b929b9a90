package lane

import (
	"fmt"
	"strings"
	"time"

	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/store"
)

// setupExcerptBytes is how much of a failed setup command's output is quoted in the message.
const setupExcerptBytes = 300

// preparer makes the worktree ready for iterations.
type preparer struct {
	state     *ledger.LaneState
	dir       store.LaneDir
	recorder  *recorder
	worktrees *worktreeManager
	programs  *programRunner
	cleaner   *cleaner
	verifier  *verifier
}

// prepareLane creates the worktree, runs setup and measures the baseline. It skips the steps that are already recorded.
func (p *preparer) prepareLane() error {
	if err := p.recorder.rewriteNotes(); err != nil {
		return err
	}
	if err := p.ensureWorktree(); err != nil {
		return err
	}
	if !p.state.Prepared {
		if err := p.setUpWorktree(); err != nil {
			return err
		}
	}
	if !p.state.Baselined {
		if err := p.measureBaseline(); err != nil {
			return err
		}
	}
	return p.worktrees.checkoutInitialTree()
}

// prepareIfRecreated repeats prepareLane if the worktree was recreated while the lane was running.
func (p *preparer) prepareIfRecreated() error {
	if p.state.Prepared {
		return nil
	}
	return p.prepareLane()
}

func (p *preparer) ensureWorktree() error {
	path := p.state.Worktree
	switch {
	case p.worktrees.isOpen() && p.state.IsArchived():
		return p.recorder.recordEvent(ledger.Event{Type: ledger.EventRestored, Text: path})
	case p.worktrees.isOpen():
		return nil
	}
	if err := p.recorder.recordStep(ledger.Step{Kind: ledger.StepCreateWorktree}, "creating the worktree"); err != nil {
		return err
	}
	return p.worktrees.createWorktree(path)
}

// setUpWorktree copies ignored files into the worktree and runs the setup commands.
// The untracked files that those commands create are recorded as artifacts, which are never committed or removed.
func (p *preparer) setUpWorktree() error {
	if err := p.copyIgnoredFiles(); err != nil {
		return err
	}
	if len(p.state.Settings.Setup) == 0 {
		return p.recorder.recordEvent(ledger.Event{Type: ledger.EventPrepared})
	}
	startedAt := time.Now()
	if err := p.saveUncommitted(); err != nil {
		return err
	}
	if setupErr := p.runSetupCommands(); setupErr != nil {
		// The next attempt must not mistake the files of a failed setup for the user's work.
		if err := p.cleaner.resetWorktree(0, startedAt); err != nil {
			return err
		}
		if err := p.worktrees.checkoutInitialTree(); err != nil {
			return err
		}
		return setupErr
	}
	artifacts, err := p.worktrees.tree.ListUntracked()
	if err != nil {
		return err
	}
	p.worktrees.tree.Artifacts = artifacts
	if err := p.cleaner.resetWorktree(0, startedAt); err != nil {
		return err
	}
	// The reset may have recreated the worktree, which then has no new artifacts.
	return p.recorder.recordEvent(ledger.Event{Type: ledger.EventPrepared, Paths: p.worktrees.tree.Artifacts})
}

func (p *preparer) copyIgnoredFiles() error {
	unmatched, err := p.worktrees.tree.CopyIgnored(p.state.Checkout, p.state.Settings.Copy)
	if err != nil {
		return newFailureError(ledger.FailureSetup, err.Error())
	}
	if len(unmatched) > 0 {
		return p.recorder.recordNotice("copy: no git-ignored file matches %s", strings.Join(unmatched, ", "))
	}
	return nil
}

// runSetupCommands returns a [stopError] for the first setup command that fails, unless the user has accepted that failure.
func (p *preparer) runSetupCommands() error {
	env := p.programs.newWorktreeEnvironment()
	for i, command := range p.state.Settings.Setup {
		step := ledger.Step{Kind: ledger.StepSetup, Index: i + 1}
		check, err := p.programs.runStep(env, step, command, store.SetupLogName(step.Index))
		if err != nil {
			return err
		}
		if err := p.askAboutDenials(check); err != nil {
			return err
		}
		if p.isFailureAccepted(check) {
			if err := p.recorder.recordNotice("setup %s without the denied access, so the worktree may be incomplete", check.DescribeFailure()); err != nil {
				return err
			}
			continue
		}
		if !check.Passed {
			logPath := p.dir.Path(check.Log)
			excerpt := strings.TrimSpace(store.ReadExcerpt(logPath, setupExcerptBytes))
			detail := fmt.Sprintf("setup %s: %s; the full output is in %s; fix the cause and resume the lane", check.DescribeFailure(), excerpt, logPath)
			return newFailureError(ledger.FailureSetup, detail)
		}
	}
	return nil
}

// saveUncommitted records the uncommitted changes of a restored or manually fixed worktree as the initial tree.
// They are checked out again after setup and the baseline, which reset the worktree.
func (p *preparer) saveUncommitted() error {
	if p.state.StartCount < 2 {
		return nil
	}
	if err := p.worktrees.resetHead(0); err != nil {
		return err
	}
	work, err := p.worktrees.tree.Stage(p.state.Head)
	if err != nil || len(work.Changes) == 0 {
		return err
	}
	// No ref points to an initial tree, so only the archive protects it from garbage collection.
	if _, err := p.worktrees.archiveWorktree(); err != nil {
		return err
	}
	return p.recorder.recordEvent(ledger.Event{Type: ledger.EventInitialTreeSet, Commit: work.Tree})
}
