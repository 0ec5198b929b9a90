package crew

import (
	"maps"
	"time"

	"github.com/nightlane/nightlane/runner"
	"github.com/nightlane/nightlane/runner/killpoint"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/status"
	"github.com/nightlane/nightlane/runner/store"
)

// state is the content of state.json. Only the holder of the crew's lock writes the file.
type state struct {
	Process     ledger.Process `json:"process,omitzero"`
	BacklogPath string         `json:"file,omitempty"`
	// Activity describes what the crew is doing.
	Activity string `json:"doing,omitempty"`
	// Plans has the approved contracts. Its keys are item fingerprints, so an edited item is planned again.
	Plans map[string]status.ContractDraft `json:"plans,omitempty"`
	// Rejections has the reasons why items could not be started, by item fingerprint.
	Rejections map[string]string `json:"refusals,omitempty"`
	// PlanRejections has the subset of Rejections that are verdicts of the reviewer.
	PlanRejections map[string]string `json:"unauthorised,omitempty"`
	// CheckedOff has the IDs of the lanes whose items the crew has checked off.
	CheckedOff map[string]bool `json:"ticked,omitempty"`
	// GardenFingerprint is the fingerprint of the input of the last successful garden call.
	GardenFingerprint string `json:"gardened,omitempty"`
	// LastRunAt has the time of the last run of each periodic operation, by name.
	LastRunAt map[string]time.Time `json:"last,omitempty"`
}

// reset prepares the state of a previous crew, or the zero value, for the crew that runs as process.
//
// It clears the rejections, because the user may have fixed their causes. If reviewsPlans is set, it keeps those
// of the reviewer: only an edit fixes such an item, and another review could approve it by chance.
func (s *state) reset(process ledger.Process, backlogPath string, reviewsPlans bool) {
	s.Process = process
	s.BacklogPath = backlogPath
	s.Activity = "starting"
	s.Plans = ensureMap(s.Plans)
	s.PlanRejections = ensureMap(s.PlanRejections)
	s.CheckedOff = ensureMap(s.CheckedOff)
	s.LastRunAt = ensureMap(s.LastRunAt)
	if !reviewsPlans {
		clear(s.PlanRejections)
	}
	s.Rejections = maps.Clone(s.PlanRejections)
}

// ensureMap returns m, or an empty map if m is nil.
func ensureMap[V any](m map[string]V) map[string]V {
	if m == nil {
		return map[string]V{}
	}
	return m
}

// stateFile is the path of a state.json.
type stateFile string

func newStateFile(r *runner.Runner) stateFile {
	return stateFile(r.Store().CrewDir().Path("state.json"))
}

// Load returns the zero value if no crew has run, and a [store.ReadError] if the file is unreadable.
func (f stateFile) Load() (state, error) { return store.ReadJSON[state](string(f)) }

// Save implements [stateSaver].
func (f stateFile) Save(s state) error {
	defer killpoint.After("crew state")
	return store.WriteJSON(string(f), s)
}
