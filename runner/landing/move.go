package landing

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/killpoint"
	"github.com/nightlane/nightlane/runner/store"
	"github.com/nightlane/nightlane/runner/text"
)

// ErrTargetMoved is returned if the target branch has moved since the landing was built.
var ErrTargetMoved = errors.New("the branch moved during the landing, so nothing was changed; try again")

// moveLockName is the repository lock that serializes the moves of target branches.
const moveLockName = "landing"

// moveScript updates a checkout and then its branch, and restores the checkout if the branch update fails.
// Its arguments are the ref, the old commit, the new commit and the reflog message.
// It closes descriptor 3, the lock, for its commands, so that a daemon that git starts cannot inherit the lock.
const moveScript = `{
git update-index -q --refresh >/dev/null
git read-tree -m -u "$2" "$3" || exit
git update-ref -m "$4" "$1" "$3" "$2" && exit
git read-tree -m -u "$3" "$2"
exit 1
} 3>&-`

// moveBranch appends record to the journal, and then moves its branch and the checkout of that branch, if any.
// operation is the name of the move in the reflog.
func moveBranch(repo git.Repo, record Record, operation string) error {
	lock, err := store.New(repo.CommonDir).Lock(moveLockName)
	if err != nil {
		return err
	}
	// Close the descriptor without unlocking, so that a script that outlives this process keeps the lock.
	defer lock.File.Close()
	checkout, err := checkTarget(repo, record.Branch, record.From, record.To)
	if err != nil {
		return err
	}
	record.At = time.Now().UTC()
	if err := store.AppendJSONRecord(journalPath(repo), record); err != nil {
		return err
	}
	killpoint.After("move recorded")
	return applyMove(repo, record, checkout, lock, operation)
}

// applyMove moves the branch of record, and updates checkout unless that is "". The caller must hold lock, and have called checkTarget.
func applyMove(repo git.Repo, record Record, checkout string, lock store.Lock, operation string) (err error) {
	ref := git.HeadsPrefix + record.Branch
	reflogMessage := "nightlane: " + operation
	g := repo.WithoutHooks().WithConfig("core.fsync", "committed,reference")
	if checkout == "" {
		err = g.Run("update-ref", "-m", reflogMessage, ref, record.To, record.From)
	} else {
		err = runMoveScript(g, checkout, lock, ref, record.From, record.To, reflogMessage)
	}
	if err == nil {
		return nil
	}
	if repo.ResolveCommit(ref) != record.From {
		err = ErrTargetMoved
	}
	return fmt.Errorf("move %s: %w", record.Branch, err)
}

// runMoveScript runs moveScript in checkout. The script has its own session and holds lock,
// so it completes even if this process is killed.
func runMoveScript(g git.Git, checkout string, lock store.Lock, args ...string) error {
	tempDir, err := store.CreateTempDir()
	if err != nil {
		return err
	}
	defer os.RemoveAll(tempDir)
	// Standard error is a file. With a pipe, git would die of SIGPIPE on its next write after this process is killed.
	log, err := os.Create(filepath.Join(tempDir, "move.log"))
	if err != nil {
		return err
	}
	defer log.Close()

	cmd := exec.Command("/bin/sh", append([]string{"-c", moveScript, "sh"}, args...)...)
	cmd.Dir = checkout
	cmd.Env = g.Env
	cmd.Stderr = log
	cmd.ExtraFiles = []*os.File{lock.File}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	err = cmd.Start()
	if err == nil {
		killpoint.After("move begun")
		err = cmd.Wait()
		killpoint.After("move ended")
	}
	if err != nil {
		stderr := text.SingleLine(store.ReadExcerpt(log.Name(), 1000), 1000)
		return fmt.Errorf("update the checkout %s (nothing was changed): %s", checkout, cmp.Or(stderr, err.Error()))
	}
	return nil
}
