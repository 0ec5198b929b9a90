package runner

import (
	"context"
	"fmt"

	"github.com/nightlane/nightlane/runner/lane"
	"github.com/nightlane/nightlane/runner/status"
	"github.com/nightlane/nightlane/runner/text"
)

// Rewind resets lane id, which must not be running, to the end of iteration n. It archives the later work first.
func (c *Controller) Rewind(id string, n int) (message string, err error) {
	before, err := c.finder.FindLane(id)
	if err != nil {
		return "", err
	}
	if err := checkRewindTarget(before, n); err != nil {
		return "", err
	}
	err = c.repo.local.WithOffline("rewind", id, func(offline lane.Offline) error {
		archiveRef, err := offline.Rewind(n)
		message = fmt.Sprintf("%s is back at iteration %d, with %s; the later work is archived at %s", id, n, text.Pluralize(len(offline.Commits()), "commit"), archiveRef)
		return err
	})
	if err != nil {
		return "", err
	}
	if landedCount := before.LandedCountAfter(n); landedCount > 0 {
		message += "; the part that had landed (" + text.Pluralize(landedCount, "commit") + ") stays landed"
	}
	return message, nil
}

// KillAndRewind is like [Controller.Rewind], but first kills the lane if it is running.
func (c *Controller) KillAndRewind(ctx context.Context, id string, n int) (message string, err error) {
	// Rewind refuses a lane on the user's current branch, so such a lane is left running.
	if current := c.host.ReadLane(id); current.State.IsActive() && !current.Settings.CurrentBranch {
		if err := c.Kill(ctx, id); err != nil {
			return "", err
		}
	}
	return c.Rewind(id, n)
}

// checkRewindTarget returns an error unless n is a finished iteration of source, or 0 for its base.
func checkRewindTarget(source status.Lane, n int) error {
	if source.LedgerErr != nil {
		return source.LedgerErr
	}
	if n < 0 || n > len(source.Iterations) {
		return UsageErrorf("%s has no finished iteration %d; give 0 for its base, or up to %d", source.ID, n, len(source.Iterations))
	}
	return nil
}
