package landing

import (
	"slices"
	"time"

	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/store"
)

// journalFileName is the JSONL file that contains one [Record] for each landing and each undo.
const journalFileName = "landings.jsonl"

// Record is the intent to move a branch. It is written before the move, so only git shows whether the move happened.
type Record struct {
	At     time.Time `json:"at"`
	Branch string    `json:"branch"`
	From   string    `json:"from"`
	To     string    `json:"to"`
	// Undoes is set for an undo, to the To of the landing that it undoes.
	Undoes string `json:"undoes,omitempty"`
}

func journalPath(repo git.Repo) string { return store.New(repo.CommonDir).Path(journalFileName) }

func readJournal(repo git.Repo) ([]Record, error) {
	return store.ReadJSONRecords[Record](journalPath(repo))
}

// FindLastLanding returns the latest landing that is on its branch and has not been undone.
func FindLastLanding(repo git.Repo) (last Record, found bool, err error) {
	records, err := readJournal(repo)
	if err != nil {
		return Record{}, false, err
	}
	undone := map[string]bool{}
	for _, record := range slices.Backward(records) {
		tip := repo.ResolveCommit(git.HeadsPrefix + record.Branch)
		if tip == "" || !repo.IsAncestor(record.To, tip) {
			continue
		}
		// The To of a reset is an ancestor even if the reset never happened, in which case the branch is still at From.
		isIncompleteReset := record.From == record.Undoes && tip == record.From
		switch {
		case record.Undoes == "" && !undone[record.To]:
			return record, true, nil
		case record.Undoes != "" && !isIncompleteReset:
			undone[record.Undoes] = true
		}
	}
	return Record{}, false, nil
}
