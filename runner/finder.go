package runner

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/nightlane/nightlane/runner/host"
	"github.com/nightlane/nightlane/runner/landing"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/status"
	"github.com/nightlane/nightlane/runner/store"
)

// Finder lists, finds and watches lanes. It changes nothing.
type Finder struct {
	repo  *Repository
	host  host.Host
	cache *host.LaneCache
}

// ListLanes returns every lane, oldest first. A lane with an unreadable ledger has LedgerErr set.
func (f *Finder) ListLanes() ([]status.Lane, error) { return f.host.ListLanes() }

// ListCachedLanes is like [Finder.ListLanes], but rereads only the ledgers that changed since its last call.
func (f *Finder) ListCachedLanes() ([]status.Lane, error) { return f.cache.ListLanes() }

// FindLane returns the lane that name identifies: its id, its number, or a unique prefix of its id or slug.
func (f *Finder) FindLane(name string) (status.Lane, error) {
	lane, err := f.FindLaneWithoutGit(name)
	if err == nil {
		lane.LandedIterations = landing.ListLanded(f.repo.git, &lane.LaneState)
	}
	return lane, err
}

// FindLaneWithoutGit is like [Finder.FindLane], but does not query git, so LandedIterations is empty.
func (f *Finder) FindLaneWithoutGit(name string) (status.Lane, error) {
	ids, err := f.host.ListLaneIDs()
	if err != nil {
		return status.Lane{}, err
	}
	id, err := matchLaneID(ids, name)
	if err != nil {
		return status.Lane{}, err
	}
	return f.host.ReadLane(id), nil
}

// matchLaneID returns the element of ids that name identifies.
func matchLaneID(ids []string, name string) (string, error) {
	number, err := strconv.Atoi(name)
	isNumber := err == nil
	var matches []string
	for _, id := range ids {
		if id == name || isNumber && store.ParseLaneNumber(id) == number {
			return id, nil
		}
		_, slug, _ := strings.Cut(id, "-")
		if !isNumber && name != "" && (strings.HasPrefix(id, name) || strings.HasPrefix(slug, name)) {
			matches = append(matches, id)
		}
	}
	switch len(matches) {
	case 0:
		return "", UsageErrorf("there is no lane %q; list them with: nightlane status", name)
	case 1:
		return matches[0], nil
	}
	return "", UsageErrorf("%q is ambiguous: it could be %s; give the lane's number", name, strings.Join(matches, " or "))
}

// FindQuestion returns the open question that itemID identifies: "LANE.ITERATION", or a lane with exactly one open question.
func (f *Finder) FindQuestion(itemID string) (status.Lane, ledger.QuestionRecord, error) {
	laneName, iteration, hasIteration := strings.Cut(itemID, ".")
	lane, err := f.FindLane(laneName)
	if err != nil {
		return lane, ledger.QuestionRecord{}, UsageErrorf("there is no question %q; list them with: nightlane inbox", itemID)
	}
	questions := slices.DeleteFunc(lane.OpenQuestions(), func(question ledger.QuestionRecord) bool {
		return hasIteration && strconv.Itoa(question.N) != iteration
	})
	switch len(questions) {
	case 0:
		return lane, ledger.QuestionRecord{}, UsageErrorf("%q is not an open question; list those with: nightlane inbox", itemID)
	case 1:
		return lane, questions[0], nil
	}
	return lane, ledger.QuestionRecord{}, UsageErrorf("%s has %d questions; give the id of one, from: nightlane inbox", lane.ID, len(questions))
}

// Follow is [host.Host.Follow].
func (f *Finder) Follow(ctx context.Context, id string, onEvents func(status.Lane, []ledger.Event) bool) (status.Lane, error) {
	return f.host.Follow(ctx, id, onEvents)
}

// WatchLanes is [host.Host.Watch].
func (f *Finder) WatchLanes(ctx context.Context) <-chan host.Update { return f.host.Watch(ctx) }

// WatchStates signals whenever a lane is created or changes its state. Unreceived signals are merged.
func (f *Finder) WatchStates(ctx context.Context) <-chan struct{} {
	changed := make(chan struct{}, 1)
	go func() {
		var previous []status.Lane
		for update := range f.host.Watch(ctx) {
			if !slices.EqualFunc(previous, update.Lanes, func(a, b status.Lane) bool { return a.State == b.State }) {
				select {
				case changed <- struct{}{}:
				default:
				}
			}
			previous = update.Lanes
		}
	}()
	return changed
}
