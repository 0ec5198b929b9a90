package backlog

import (
	"context"

	"github.com/nightlane/nightlane/runner"
	"github.com/nightlane/nightlane/runner/crew"
	"github.com/nightlane/nightlane/runner/status"
)

// Crew controls the crew of one repository.
type Crew interface {
	ReadStatus(lanes []status.Lane) (crew.Status, error)
	IsRunning() bool
	Start(ctx context.Context) error
	Stop(ctx context.Context) error
}

// NewCrew returns the [Crew] of the repository of r.
func NewCrew(r *runner.Runner) Crew { return runnerCrew{runner: r} }

type runnerCrew struct{ runner *runner.Runner }

func (c runnerCrew) ReadStatus(lanes []status.Lane) (crew.Status, error) {
	return crew.ReadStatus(c.runner, lanes)
}

func (c runnerCrew) IsRunning() bool { return crew.IsRunning(c.runner) }

func (c runnerCrew) Start(ctx context.Context) error {
	_, err := crew.Start(ctx, c.runner, false)
	return err
}

func (c runnerCrew) Stop(ctx context.Context) error {
	_, _, err := crew.Stop(ctx, c.runner)
	return err
}
