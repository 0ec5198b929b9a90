package cli

import (
	"slices"
	"time"

	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/status"
)

// The types in this file are the JSON format that scripts read. An absent value is null, and an absent list is [].

type laneJSON struct {
	ID            string                `json:"id"`
	Title         string                `json:"title"`
	Agent         string                `json:"agent"`
	State         ledger.State          `json:"state"`
	Reason        *ledger.Reason        `json:"reason"`
	Detail        *string               `json:"detail"`
	Branch        string                `json:"branch"`
	BaseBranch    *string               `json:"base_branch"`
	BaseCommit    string                `json:"base_commit"`
	Worktree      string                `json:"worktree"`
	RecordsDir    string                `json:"records"`
	PID           *int                  `json:"pid"`
	WakeAt        *time.Time            `json:"wake_at"`
	CreatedAt     time.Time             `json:"created_at"`
	ActiveSeconds float64               `json:"worked_seconds"`
	Landed        bool                  `json:"landed"`
	Archived      bool                  `json:"archived"`
	PullRequest   *string               `json:"pull_request"`
	Race          *string               `json:"race"`
	Gates         ledger.GateStatus     `json:"gates"`
	Verify        []string              `json:"verify"`
	Commits       []string              `json:"commits"`
	Usage         ledger.Usage          `json:"usage"`
	Denials       []ledger.DenialRecord `json:"denials"`
	findingsJSON
}

func newLaneJSON(lane status.Lane) laneJSON {
	return laneJSON{
		ID:            lane.ID,
		Title:         lane.Title,
		Agent:         lane.Settings.Agent,
		State:         lane.State,
		Reason:        nilIfZero(lane.Reason),
		Detail:        nilIfZero(lane.Detail),
		Branch:        lane.DeliveryBranch(),
		BaseBranch:    nilIfZero(lane.BaseBranch),
		BaseCommit:    lane.BaseCommit,
		Worktree:      lane.Worktree,
		RecordsDir:    lane.RecordsDir,
		PID:           nilIfZero(lane.Process.PID),
		WakeAt:        nilIfZero(lane.WakeAt),
		CreatedAt:     lane.CreatedAt,
		ActiveSeconds: lane.ActiveDurationAt(time.Now()).Round(time.Millisecond).Seconds(),
		Landed:        lane.AllCommitsLanded(),
		Archived:      lane.IsArchived(),
		PullRequest:   nilIfZero(lane.PullRequest),
		Race:          nilIfZero(lane.Race),
		Gates:         lane.GateStatus(),
		Verify:        emptyIfNil(lane.Settings.Verify),
		Commits:       lane.Commits(),
		Usage:         lane.Usage,
		Denials:       emptyIfNil(lane.Denials),
		findingsJSON:  newFindingsJSON(lane),
	}
}

// findingsJSON describes the head commit of a lane. It omits the reviews and the evidence of earlier commits.
type findingsJSON struct {
	Verdict     *ledger.Verdict    `json:"verdict"`
	ReviewNotes *string            `json:"review_notes"`
	Acceptance  []status.Criterion `json:"acceptance"`
	Flags       []ledger.Flag      `json:"flags"`
	Evidence    *evidenceJSON      `json:"evidence"`
	Conclusion  *string            `json:"conclusion"`
	NotVerified *string            `json:"not_verified"`
	BaseMetric  *float64           `json:"base_metric"`
	BestMetric  *float64           `json:"best_metric"`
}

type evidenceJSON struct {
	Commit  string      `json:"commit"`
	Missing []string    `json:"missing"`
	Checks  []checkJSON `json:"checks"`
}

func newFindingsJSON(lane status.Lane) findingsJSON {
	review := lane.HeadReview()
	findings := findingsJSON{
		Verdict:     nilIfZero(review.Verdict),
		ReviewNotes: nilIfZero(review.Notes),
		Acceptance:  lane.AcceptanceCriteria(),
		Flags:       emptyIfNil(lane.Flags()),
		Conclusion:  nilIfZero(lane.Conclusion.Conclusion),
		NotVerified: nilIfZero(lane.Conclusion.NotVerified),
		BaseMetric:  lane.BaseMetric,
		BestMetric:  lane.BestMetric(),
	}
	if evidence, found := lane.HeadEvidence(); found {
		findings.Evidence = &evidenceJSON{
			Commit:  evidence.Commit,
			Missing: emptyIfNil(evidence.Missing),
			Checks:  mapSlice(slices.Concat(lane.Checks, evidence.Checks), newCheckJSON),
		}
	}
	return findings
}

type checkJSON struct {
	Command  string `json:"command"`
	Passed   bool   `json:"passed"`
	ExitCode int    `json:"exit"`
}

func newCheckJSON(check ledger.Check) checkJSON {
	return checkJSON{Command: check.Command, Passed: check.Passed, ExitCode: check.ExitCode}
}

