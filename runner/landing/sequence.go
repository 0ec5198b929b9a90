package landing

import (
	"errors"

	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/store"
)

// maxAttempts is the number of times that [Run] builds a landing while the target branch keeps moving.
const maxAttempts = 3

// Request describes a landing. Its fields are the parameters of [NewDraft].
type Request struct {
	Branch string
	Method Method
	Title  string
	Picks  []Pick
}

// NewMergeRequest returns the request that merges a lane, as of the commit tip, into branch.
func NewMergeRequest(lane *ledger.LaneState, tip, branch string) Request {
	title, picks := NewMergePick(lane, tip)
	return Request{Branch: branch, Method: MethodMerge, Title: title, Picks: picks}
}

// VerifyFunc runs the verify commands on commit, and returns the checks that ran.
// It returns an error only if it could not determine whether the commit passes.
type VerifyFunc func(commit string) ([]ledger.Check, error)

// Outcome is how a landing ended.
type Outcome int

// The values of [Outcome]. Only OutcomeLanded changes the target branch.
const (
	OutcomeLanded       Outcome = iota + 1
	OutcomeUnchanged            // the branch already contains every pick, or every pick was skipped
	OutcomeConflict             // sets Result.ConflictFiles
	OutcomeVerifyFailed         // sets Result.FailedChecks
)

// Result describes a landing that has ended.
type Result struct {
	Outcome Outcome
	Branch  string
	Method  Method
	// From is the branch's commit before the landing, and Tip is the commit that the landing built.
	From, Tip string
	// Tree is the content that the landing built. For [OutcomeConflict] it contains conflict markers.
	Tree string
	// Applied are the picks that Tip contains.
	Applied []Pick
	// Verified is set if the verify commands passed on Tip.
	Verified      bool
	ConflictFiles []string
	FailedChecks  []ledger.Check
}

// Run performs a landing without user interaction: [NewDraft], [Draft.Verify], then [Draft.MoveBranch].
// It starts again if the target branch moves in between. An interactive caller performs the same
// three steps itself, and resolves conflicts after the first.
func Run(repo git.Repo, request Request, verify VerifyFunc) (result Result, err error) {
	for range maxAttempts {
		result, err = runOnce(repo, request, verify)
		if !errors.Is(err, ErrTargetMoved) {
			break
		}
	}
	return result, err
}

func runOnce(repo git.Repo, request Request, verify VerifyFunc) (Result, error) {
	draft, err := NewDraft(repo, request.Branch, request.Method, request.Title, request.Picks)
	if err != nil {
		return Result{}, err
	}
	defer draft.Close()
	if conflict := draft.Conflict(); conflict != nil {
		result := draft.newResult(OutcomeConflict)
		result.ConflictFiles = conflict.Files
		return result, nil
	}
	if draft.Tip == draft.From {
		return draft.newResult(OutcomeUnchanged), nil
	}
	failedChecks, err := draft.Verify(verify)
	if err != nil {
		return Result{}, err
	}
	if len(failedChecks) > 0 {
		result := draft.newResult(OutcomeVerifyFailed)
		result.FailedChecks = failedChecks
		return result, nil
	}
	return draft.MoveBranch()
}

// Verify checks that the target branch can be moved without overwriting the user's work, and then calls verify
// on the draft's result. It returns the failed checks. It does not call verify if that is nil or if the draft
// changes nothing. If the draft has an unresolved conflict, the error is a [*Conflict].
func (d *Draft) Verify(verify VerifyFunc) (failedChecks []ledger.Check, err error) {
	if conflict := d.Conflict(); conflict != nil {
		return nil, conflict
	}
	if _, err := checkTarget(d.repo, d.Branch, d.From, d.Tip); err != nil {
		return nil, err
	}
	if verify == nil || d.Tip == d.From {
		return nil, nil
	}
	checks, err := verify(d.Tip)
	if err != nil {
		return nil, err
	}
	failedChecks = ledger.FailedChecks(checks)
	if len(failedChecks) == 0 {
		d.verifiedTip = d.Tip
	}
	return failedChecks, nil
}

// MoveBranch checks that no lane is working on the target branch, records the landing in the journal, and moves the
// branch to the draft's result. The user may skip [Draft.Verify], so MoveBranch repeats its checks of the target.
// The outcome is [OutcomeLanded] or [OutcomeUnchanged].
func (d *Draft) MoveBranch() (Result, error) {
	if err := CheckNoLaneOn(store.New(d.repo.CommonDir), d.Branch); err != nil {
		return Result{}, err
	}
	if conflict := d.Conflict(); conflict != nil {
		return Result{}, conflict
	}
	if d.Tip == d.From {
		return d.newResult(OutcomeUnchanged), nil
	}
	if err := moveBranch(d.repo, Record{Branch: d.Branch, From: d.From, To: d.Tip}, "land"); err != nil {
		return Result{}, err
	}
	return d.newResult(OutcomeLanded), nil
}

func (d *Draft) newResult(outcome Outcome) Result {
	return Result{
		Outcome:  outcome,
		Branch:   d.Branch,
		Method:   d.Method,
		From:     d.From,
		Tip:      d.Tip,
		Tree:     d.Tree(),
		Applied:  d.Applied,
		Verified: d.verifiedTip == d.Tip,
	}
}
