package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/status"
	"github.com/nightlane/nightlane/runner/store"
)

// CreateRequest describes a new lane.
type CreateRequest struct {
	// Spec has no ID, Branch or Worktree yet.
	Spec ledger.Spec
	Goal string
	// InRace appends the agent's name to the id. If Spec.Race is empty, this lane is the first of its race.
	InRace bool
	// Events are appended to the ledger after the creation event.
	Events []ledger.Event
	// ForkedFrom is the id of a lane whose files of iterations 1 to ForkedAt the new lane shares. It may be empty.
	ForkedFrom string
	ForkedAt   int
}

// CreateLane implements [Host].
func (h *Local) CreateLane(ctx context.Context, request CreateRequest) (status.Lane, error) {
	id, lock, err := h.storeLane(request)
	if err != nil {
		return status.Lane{}, err
	}
	if request.ForkedFrom != "" {
		linkIterationFiles(h.store.LaneDir(request.ForkedFrom), h.store.LaneDir(id), request.ForkedAt)
	}
	return h.spawn(ctx, id, lock)
}

// storeLane assigns the lane's id and writes its directory. The directory appears atomically, complete and locked.
func (h *Local) storeLane(request CreateRequest) (id string, lock store.Lock, err error) {
	namespace := git.HeadsPrefix + strings.TrimSuffix(git.LaneBranchPrefix, "/")
	branches, err := h.repo.Output("for-each-ref", "--format=%(refname)", namespace)
	if err != nil {
		return "", lock, err
	}
	if branches == namespace {
		return "", lock, PreconditionError{Message: "the branch nightlane conflicts with the lane branches nightlane/*; rename it: git branch -m nightlane NEW"}
	}
	numberingLock, err := h.store.Lock("lanes")
	if err != nil {
		return "", lock, err
	}
	defer numberingLock.Release()
	if err := CheckBranchUnused(h, request.Spec); err != nil {
		return "", lock, err
	}
	if err := h.assignNames(&request, strings.Fields(branches)); err != nil {
		return "", lock, err
	}

	draft, err := h.store.CreateDraftDir()
	if err != nil {
		return "", lock, err
	}
	defer os.RemoveAll(string(draft))
	lock, err = draft.TryLock()
	if err != nil {
		return "", lock, err
	}
	err = writeRecords(draft, request)
	if err == nil {
		err = os.Rename(string(draft), string(h.store.LaneDir(request.Spec.ID)))
	}
	if err != nil {
		lock.Release()
	}
	return request.Spec.ID, lock, err
}

// CheckBranchUnused returns a [PreconditionError] if spec commits to the current branch and another lane is committing to that branch.
func CheckBranchUnused(host Host, spec ledger.Spec) error {
	if !spec.Settings.CurrentBranch {
		return nil
	}
	lanes, err := host.ListLanes()
	for i := range lanes {
		other := &lanes[i]
		if other.DeliveryBranch() == spec.BaseBranch && other.ID != spec.ID && other.State.MayHaveProcesses() {
			return PreconditionError{Message: fmt.Sprintf("%s is %s on %s; end it first with: nightlane kill %[1]s", other.ID, other.State, spec.BaseBranch)}
		}
	}
	return err
}

// assignNames sets the id, branch and worktree in request.Spec. No stored lane, worktree or one of branches has the id's number.
func (h *Local) assignNames(request *CreateRequest, branches []string) error {
	spec := &request.Spec
	usedNames, err := h.ListLaneIDs()
	if err != nil {
		return err
	}
	worktreesDir := h.WorktreesDir(spec.Settings)
	entries, _ := os.ReadDir(worktreesDir)
	for _, entry := range entries {
		usedNames = append(usedNames, entry.Name())
	}
	for _, branch := range branches {
		usedNames = append(usedNames, strings.TrimPrefix(branch, git.HeadsPrefix+git.LaneBranchPrefix))
	}
	number := 1
	for _, name := range usedNames {
		number = max(number, store.ParseLaneNumber(name)+1)
	}

	spec.ID = fmt.Sprintf("%d-%s", number, status.Slugify(spec.Title))
	if request.InRace {
		spec.ID += "-" + status.Slugify(spec.Settings.Agent)
		spec.Race = cmp.Or(spec.Race, spec.ID)
	}
	spec.Branch = git.LaneBranchPrefix + spec.ID
	spec.Worktree = filepath.Join(worktreesDir, spec.ID)
	return nil
}

func writeRecords(dir store.LaneDir, request CreateRequest) error {
	if err := os.WriteFile(dir.GoalPath(), []byte(request.Goal+"\n"), 0o600); err != nil {
		return err
	}
	writer, err := ledger.OpenWriter(dir.LedgerPath())
	if err != nil {
		return err
	}
	created := ledger.Event{Type: ledger.EventCreated, Spec: &request.Spec}
	for _, event := range slices.Concat([]ledger.Event{created}, request.Events) {
		if err := writer.Append(event); err != nil {
			return errors.Join(err, writer.Close())
		}
	}
	return writer.Close()
}

// linkIterationFiles hard-links the files of iterations 1 to lastIteration from source into target.
// A fork can run without them, so errors are ignored.
func linkIterationFiles(source, target store.LaneDir, lastIteration int) {
	entries, _ := os.ReadDir(string(source))
	for _, entry := range entries {
		if n, ok := store.ParseIterationFileName(entry.Name()); ok && n >= 1 && n <= lastIteration {
			_ = os.Link(source.Path(entry.Name()), target.Path(entry.Name()))
		}
	}
}
