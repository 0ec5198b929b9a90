// Package runner is the API behind the commands, the workstation and the crew. It reads lanes from their
// ledgers and controls them through their mailboxes. The work itself happens in each lane's own process.
package runner

import (
	"context"
	"errors"
	"time"

	"github.com/nightlane/nightlane/runner/forge/github"
	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/host"
	"github.com/nightlane/nightlane/runner/landing"
	"github.com/nightlane/nightlane/runner/status"
	"github.com/nightlane/nightlane/runner/store"
)

// Runner bundles the services of one repository. Each service has one job, and names the services that it depends on.
// All methods may block, and are safe for concurrent use.
type Runner struct {
	*Repository
	*Finder
	*Launcher
	*Controller
	*Inbox
	*ProposalStore
	*StandaloneCaller
	*Verifier
	*Lander
	*Predictor
	*PullRequests
}

// Open returns the runner of the repository that contains dir. It creates no file.
func Open(dir string) (*Runner, error) {
	gitRepo, err := git.Discover(dir)
	if err != nil {
		return nil, NewUsageError(err)
	}
	local := host.NewLocal(gitRepo)
	repo := &Repository{git: gitRepo, store: store.New(gitRepo.CommonDir), local: local}
	finder := &Finder{repo: repo, host: local, cache: local.NewLaneCache()}
	controller := &Controller{repo: repo, host: local, finder: finder}
	proposals := &ProposalStore{store: repo.store}
	caller := &StandaloneCaller{repo: repo}
	verifier := &Verifier{repo: repo, controller: controller}
	return &Runner{
		Repository:       repo,
		Finder:           finder,
		Launcher:         &Launcher{repo: repo, host: local, finder: finder},
		Controller:       controller,
		Inbox:            &Inbox{repo: repo, finder: finder, controller: controller, proposals: proposals},
		ProposalStore:    proposals,
		StandaloneCaller: caller,
		Verifier:         verifier,
		Lander:           &Lander{repo: repo, finder: finder, controller: controller, verifier: verifier, caller: caller},
		Predictor:        &Predictor{repo: repo, finder: finder, merges: landing.NewPredictor(gitRepo.WithoutHooks())},
		PullRequests:     &PullRequests{repo: repo, controller: controller, forge: github.New(gitRepo.Dir)},
	}, nil
}

// ReadRepositoryState returns the stored state that belongs to no lane.
// If a file cannot be read, the error names it, and the state contains the other files.
func (r *Runner) ReadRepositoryState() (state status.RepositoryState, err error) {
	var proposalsErr, callsErr, seenErr error
	state.Proposals, proposalsErr = r.ReadProposals()
	state.Calls, callsErr = r.ReadStandaloneCalls()
	state.Seen, seenErr = readSeen(r.Store())
	return state, errors.Join(proposalsErr, callsErr, seenErr)
}

// BuildReport reports the activity from since on. See [status.ReportInput] for the parameters.
func (r *Runner) BuildReport(ctx context.Context, since time.Time, maxListed int) (status.Report, error) {
	lanes, err := r.ListLanes()
	if err != nil {
		return status.Report{}, err
	}
	state, stateErr := r.ReadRepositoryState()
	report := status.BuildReport(status.ReportInput{
		RepositoryState:  state,
		Repository:       r.Name(),
		Lanes:            lanes,
		Since:            since,
		MaxListed:        maxListed,
		PredictConflicts: func(lanes []status.Lane) []status.PredictedConflict { return r.PredictConflicts(ctx, lanes) },
	})
	report.StateErr = stateErr
	return report, ctx.Err()
}
