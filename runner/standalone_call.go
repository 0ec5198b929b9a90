package runner

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/nightlane/nightlane/runner/agent"
	"github.com/nightlane/nightlane/runner/budget"
	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/executor"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/scratch"
	"github.com/nightlane/nightlane/runner/store"
)

const (
	// callsDir contains the briefs and transcripts of the calls that belong to no lane.
	callsDir = "calls"
	// intentsDir contains a locked directory for each running standalone call, so that a crash loses no usage.
	intentsDir = "calling"
	// intentFile, in such a directory, contains the [executor.Request].
	intentFile = "request.json"
)

// StandaloneCaller runs agents outside a lane's process, and records their usage.
type StandaloneCaller struct {
	repo *Repository

	mu sync.Mutex
	// cachedCalls is the content of the calls file when its size was cachedSize.
	cachedCalls []ledger.AuxiliaryCall
	cachedSize  int64
}

// Query is a question for a read-only agent that belongs to no lane.
type Query struct {
	// Plan supplies the settings, and the commit that the agent reads.
	Plan   LaunchPlan
	Role   ledger.Role
	Brief  []byte
	Schema string
	// ParseAnswer is as in [executor.StandaloneCall].
	ParseAnswer func(agent.Outcome) (failure ledger.Failure, detail string)
}

// QueryAgent runs query in a scratch worktree. If the agent gives no valid answer, the error is an [executor.CallError].
func (c *StandaloneCaller) QueryAgent(ctx context.Context, query Query) error {
	settings := query.Plan.Settings
	tree, err := scratch.Create(c.repo.git, c.repo.local.WorktreesDir(settings), query.Plan.BaseCommit, nil, settings.Sandbox)
	if err != nil {
		return err
	}
	defer tree.Close()
	return c.runCall(ctx, tree, executor.StandaloneCall{
		Request:     executor.Request{Settings: settings, Role: query.Role, ReadOnly: true, Schema: query.Schema, Dir: store.Dir(c.repo.store.Path(callsDir))},
		Brief:       query.Brief,
		ParseAnswer: query.ParseAnswer,
		RecordCall:  c.appendCall,
	})
}

// runCall adds the budget check and the crash record to call, and runs it in tree.
func (c *StandaloneCaller) runCall(ctx context.Context, tree *scratch.Worktree, call executor.StandaloneCall) error {
	call.CheckBudget = func(agentModel config.AgentModel) error {
		return checkBudget(c.repo.store, call.Request.Settings, agentModel)
	}
	call.RecordIntent = c.recordIntent
	return executor.RunStandaloneCall(ctx, executor.NewScratchWorkspace(tree), call)
}

func (c *StandaloneCaller) appendCall(call ledger.AuxiliaryCall) error {
	return store.AppendJSONRecord(c.repo.store.Path(budget.CallsFile), call)
}

func (c *StandaloneCaller) recordIntent(request executor.Request) (removeIntent func(), err error) {
	dir := store.Dir(filepath.Join(c.repo.store.Path(intentsDir), request.FilePrefix))
	if err := os.MkdirAll(string(dir), 0o700); err != nil {
		return nil, err
	}
	lock, err := dir.TryLock()
	if err != nil {
		return nil, err
	}
	removeIntent = func() {
		_ = os.RemoveAll(string(dir))
		lock.Release()
	}
	if err := store.WriteJSON(dir.Path(intentFile), request); err != nil {
		removeIntent()
		return nil, err
	}
	return removeIntent, nil
}

// recoverCall records the usage of the call with the intent in dir, if the calling process has died.
func (c *StandaloneCaller) recoverCall(dir store.Dir) error {
	if _, err := os.Stat(dir.Path(intentFile)); err != nil {
		return nil // the caller is about to write the intent, or has just removed it
	}
	lock, err := dir.TryLock()
	if err != nil {
		return nil // the call is still running
	}
	defer lock.Release()
	// The call may have finished, or another process may have recovered it, before the lock was taken.
	info, err := os.Stat(dir.Path(intentFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	request, err := store.ReadJSON[executor.Request](dir.Path(intentFile))
	if err != nil {
		return err
	}
	outcome, _ := request.Replay()
	err = c.appendCall(ledger.AuxiliaryCall{
		Role:       request.Role,
		AgentModel: request.AgentModel,
		FilePrefix: request.FilePrefix,
		At:         info.ModTime().UTC(),
		Usage:      outcome.Usage,
		Failure:    ledger.FailureInterrupted,
		Detail:     "the calling process died",
	})
	if err != nil {
		return err
	}
	return os.RemoveAll(string(dir))
}

// ReadStandaloneCalls returns the agent calls that belong to no lane, oldest first.
// It first records the calls whose calling process has died.
func (c *StandaloneCaller) ReadStandaloneCalls() ([]ledger.AuxiliaryCall, error) {
	var errs []error
	entries, _ := os.ReadDir(c.repo.store.Path(intentsDir))
	for _, entry := range entries {
		errs = append(errs, c.recoverCall(store.Dir(filepath.Join(c.repo.store.Path(intentsDir), entry.Name()))))
	}
	calls, err := c.readCallsFile()
	return calls, errors.Join(append(errs, err)...)
}

func (c *StandaloneCaller) readCallsFile() ([]ledger.AuxiliaryCall, error) {
	info, err := os.Stat(c.repo.store.Path(budget.CallsFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.cachedSize != info.Size() {
		calls, err := budget.LoadCalls(c.repo.store)
		if err != nil {
			return nil, err
		}
		c.cachedCalls = calls
		c.cachedSize = info.Size()
	}
	return c.cachedCalls, nil
}
