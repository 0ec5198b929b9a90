package worktree

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/store"
)

// ResetHead points HEAD at the lane's branch and the branch at acceptedCommit, whatever git commands the agent ran.
// It does not change the files. Commits that would become unreachable are saved on backupRef.
func (w *Worktree) ResetHead(acceptedCommit, backupRef string) error {
	if err := w.ClearLocks(); err != nil {
		return err
	}
	if err := w.restoreGitFile(); err != nil {
		return err
	}
	if err := w.clearOperationFiles(backupRef); err != nil {
		return err
	}
	if err := w.clearOperationRefs(backupRef); err != nil {
		return err
	}
	branchRef := git.HeadsPrefix + w.Branch
	if w.isHeadAt(branchRef, acceptedCommit) {
		return nil
	}
	for _, commit := range slices.Compact([]string{w.ResolveCommit(branchRef), w.ResolveCommit("HEAD")}) {
		if commit == "" || w.IsAncestor(commit, acceptedCommit) {
			continue
		}
		if _, err := w.createUniqueRef(backupRef, commit); err != nil {
			return err
		}
	}
	if err := w.Run("update-ref", "-m", "nightlane: back to the last accepted commit", branchRef, acceptedCommit); err != nil {
		return err
	}
	return w.Run("symbolic-ref", "HEAD", branchRef)
}

// isHeadAt reports whether HEAD points to branchRef and branchRef points to commit.
func (w *Worktree) isHeadAt(branchRef, commit string) bool {
	// In most iterations both refs are loose and unchanged, and no git process is needed.
	if git.ReadLooseRef(w.gitDir, "HEAD") == "ref: "+branchRef && git.ReadLooseRef(w.readCommonDir(), branchRef) == commit {
		return true
	}
	output, _ := w.Output("rev-parse", "HEAD", "--symbolic-full-name", "HEAD")
	return output == commit+"\n"+branchRef
}

// clearOperationFiles deletes the state files of an unfinished rebase, merge, cherry-pick or revert.
// It first saves any autostash on backupRef, because only those files refer to the stashed changes.
func (w *Worktree) clearOperationFiles(backupRef string) error {
	for _, name := range []string{"rebase-merge/autostash", "rebase-apply/autostash", "MERGE_AUTOSTASH"} {
		autostash := w.ResolveCommit(git.ReadLooseRef(w.gitDir, name))
		if autostash == "" {
			continue
		}
		if _, err := w.createUniqueRef(backupRef, autostash); err != nil {
			return err
		}
	}
	for _, name := range []string{
		"rebase-merge", "rebase-apply", "sequencer",
		"MERGE_AUTOSTASH", "MERGE_HEAD", "MERGE_MSG", "MERGE_MODE", "CHERRY_PICK_HEAD", "REVERT_HEAD",
	} {
		if err := os.RemoveAll(filepath.Join(w.gitDir, name)); err != nil {
			return err
		}
	}
	return nil
}

// clearOperationRefs is clearOperationFiles for the state that a reftable repository stores as refs.
func (w *Worktree) clearOperationRefs(backupRef string) error {
	if !w.hasGitFile("reftable") {
		return nil
	}
	stateRefs := []string{"MERGE_AUTOSTASH", "CHERRY_PICK_HEAD", "REVERT_HEAD"}
	commits := w.ResolveCommits(stateRefs)
	if cmp.Or(commits...) == "" {
		return nil
	}
	if autostash := commits[0]; autostash != "" {
		if _, err := w.createUniqueRef(backupRef, autostash); err != nil {
			return err
		}
	}
	return w.WithInput("delete "+strings.Join(stateRefs, "\ndelete ")+"\n").Run("update-ref", "--stdin")
}

// RepairGitFile restores the .git file of the linked worktree at path,
// if an agent has deleted it or replaced it with a repository. That repository is moved to laneDir.
func RepairGitFile(commonDir, path string, laneDir store.LaneDir) error {
	gitDir := FindGitDir(commonDir, path)
	if gitDir == "" {
		return nil
	}
	return New(git.Git{Dir: path}, gitDir, "", laneDir).restoreGitFile()
}

// restoreGitFile implements [RepairGitFile]. It does nothing in the main worktree, whose .git is a directory.
func (w *Worktree) restoreGitFile() error {
	if w.readCommonDir() == w.gitDir {
		return nil
	}
	gitFile := filepath.Join(w.Dir, ".git")
	if info, err := os.Lstat(gitFile); err == nil && !info.IsDir() {
		return nil
	}
	if err := w.moveToLaneDir(".git"); err != nil {
		return err
	}
	return os.WriteFile(gitFile, []byte("gitdir: "+w.gitDir+"\n"), 0o600)
}
