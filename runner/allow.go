package runner

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/paths"
	"github.com/nightlane/nightlane/runner/status"
	"github.com/nightlane/nightlane/runner/store"
)

// DenialDecision is the user's response to the denials of one lane. The denials in neither list stay open.
type DenialDecision struct {
	Allow, Dismiss []ledger.Denial
}

// DecideDenials adds decision.Allow to the user's config, records decision in the lane id, and resumes
// that lane if it can continue. It returns a message that describes the effect.
func (i *Inbox) DecideDenials(ctx context.Context, id string, decision DenialDecision) (message string, err error) {
	if len(decision.Allow) > 0 {
		if err := i.AllowInConfig(decision.Allow); err != nil {
			return "", err
		}
		if err := i.controller.RecordEvent(ctx, id, ledger.Event{Type: ledger.EventDenialsAllowed, Denials: decision.Allow}); err != nil {
			return "", err
		}
	}
	if len(decision.Dismiss) > 0 {
		if err := i.controller.RecordEvent(ctx, id, ledger.Event{Type: ledger.EventDenialsDismissed, Denials: decision.Dismiss}); err != nil {
			return "", err
		}
	}
	lane, err := i.finder.FindLaneWithoutGit(id)
	switch {
	case err != nil:
		return "", err
	case len(decision.Allow) > 0:
		return i.resumeWithAccess(ctx, lane, decision.Allow)
	case lane.IsBlockedByDenial():
		return id + " is resumed without that access", i.controller.Resume(ctx, id, nil)
	}
	return "dismissed; the sandbox still denies that access", nil
}

// resumeWithAccess resumes lane, for which allowed has been recorded, unless it is running or has nothing to continue.
func (i *Inbox) resumeWithAccess(ctx context.Context, lane status.Lane, allowed []ledger.Denial) (message string, err error) {
	switch {
	case lane.State.IsActive() && lane.State != ledger.StatePaused:
		return "allowed; " + lane.ID + " has the access once its next agent call starts or its current one ends", nil
	case lane.IsGoalMet() || lane.IsArchived():
		return "allowed for later lanes; " + lane.ID + " has finished, so it is not resumed", nil
	case lane.State == ledger.StateDone:
		// The agent found nothing more to do without the access, and only an instruction resumes such a lane.
		instruction := "The sandbox now permits " + ledger.DescribeDenials(allowed) + ". Do the work that needed this access."
		if err := i.controller.Steer(ctx, lane.ID, instruction, false); err != nil {
			return "", err
		}
	default:
		if refusal := lane.CheckResume(); refusal != nil {
			return "allowed; " + lane.ID + " is not resumed: " + refusal.Message(), nil
		}
	}
	if err := i.controller.Resume(ctx, lane.ID, nil); err != nil {
		return "", fmt.Errorf("the access is allowed, but the lane did not start: %w", err)
	}
	return "allowed; " + lane.ID + " is resumed", nil
}

// AllowInConfig adds the targets of denials to the user's config file. After an error, the file is unchanged.
func (i *Inbox) AllowInConfig(denials []ledger.Denial) error {
	// A file with an error could not be loaded after the edit either.
	if _, err := config.Load(""); err != nil {
		return NewUsageError(err)
	}
	// The file may be a symbolic link into the user's dotfiles, which a rename must not replace.
	path := resolveLinkTarget(config.UserFile())
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	lock, err := store.LockDirectory(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer lock.Close()
	content, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, denial := range denials {
		if err := checkAllowable(denial); err != nil {
			return err
		}
		content, err = config.AppendListItem(content, denial.Kind.ConfigKey(), denial.Target)
		if err != nil {
			return fmt.Errorf("edit %s: %w", path, err)
		}
	}
	info, statErr := os.Stat(path)
	if err := store.WriteFileAtomic(path, content); err != nil {
		return fmt.Errorf("write %s: %w; make the file and its directory writable, or edit the file and resume the lane", path, err)
	}
	if statErr == nil {
		return os.Chmod(path, info.Mode().Perm())
	}
	return nil
}

// resolveLinkTarget resolves the symbolic links in path, including a last one whose target does not exist yet.
func resolveLinkTarget(path string) string {
	path = paths.Resolve(path)
	target, err := os.Readlink(path)
	switch {
	case err != nil:
		return path
	case filepath.IsAbs(target):
		return target
	}
	return filepath.Join(filepath.Dir(path), target)
}

func checkAllowable(denial ledger.Denial) error {
	if !denial.IsAllowable() {
		return fmt.Errorf("cannot allow %s: %s", denial, denial.DescribeClass())
	}
	if !denial.HasValidTarget() {
		return fmt.Errorf("cannot allow %q: the target is not a valid %s entry", denial.Target, denial.Kind.ConfigKey())
	}
	return nil
}

// SelectDenials returns the denials of lane whose targets are in targets, or all open denials if targets is empty.
func SelectDenials(lane status.Lane, targets []string) ([]ledger.Denial, error) {
	open := lane.ListDenials(ledger.DenialOpen)
	if len(targets) == 0 {
		if len(open) == 0 {
			return nil, fmt.Errorf("%s has no open denial; list its earlier ones with: nightlane audit %d", lane.ID, lane.Number())
		}
		return open, nil
	}
	recorded := lane.ListDenials(ledger.DenialOpen, ledger.DenialDismissed)
	for _, target := range targets {
		if !slices.ContainsFunc(recorded, func(denial ledger.Denial) bool { return denial.Target == target }) {
			return nil, UsageErrorf("%q is not denied to %s; list the targets with: nightlane allow %d --dry-run", target, lane.ID, lane.Number())
		}
	}
	return slices.DeleteFunc(recorded, func(denial ledger.Denial) bool { return !slices.Contains(targets, denial.Target) }), nil
}

// explainIfDenial replaces err, from the search for a question, if itemID names a lane that waits for a decision about denials.
func (i *Inbox) explainIfDenial(itemID string, err error) error {
	laneName, _, _ := strings.Cut(itemID, ".")
	if lane, findErr := i.finder.FindLaneWithoutGit(laneName); findErr == nil && lane.IsBlockedByDenial() {
		return UsageErrorf("%s waits for a decision about denied access; run nightlane allow %d, or add --dismiss to continue without it", lane.ID, lane.Number())
	}
	return err
}

// recordDenials adds denials, which occurred outside the process of lanes, to their ledgers.
// A failure is ignored, because the caller also reports the denials in the output of the command.
func (c *Controller) recordDenials(ctx context.Context, lanes []status.Lane, denials []ledger.Denial) {
	ctx, cancel := context.WithTimeout(ctx, recordOverridesTimeout)
	defer cancel()
	for i := range lanes {
		if unrecorded := lanes[i].SelectNewDenials(denials); len(unrecorded) > 0 {
			_ = c.RecordEvent(ctx, lanes[i].ID, ledger.Event{Type: ledger.EventDenied, Denials: unrecorded})
		}
	}
}

// applyCurrentSandbox returns settings with the sandbox's lists from the user's config, which may have changed since a lane stored settings.
func (r *Repository) applyCurrentSandbox(settings config.Settings) config.Settings {
	if current, err := r.LoadConfig(); err == nil {
		settings.Sandbox = mergeSandbox(settings.Sandbox, current.Sandbox)
	}
	return settings
}

// mergeSandbox returns current, except that a lane keeps its own choice of whether the sandbox is enabled.
func mergeSandbox(stored, current config.Sandbox) config.Sandbox {
	current.Enabled = stored.Enabled
	return current
}
