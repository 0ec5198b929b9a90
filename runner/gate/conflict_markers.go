package gate

import (
	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/ledger"
)

// FindConflictMarkers returns the files of conflict to which the index adds conflict markers, relative to the commit from.
// conflict can be nil.
func FindConflictMarkers(repo git.Git, from string, conflict *ledger.LandingConflict) []string {
	if conflict == nil || len(conflict.Files) == 0 {
		return nil
	}
	args := append([]string{"diff-index", "--cached", "-z", "--name-only", "-G^(<{7}|>{7}) ", from, "--"}, conflict.Files...)
	files, _ := repo.WithEnv("GIT_LITERAL_PATHSPECS=1").OutputFields(args...)
	return files
}
