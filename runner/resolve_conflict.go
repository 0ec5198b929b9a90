package runner

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/nightlane/nightlane/runner/agent"
	"github.com/nightlane/nightlane/runner/brief"
	"github.com/nightlane/nightlane/runner/executor"
	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/scratch"
	"github.com/nightlane/nightlane/runner/status"
	"github.com/nightlane/nightlane/runner/store"
)

// EditConflict returns a command that opens a copy of the conflicted file in the user's editor. After the editor exits,
// applyEdit resolves the file with the saved content, unless conflict markers remain. A later call reopens the same copy.
func (l *Landing) EditConflict(file string) (editor *exec.Cmd, applyEdit func() error, err error) {
	content, editable := l.ReadConflictFile(file)
	if !editable {
		return nil, nil, fmt.Errorf("%s is not text on both sides; choose one side", file)
	}
	path := filepath.Join(l.Dir, "edit", l.Conflict().Pick.Commit, file)
	if _, err := os.Stat(path); err != nil {
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return nil, nil, err
		}
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			return nil, nil, err
		}
	}
	return EditorCommand(path), func() error {
		saved, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		return l.ResolveWithContent(file, string(saved))
	}, nil
}

// ResolveWithAgent has the lane's agent resolve the conflicted files in a scratch worktree, and returns its summary.
func (l *Landing) ResolveWithAgent(ctx context.Context) (summary string, err error) {
	conflict := l.Conflict()
	conflictCommit, err := l.CreateConflictCommit()
	if err != nil {
		return "", err
	}
	if len(l.lanes) == 0 {
		return "", errors.New("no lane made these commits, so there is no agent to ask; choose one side")
	}
	lane := l.lanes[max(slices.IndexFunc(l.lanes, func(other status.Lane) bool { return other.ID == conflict.Pick.Lane }), 0)]
	repo := l.lander.repo
	tree, err := scratch.Create(repo.git, repo.local.WorktreesDir(lane.Settings), conflictCommit, nil, lane.Settings.Sandbox)
	if err != nil {
		return "", err
	}
	defer tree.Close()

	// The commit's subject is enough context if the goal cannot be read.
	goal, _ := lane.ReadGoal()
	var result ledger.Result
	err = l.lander.caller.runCall(ctx, tree, executor.StandaloneCall{
		Request: executor.Request{
			Settings:  lane.Settings,
			Role:      ledger.RoleResolve,
			Lane:      lane.ID,
			Iteration: conflict.Pick.N,
			Schema:    agent.ResultSchema,
			Dir:       store.Dir(repo.store.LaneDir(lane.ID)),
		},
		Brief: brief.RenderResolve(goal, l.Branch, conflict.Pick.Commit, conflict.Pick.Subject, conflict.Files),
		ParseAnswer: func(outcome agent.Outcome) (failure ledger.Failure, detail string) {
			result, failure, detail = outcome.ParseResult()
			return failure, detail
		},
		RecordCall: func(call ledger.AuxiliaryCall) error {
			l.lander.controller.recordDenials(context.WithoutCancel(ctx), []status.Lane{lane}, call.Denials)
			event := ledger.Event{Type: ledger.EventAuxiliaryCallFinished, AuxiliaryCall: &call}
			return l.lander.controller.RecordEvent(context.WithoutCancel(ctx), lane.ID, event)
		},
	})
	if err == nil {
		err = l.resolveFromDir(tree.Git, conflict.Files)
	}
	if err != nil {
		return "", fmt.Errorf("the agent did not resolve the conflict: %w", err)
	}
	return result.Summary, nil
}

// resolveFromDir resolves each of files with its content in the directory of worktreeGit.
func (l *Landing) resolveFromDir(worktreeGit git.Git, files []string) error {
	for _, file := range files {
		info, err := os.Lstat(filepath.Join(worktreeGit.Dir, file))
		switch {
		case errors.Is(err, fs.ErrNotExist):
			err = l.ResolveByDeleting(file)
		case err != nil || !info.Mode().IsRegular():
			err = fmt.Errorf("%s is not a regular file; choose one side", file)
		default:
			err = l.resolveFromFile(worktreeGit, file)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (l *Landing) resolveFromFile(worktreeGit git.Git, file string) error {
	// hash-object applies line-ending conversion and clean filters, as a commit would.
	object, err := worktreeGit.Output("hash-object", "-w", "--", file)
	if err != nil {
		return err
	}
	content, err := worktreeGit.ReadBlob(object)
	if err != nil {
		return err
	}
	return l.ResolveWithContent(file, content)
}
