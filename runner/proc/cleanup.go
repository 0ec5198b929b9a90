package proc

import (
	"crypto/sha256"
	"fmt"

	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/store"
)

// EnvTag is a NAME=VALUE environment entry that all processes of one owner, such as a lane, inherit.
// It identifies the processes that are left after their owner has crashed.
type EnvTag string

// NewEnvTag returns the tag of owner. The hash of owner is in the variable's name,
// not its value, so that a job started by another job has both tags.
func NewEnvTag(owner string) EnvTag {
	hash := sha256.Sum256([]byte(owner))
	return EnvTag(fmt.Sprintf("NIGHTLANE_MARK_%X=1", hash[:8]))
}

// ListTagged returns the PIDs of the processes that have tag, and of their descendants.
func ListTagged(tag EnvTag) []int {
	var pids []int
	for _, member := range (processTree{tag: tag}).listMembers() {
		pids = append(pids, member.PID)
	}
	return pids
}

// KillTagged terminates the processes that have tag, and their descendants.
func KillTagged(tag EnvTag) { processTree{tag: tag}.terminate() }

// KillRecorded terminates the job recorded at recordPath (see [Spec.RecordPath]) if its root process
// is still running. [KillTagged] can miss that job, because macOS hides the environment of a shell.
func KillRecorded(recordPath string) {
	root, err := store.ReadJSON[ledger.Process](recordPath)
	if err == nil && processExists(root) {
		processTree{root: root}.terminate()
	}
}
