package runner

import (
	"errors"
	"fmt"
	"strings"

	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/landing"
)

// FindLastLanding returns the landing that [Lander.Undo] would undo.
func (l *Lander) FindLastLanding() (record landing.Record, found bool, err error) {
	return landing.FindLastLanding(l.repo.git)
}

// Undo undoes the latest landing that is still on its branch, and returns a message that describes how.
func (l *Lander) Undo() (message string, err error) {
	last, found, err := l.FindLastLanding()
	if err != nil {
		return "", err
	}
	if !found {
		return "", errors.New("there is no landing to undo")
	}
	return l.undoLanding(last)
}

// UndoIfLast is like [Lander.Undo], but fails unless the latest landing is confirmed, the one that the user saw.
func (l *Lander) UndoIfLast(confirmed landing.Record) (message string, err error) {
	last, _, err := l.FindLastLanding()
	if err != nil {
		return "", err
	}
	if last.To != confirmed.To {
		return "", errors.New("the confirmed landing is no longer the last landing, so nothing was undone")
	}
	return l.undoLanding(last)
}

func (l *Lander) undoLanding(record landing.Record) (message string, err error) {
	if err := landing.CheckNoLaneOn(l.repo.store, record.Branch); err != nil {
		return "", err
	}
	revertCommit, err := landing.Undo(l.repo.git, record)
	if err != nil {
		return "", err
	}
	landed := git.ShortID(record.To)
	if revertCommit != "" {
		return fmt.Sprintf("reverted the landing of %s on %s with %s", landed, record.Branch, git.ShortID(revertCommit)), nil
	}
	return fmt.Sprintf("reset %s to %s; the landing is kept at %s%s", record.Branch, git.ShortID(record.From), landing.UndoneRefPrefix, landed), nil
}

// LandedSubjects returns the subjects of the commits that a landing added to its branch, newest first.
func (l *Lander) LandedSubjects(record landing.Record) []string {
	output, _ := l.repo.git.Output("log", "--no-show-signature", "--first-parent", "--format=%s", record.From+".."+record.To, "--")
	return strings.Split(output, "\n")
}
