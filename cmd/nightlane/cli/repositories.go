package cli

import (
	"errors"
	"slices"
	"sync"

	"github.com/nightlane/nightlane/runner"
	"github.com/nightlane/nightlane/runner/status"
	"github.com/nightlane/nightlane/runner/text"
)

// openLane opens the current repository, and finds the lane that name identifies.
func openLane(app *App, name string) (*runner.Runner, status.Lane, error) {
	r, err := app.Open()
	if err != nil {
		return nil, status.Lane{}, err
	}
	lane, err := r.FindLane(name)
	return r, lane, err
}

// openLaneWithoutGit is like [openLane], but does not query git for the iterations that have landed.
func openLaneWithoutGit(app *App, name string) (*runner.Runner, status.Lane, error) {
	r, err := app.Open()
	if err != nil {
		return nil, status.Lane{}, err
	}
	lane, err := r.FindLaneWithoutGit(name)
	return r, lane, err
}

// findLanes returns the lane that each of names identifies, or an error if any name is unknown.
func findLanes(r *runner.Runner, names []string) ([]status.Lane, error) {
	return mapOrError(names, r.FindLane)
}

func listLaneIDs(lanes []status.Lane) []string {
	return mapSlice(lanes, func(lane status.Lane) string { return lane.ID })
}

func filterActive(lanes []status.Lane) []status.Lane {
	return slices.DeleteFunc(slices.Clone(lanes), func(lane status.Lane) bool { return !isActive(lane) })
}

func isActive(lane status.Lane) bool { return lane.State.IsActive() }

// openRepositories opens the current repository, or, if all is set, every registered repository as well.
// openErrs has one error for each registered repository that cannot be opened.
func openRepositories(app *App, all bool) (runners []*runner.Runner, openErrs []error, err error) {
	current, err := app.Open()
	if !all {
		return []*runner.Runner{current}, nil, err
	}
	runners, openErrs = runner.OpenRegistered()
	// --all also works outside a repository.
	if err == nil && !slices.ContainsFunc(runners, func(r *runner.Runner) bool { return r.Store() == current.Store() }) {
		runners = append(runners, current)
	}
	return runners, openErrs, nil
}

// openRepositoriesOrWarn is like [openRepositories], but prints each of openErrs as a warning.
func openRepositoriesOrWarn(app *App, all bool) ([]*runner.Runner, error) {
	runners, openErrs, err := openRepositories(app, all)
	for _, openErr := range openErrs {
		app.printWarning(openErr.Error())
	}
	return runners, err
}

// forEachRepository calls run for each selected repository in turn. An error in one does not skip the others.
func forEachRepository(app *App, all bool, run func(*runner.Runner) error) error {
	runners, err := openRepositoriesOrWarn(app, all)
	if err != nil {
		return err
	}
	return joinRepositoryErrors(runners, mapSlice(runners, run), all)
}

// readRepositories calls read for each selected repository concurrently, and returns the results that are not nil.
// read may return a partial result with an error, so the caller must print the results before it returns err.
func readRepositories[T any](app *App, all bool, read func(*runner.Runner) (*T, error)) (results []*T, err error) {
	runners, err := openRepositoriesOrWarn(app, all)
	if err != nil {
		return nil, err
	}
	results = make([]*T, len(runners))
	errs := make([]error, len(runners))
	var wg sync.WaitGroup
	for i, r := range runners {
		wg.Go(func() { results[i], errs[i] = read(r) })
	}
	wg.Wait()
	results = slices.DeleteFunc(results, func(result *T) bool { return result == nil })
	return results, joinRepositoryErrors(runners, errs, all)
}

// joinRepositoryErrors combines errs, which has one element for each of runners. If all is set, each error is
// prefixed with its repository and loses its type: other repositories may have changed, which a usage error denies.
func joinRepositoryErrors(runners []*runner.Runner, errs []error, all bool) error {
	if !all {
		return errs[0]
	}
	var prefixed []error
	for i, err := range errs {
		if err != nil {
			prefixed = append(prefixed, errors.New(runners[i].Root()+": "+text.SingleLine(err.Error(), 1000)))
		}
	}
	return errors.Join(prefixed...)
}