// laneDetailJSON adds the history and the contract to a [laneJSON].
type laneDetailJSON struct {
	laneJSON
	Instructions []ledger.Instruction         `json:"steering"`
	Notices      []ledger.Notice              `json:"notices"`
	UsageByRole  map[ledger.Role]ledger.Usage `json:"usage_by_role"`
	Iterations   []iterationJSON              `json:"iterations"`
	Contract     contractJSON                 `json:"contract"`
	Calls        []callJSON                   `json:"calls"`
	Sandbox      sandboxJSON                  `json:"sandbox"`
}

type sandboxJSON struct {
	Layers   []string `json:"layers"`
	Withheld []string `json:"withheld"`
}

func printLaneDetailJSON(app *App, lane status.Lane) error {
	history, err := lane.ReadHistory()
	if err != nil {
		return err
	}
	return app.printJSON(laneDetailJSON{
		laneJSON:     newLaneJSON(lane),
		Instructions: emptyIfNil(lane.Instructions),
		Notices:      emptyIfNil(lane.Notices),
		UsageByRole:  lane.UsageByRole(),
		Iterations:   mapSlice(history, func(it ledger.Iteration) iterationJSON { return newIterationJSON(it, lane.HasLanded(it.N)) }),
		Contract:     newContractJSON(lane.Settings.Contract),
		Calls:        mapSlice(lane.AuxiliaryCalls, newCallJSON),
		Sandbox:      sandboxJSON{Layers: emptyIfNil(lane.Sandbox.Layers), Withheld: emptyIfNil(lane.Sandbox.Withheld)},
	})
}

type iterationJSON struct {
	N            int             `json:"n"`
	Role         ledger.Role     `json:"role"`
	Agent        string          `json:"agent"`
	Outcome      ledger.Outcome  `json:"outcome"`
	Failure      *ledger.Failure `json:"failure"`
	Detail       *string         `json:"detail"`
	Summary      string          `json:"summary"`
	Commit       *string         `json:"commit"`
	Shelf        *string         `json:"shelf"`
	Flags        []ledger.Flag   `json:"flags"`
	Landed       bool            `json:"landed"`
	Rewound      bool            `json:"rewound"`
	Size         ledger.Size     `json:"size"`
	Checks       []checkJSON     `json:"checks"`
	Metric       *float64        `json:"metric"`
	SkippedLines int             `json:"skipped_lines"`
	Usage        ledger.Usage    `json:"usage"`
}

func newIterationJSON(it ledger.Iteration, landed bool) iterationJSON {
	return iterationJSON{
		N:            it.N,
		Role:         it.Role,
		Agent:        it.Agent,
		Outcome:      it.Outcome,
		Failure:      nilIfZero(it.Failure),
		Detail:       nilIfZero(it.Detail),
		Summary:      it.Result.Summary,
		Commit:       nilIfZero(it.Commit),
		Shelf:        nilIfZero(it.Shelf),
		Flags:        emptyIfNil(it.Flags),
		Landed:       landed,
		Rewound:      it.Rewound,
		Size:         it.Size,
		Checks:       mapSlice(it.Checks, newCheckJSON),
		Metric:       it.Metric,
		SkippedLines: it.SkippedLines,
		Usage:        it.Usage,
	}
}

type contractJSON struct {
	Intent      string   `json:"intent"`
	Scope       []string `json:"scope"`
	Protect     []string `json:"protect"`
	MaxNewFiles *int     `json:"max_new_files"`
	MustNot     []string `json:"must_not"`
	Accept      []string `json:"accept"`
	HighRisk    []string `json:"high_risk"`
	Check       *string  `json:"check"`
	Metric      *string  `json:"metric"`
	Minimize    bool     `json:"minimize"`
	Maximize    bool     `json:"maximize"`
}

func newContractJSON(contract config.Contract) contractJSON {
	return contractJSON{
		Intent:      contract.Intent,
		Scope:       emptyIfNil(contract.Scope),
		Protect:     emptyIfNil(contract.Protect),
		MaxNewFiles: contract.MaxNewFiles,
		MustNot:     emptyIfNil(contract.MustNot),
		Accept:      emptyIfNil(contract.Accept),
		HighRisk:    emptyIfNil(contract.HighRisk),
		Check:       nilIfZero(contract.Check),
		Metric:      nilIfZero(contract.Metric),
		Minimize:    contract.Minimize,
		Maximize:    contract.Maximize,
	}
}

type callJSON struct {
	Role    ledger.Role     `json:"role"`
	Agent   string          `json:"agent"`
	At      time.Time       `json:"at"`
	Verdict *ledger.Verdict `json:"verdict"`
	Notes   *string         `json:"notes"`
	Failure *ledger.Failure `json:"failure"`
	Usage   ledger.Usage    `json:"usage"`
	Denials []ledger.Denial `json:"denials"`
}

func newCallJSON(call ledger.AuxiliaryCall) callJSON {
	return callJSON{
		Role:    call.Role,
		Agent:   call.Agent,
		At:      call.At,
		Verdict: nilIfZero(call.Review.Verdict),
		Notes:   nilIfZero(call.Review.Notes),
		Failure: nilIfZero(call.Failure),
		Usage:   call.Usage,
		Denials: emptyIfNil(call.Denials),
	}
}
