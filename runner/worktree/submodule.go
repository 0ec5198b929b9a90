package worktree

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/nightlane/nightlane/runner/git"
)

// submodule is an entry of .gitmodules.
type submodule struct{ name, path string }

// listSubmodules returns the submodules that the .gitmodules file in g.Dir declares.
func listSubmodules(g git.Git) []submodule {
	if _, err := os.Stat(filepath.Join(g.Dir, ".gitmodules")); err != nil {
		return nil
	}
	entries, _ := g.OutputFields("config", "-z", "--file", ".gitmodules", "--get-regexp", `^submodule\..*\.path$`)
	var submodules []submodule
	for _, entry := range entries {
		key, path, _ := strings.Cut(entry, "\n")
		name := strings.TrimSuffix(strings.TrimPrefix(key, "submodule."), ".path")
		submodules = append(submodules, submodule{name: name, path: path})
	}
	return submodules
}

// CheckoutSubmodules checks out all submodules recursively.
// A submodule that the main checkout has already cloned needs no network access.
func (w *Worktree) CheckoutSubmodules() error {
	return checkoutSubmodules(w.newSubmoduleGit(w.Dir), w.readCommonDir())
}

// checkoutSubmodules checks out the submodules of g.Dir. It prefers the clones in sourceGitDir/modules to their remotes.
func checkoutSubmodules(g git.Git, sourceGitDir string) error {
	var errs []error
	for _, module := range listSubmodules(g) {
		if filepath.IsLocal(module.name) && filepath.IsLocal(module.path) {
			errs = append(errs, checkoutSubmodule(g, module, filepath.Join(sourceGitDir, "modules", module.name)))
		}
	}
	return errors.Join(errs...)
}

// checkoutSubmodule checks out module from localClone, or from its remote if that fails.
func checkoutSubmodule(g git.Git, module submodule, localClone string) error {
	updateArgs := []string{"submodule", "update", "--quiet", "--init", "--checkout", "--", module.path}
	_, err := os.Stat(localClone)
	if err == nil {
		err = g.WithConfig("submodule."+module.name+".url", localClone).WithConfig("protocol.file.allow", "always").Run(updateArgs...)
	}
	if err != nil {
		err = g.Run(updateArgs...)
	}
	if err != nil {
		return err
	}
	g.Dir = filepath.Join(g.Dir, module.path)
	// HEAD and the tags may be on no remote branch. Remote-tracking refs keep them from counting as unpushed commits.
	fetchErr := g.WithConfig("protocol.file.allow", "always").Run("fetch", "--quiet", "--no-recurse-submodules", ".",
		"+HEAD:refs/remotes/nightlane/base", "+refs/tags/*:refs/remotes/nightlane/tags/*")
	return errors.Join(fetchErr, checkoutSubmodules(g, localClone))
}

// SaveUnpublishedSubmodules returns the paths of the submodules in changes whose HEAD is on no remote-tracking branch.
// It creates a ref for each such commit in its submodule, so that resetting the gitlink loses nothing.
func (w *Worktree) SaveUnpublishedSubmodules(changes []git.Change) ([]string, error) {
	var paths []string
	for _, change := range changes {
		dir := filepath.Join(w.Dir, change.Path)
		if change.Mode != git.GitlinkMode || change.Status == 'D' || !Exists(dir) {
			continue
		}
		submoduleGit := w.newSubmoduleGit(dir)
		commit, _ := submoduleGit.Output("rev-list", "-1", "HEAD", "--not", "--remotes", "--")
		if commit == "" {
			continue
		}
		if err := submoduleGit.Run("update-ref", RefPrefix+commit, commit); err != nil {
			return nil, err
		}
		paths = append(paths, change.Path)
	}
	return paths, nil
}

// ResetSubmodules checks out each submodule that shelf changes at the commit recorded in acceptedCommit.
// Unpublished commits, and uncommitted changes that block the checkout, are saved on refs in the submodule.
func (w *Worktree) ResetSubmodules(acceptedCommit string, shelf Shelf) error {
	if _, err := w.SaveUnpublishedSubmodules(shelf.Changes); err != nil {
		return err
	}
	var errs []error
	for _, change := range shelf.Changes {
		if change.Mode == git.GitlinkMode && change.Status == 'M' {
			errs = append(errs, w.resetSubmodule(change.Path, acceptedCommit, shelf.Ref))
		}
	}
	return errors.Join(errs...)
}

func (w *Worktree) resetSubmodule(path, acceptedCommit, shelfRef string) error {
	commit, err := w.Output("rev-parse", acceptedCommit+":"+path)
	if err != nil {
		return err
	}
	module, err := Open(w.newSubmoduleGit(filepath.Join(w.Dir, path)), "", w.laneDir)
	if err != nil {
		return err
	}
	// The agent can point a submodule's .git file at any repository, which must not be modified.
	commonDir, _ := module.Output("rev-parse", "--path-format=absolute", "--git-common-dir")
	if !strings.HasPrefix(commonDir, w.gitDir+"/") || !strings.HasPrefix(module.gitDir, w.gitDir+"/") {
		return fmt.Errorf("reset submodule %s: its git directory is outside %s", path, w.gitDir)
	}
	if module.Run("checkout", "--quiet", "--detach", "--no-overwrite-ignore", "--no-recurse-submodules", commit) == nil {
		return nil
	}
	_, err = module.Shelve(commit, shelfRef, "Edits in a submodule")
	return err
}
