package cli

import (
	"time"

	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/status"
)

type reportListJSON struct {
	Usage        ledger.Usage `json:"usage"`
	Repositories []reportJSON `json:"repositories"`
}

type reportJSON struct {
	Repository string            `json:"repository"`
	Since      *time.Time        `json:"since"`
	Usage      ledger.Usage      `json:"usage"`
	Questions  []itemJSON        `json:"questions"`
	Proposals  []status.Proposal `json:"proposals"`
	Lanes      []laneReportJSON  `json:"lanes"`
	Calls      []callJSON        `json:"calls"`
}

type laneReportJSON struct {
	Lane        laneJSON            `json:"lane"`
	Usage       ledger.Usage        `json:"usage"`
	Committed   []committedJSON     `json:"committed"`
	Failed      []failedJSON        `json:"failed"`
	Conflicts   []conflictJSON      `json:"conflicts"`
	NextActions []status.NextAction `json:"next"`
}

type committedJSON struct {
	N       int           `json:"n"`
	Commit  string        `json:"commit"`
	Summary string        `json:"summary"`
	Flags   []ledger.Flag `json:"flags"`
	Landed  bool          `json:"landed"`
}

type failedJSON struct {
	N       int            `json:"n"`
	Failure ledger.Failure `json:"failure"`
	Detail  string         `json:"detail"`
	Shelf   *string        `json:"shelf"`
}

type conflictJSON struct {
	With  string   `json:"with"`
	Files []string `json:"files"`
}

func newReportJSON(report *status.Report) reportJSON {
	return reportJSON{
		Repository: report.Repository,
		Since:      nilIfZero(report.Since),
		Usage:      report.Usage,
		Questions:  mapSlice(report.Questions, newItemJSON),
		Proposals:  emptyIfNil(report.Proposals),
		Lanes:      mapSlice(report.Lanes, newLaneReportJSON),
		Calls:      mapSlice(report.Calls, newCallJSON),
	}
}

func newLaneReportJSON(report status.LaneReport) laneReportJSON {
	return laneReportJSON{
		Lane:  newLaneJSON(report.Lane),
		Usage: report.Usage,
		Committed: mapSlice(report.Committed, func(it ledger.Iteration) committedJSON {
			return committedJSON{
				N:       it.N,
				Commit:  it.Commit,
				Summary: it.Result.Summary,
				Flags:   emptyIfNil(it.Flags),
				Landed:  report.Lane.HasLanded(it.N),
			}
		}),
		Failed: mapSlice(report.Failed, func(it ledger.Iteration) failedJSON {
			return failedJSON{N: it.N, Failure: it.Failure, Detail: it.Detail, Shelf: nilIfZero(it.Shelf)}
		}),
		Conflicts: mapSlice(report.Conflicts, func(conflict status.PredictedConflict) conflictJSON {
			return conflictJSON{With: conflict.With, Files: conflict.Files}
		}),
		NextActions: emptyIfNil(report.NextActions),
	}
}
