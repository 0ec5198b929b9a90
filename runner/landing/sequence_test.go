package landing

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/git/gittest"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/store"
)

// newMergeFixture returns a repository with the branch "target" checked out, and a request to merge a lane that changes file.txt.
func newMergeFixture(t *testing.T) (git.Repo, Request) {
	t.Helper()
	g := gittest.NewRepo(t, map[string]string{"file.txt": "base\n"})
	head := gittest.RunShell(t, g, `
		git branch target && git checkout -q -b lane && echo lane >file.txt && git commit -qam lane
		git rev-parse HEAD && git checkout -q target`)
	lane := &ledger.LaneState{Spec: ledger.Spec{ID: "1-test", Title: "Test"}}
	return git.Repo{Git: g, CommonDir: filepath.Join(g.Dir, ".git")}, NewMergeRequest(lane, head, "target")
}

func verifyPassing(string) ([]ledger.Check, error) {
	return []ledger.Check{{Command: "test", Passed: true}}, nil
}

func TestRun_MovesBranchToVerifiedCommit(t *testing.T) {
	repo, request := newMergeFixture(t)
	var verifiedCommit string
	result, err := Run(repo, request, func(commit string) ([]ledger.Check, error) {
		verifiedCommit = commit
		return verifyPassing(commit)
	})
	gittest.Must(t, err)
	if result.Outcome != OutcomeLanded || !result.Verified || result.Tip != verifiedCommit || repo.ResolveCommit("target") != verifiedCommit {
		t.Fatalf("result = %+v, expected a verified landing of %s", result, verifiedCommit)
	}
	record, found, err := FindLastLanding(repo)
	if err != nil || !found || record.From != result.From || record.To != result.Tip {
		t.Errorf("FindLastLanding() = %+v, %v, %v", record, found, err)
	}
	if again, err := Run(repo, request, verifyPassing); err != nil || again.Outcome != OutcomeUnchanged {
		t.Errorf("second Run() = %+v, %v; expected OutcomeUnchanged", again, err)
	}
}

func TestRun_ReportsOnlyFailedChecks(t *testing.T) {
	repo, request := newMergeFixture(t)
	result, err := Run(repo, request, func(string) ([]ledger.Check, error) {
		return []ledger.Check{{Command: "build", Passed: true}, {Command: "test"}}, nil
	})
	gittest.Must(t, err)
	if result.Outcome != OutcomeVerifyFailed || result.Verified || !reflect.DeepEqual(result.FailedChecks, []ledger.Check{{Command: "test"}}) {
		t.Errorf("result = %+v", result)
	}
	if repo.ResolveCommit("target") != result.From {
		t.Error("the branch moved")
	}
}

func TestRun_ReturnsConflictWithMarkers(t *testing.T) {
	repo, request := newMergeFixture(t)
	gittest.RunShell(t, repo.Git, "echo target >file.txt && git commit -qam target")
	result, err := Run(repo, request, verifyPassing)
	gittest.Must(t, err)
	if result.Outcome != OutcomeConflict || !slices.Equal(result.ConflictFiles, []string{"file.txt"}) {
		t.Fatalf("result = %+v", result)
	}
	if content := gittest.RunShell(t, repo.Git, "git show "+result.Tree+":file.txt"); !strings.Contains(content, "<<<<<<<") {
		t.Errorf("file.txt = %q, expected conflict markers", content)
	}
}

func TestRun_VerifiesAgainIfTargetMoves(t *testing.T) {
	for _, moveCount := range []int{1, maxAttempts} {
		repo, request := newMergeFixture(t)
		verifyCount := 0
		result, err := Run(repo, request, func(commit string) ([]ledger.Check, error) {
			verifyCount++
			if verifyCount <= moveCount {
				gittest.RunShell(t, repo.Git, "git commit -q --allow-empty -m concurrent")
			}
			return verifyPassing(commit)
		})
		if moveCount == maxAttempts && !errors.Is(err, ErrTargetMoved) {
			t.Errorf("%d moves: error = %v, expected ErrTargetMoved", moveCount, err)
		}
		if moveCount < maxAttempts && (err != nil || result.Outcome != OutcomeLanded || verifyCount != moveCount+1) {
			t.Errorf("%d moves: result = %+v, error = %v after %d verifications", moveCount, result, err, verifyCount)
		}
	}
}

func TestRun_ChecksUncommittedFilesBeforeVerifying(t *testing.T) {
	repo, request := newMergeFixture(t)
	gittest.RunShell(t, repo.Git, "echo uncommitted >file.txt")
	_, err := Run(repo, request, func(commit string) ([]ledger.Check, error) {
		t.Error("verify was called")
		return verifyPassing(commit)
	})
	if err == nil || !strings.Contains(err.Error(), "file.txt") {
		t.Errorf("error = %v, expected one that names file.txt", err)
	}
}

func TestRun_RefusesBranchOfActiveLane(t *testing.T) {
	repo, request := newMergeFixture(t)
	ledgerPath := store.New(repo.CommonDir).LaneDir("2-other").LedgerPath()
	gittest.WriteFile(t, ledgerPath, `{"version":1,"seq":1,"type":"created","spec":{"id":"2-other","branch":"target"}}`+"\n")
	from := repo.ResolveCommit("target")
	_, err := Run(repo, request, verifyPassing)
	if err == nil || !strings.Contains(err.Error(), "2-other") || repo.ResolveCommit("target") != from {
		t.Errorf("error = %v, expected one that names 2-other and an unchanged branch", err)
	}
}

func TestMoveBranch_WithoutVerifyIsUnverified(t *testing.T) {
	repo, request := newMergeFixture(t)
	draft, err := NewDraft(repo, request.Branch, request.Method, request.Title, request.Picks)
	gittest.Must(t, err)
	defer draft.Close()
	if result, err := draft.MoveBranch(); err != nil || result.Outcome != OutcomeLanded || result.Verified {
		t.Errorf("MoveBranch() = %+v, %v", result, err)
	}
}

func TestFindLastLanding_ReportsUnreadableJournal(t *testing.T) {
	repo, _ := newMergeFixture(t)
	gittest.Must(t, os.MkdirAll(journalPath(repo), 0o700))
	if _, _, err := FindLastLanding(repo); err == nil {
		t.Error("expected an error")
	}
}
