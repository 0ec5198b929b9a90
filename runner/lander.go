package runner

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/gate"
	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/landing"
	"github.com/nightlane/nightlane/runner/status"
)

// Lander begins and undoes the landings that the user requests.
type Lander struct {
	repo       *Repository
	finder     *Finder
	controller *Controller
	verifier   *Verifier
	caller     *StandaloneCaller
}

// BeginLand begins a landing of all of lane id on the branch onto, which defaults to the lane's base branch.
// The landing is a merge, unless squash is set or some of the lane's commits were picked or reverted earlier.
func (l *Lander) BeginLand(id, onto string, squash bool) (*Landing, error) {
	lane, err := l.finder.FindLaneWithoutGit(id)
	if err != nil {
		return nil, err
	}
	if lane.LedgerErr != nil {
		return nil, lane.LedgerErr
	}
	onto, err = l.repo.ResolveTarget([]status.Lane{lane}, onto)
	if err != nil {
		return nil, err
	}
	lane = restrictLandedTo(l.repo.git, lane, onto)
	tip := lane.Head
	// The user may have committed on the branch of an ended lane.
	if !lane.State.IsActive() && lane.Current == nil {
		tip = cmp.Or(l.repo.git.ResolveCommit(git.HeadsPrefix+lane.Branch), tip)
	}
	commits, canMerge, err := l.listUnlandedCommits(&lane, tip, onto)
	if err != nil {
		return nil, err
	}
	if len(commits) == 0 {
		return nil, fmt.Errorf("%s has no commit that %s lacks, so there is nothing to land; see: nightlane show %[1]s", lane.ID, onto)
	}

	var pending *Landing
	if canMerge && !squash {
		title, picks := landing.NewMergePick(&lane.LaneState, tip)
		pending, err = l.beginLanding(selection{picks: picks, lanes: []status.Lane{lane}}, onto, landing.MethodMerge, title)
	} else {
		pending, err = l.BeginPick(commits, onto, squash)
	}
	if err != nil {
		return nil, err
	}
	pending.isWholeLane = true
	return pending, nil
}

// listUnlandedCommits returns the commits up to tip whose changes the branch onto lacks.
// canMerge is false if a merge would not bring exactly those commits.
func (l *Lander) listUnlandedCommits(lane *status.Lane, tip, onto string) (commits []string, canMerge bool, err error) {
	output, err := l.repo.git.Output("rev-list", "--reverse", "--topo-order", "--no-merges", git.HeadsPrefix+onto+".."+tip, "--")
	if err != nil {
		return nil, false, err
	}
	ahead := strings.Fields(output)
	var reverted []string
	canMerge = true
	for _, it := range lane.Iterations {
		if !it.IsOnBranch() {
			continue
		}
		index := slices.Index(ahead, it.Commit)
		switch landed := lane.HasLanded(it.N); {
		case index >= 0 && landed:
			// The commit was picked, so onto has a copy of it.
			ahead = slices.Delete(ahead, index, index+1)
			canMerge = false
		case index < 0 && !landed && l.repo.git.IsAncestor(it.Commit, tip):
			// The commit is in the history of onto, but was reverted.
			reverted = append(reverted, it.Commit)
			canMerge = false
		}
	}
	return append(reverted, ahead...), canMerge, nil
}

// BeginPick begins a landing of the commits that names identify on the branch onto, which defaults to their lanes'
// base branch. A name is a git revision, or LANE:N for the commit or the shelf of an iteration.
func (l *Lander) BeginPick(names []string, onto string, squash bool) (*Landing, error) {
	selected, err := resolvePicks(l.repo.git, l.finder, names)
	if err != nil {
		return nil, err
	}
	method := landing.MethodCherryPick
	if squash {
		method = landing.MethodSquash
	}
	title := ""
	if len(selected.lanes) > 0 && len(selected.picks) > 1 {
		title = selected.lanes[0].Title
	}
	return l.beginLanding(selected, onto, method, title)
}

func (l *Lander) beginLanding(selected selection, onto string, method landing.Method, title string) (*Landing, error) {
	onto, err := l.repo.ResolveTarget(selected.lanes, onto)
	if err != nil {
		return nil, err
	}
	if err := l.repo.git.CheckIdentity(); err != nil {
		return nil, NewUsageError(err)
	}
	if err := landing.CheckNoLaneOn(l.repo.store, onto); err != nil {
		return nil, err
	}
	settings, err := l.resolveSettings(selected.lanes, onto)
	if err != nil {
		return nil, err
	}
	draft, err := landing.NewDraft(l.repo.git, onto, method, title, selected.picks)
	if err != nil {
		return nil, err
	}
	return &Landing{Draft: draft, lander: l, lanes: selected.lanes, settings: settings}, nil
}

// resolveSettings returns the settings with which a landing of lanes is verified: the union of the lanes' commands.
// If no lane has verify commands, or no lane was set up, the repository's commands for the branch onto are used.
func (l *Lander) resolveSettings(lanes []status.Lane, onto string) (config.Settings, error) {
	cfg, err := l.repo.LoadConfig()
	if err != nil {
		return config.Settings{}, err
	}
	settings := cfg.Settings
	if len(lanes) > 0 {
		settings = mergeCommands(lanes)
		if len(settings.Verify) > 0 && !lanes[0].RunsInCheckout() {
			return settings, nil
		}
	}
	detected, err := gate.Detect(l.repo.git.Git, git.HeadsPrefix+onto)
	if err != nil {
		return settings, err
	}
	ApplyDetectedCommands(&cfg.Settings, detected)
	settings.Setup = cfg.Setup
	if len(settings.Verify) == 0 && !settings.NoVerify {
		settings.Verify = cfg.Verify
	}
	return settings, nil
}

// mergeCommands returns the settings of the first of lanes, with the setup, verify and copy lists of all of them.
func mergeCommands(lanes []status.Lane) config.Settings {
	settings := lanes[0].Settings
	settings.Setup, settings.Verify, settings.Copy = nil, nil, nil
	for i := range lanes {
		settings.Setup = appendMissing(settings.Setup, lanes[i].Settings.Setup)
		settings.Verify = appendMissing(settings.Verify, lanes[i].Settings.Verify)
		settings.Copy = appendMissing(settings.Copy, lanes[i].Settings.Copy)
	}
	return settings
}

func appendMissing(list, additions config.List) config.List {
	for _, item := range additions {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}
