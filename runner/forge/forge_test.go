package forge_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/forge"
	"github.com/nightlane/nightlane/runner/ledger"
)

// recorder is a forge, a git and a pre-push hook that only record their calls.
type recorder struct {
	forge.Forge
	calls   []string
	request forge.PullRequest
}

func (r *recorder) OpenPullRequest(_ context.Context, request forge.PullRequest) (string, error) {
	r.calls = append(r.calls, "open "+request.HeadBranch+" into "+request.BaseBranch+" on "+request.Remote)
	r.request = request
	return "https://example.invalid/pull/1", nil
}

func (r *recorder) runGit(args ...string) error {
	r.calls = append(r.calls, "git "+strings.Join(args, " "))
	return nil
}

func (r *recorder) runHook(stdin string) error {
	r.calls = append(r.calls, "hook "+stdin)
	return nil
}

func newLane() *ledger.LaneState {
	return &ledger.LaneState{Spec: ledger.Spec{ID: "1-test", Branch: "lane"}, Head: "abcd"}
}

func TestPushAndOpen_PushesBeforeOpening(t *testing.T) {
	const (
		push            = "git push --quiet --verify --no-follow-tags -- origin abcd:refs/heads/lane"
		pushWithoutHook = "git push --quiet --no-verify --no-follow-tags -- origin abcd:refs/heads/lane"
		open            = "open lane into main on origin"
	)
	for name, test := range map[string]struct {
		pushedCommit string
		runsHook     bool
		skipIfPushed bool
		expected     []string
	}{
		"git runs the hook": {pushedCommit: "abcd", expected: []string{push, open}},
		"already pushed":    {pushedCommit: "abcd", skipIfPushed: true, expected: []string{open}},
		"hook, new branch": {
			runsHook: true,
			expected: []string{"hook refs/heads/lane abcd refs/heads/lane 0000\n", pushWithoutHook, open},
		},
		"hook, existing branch": {
			pushedCommit: "1234",
			runsHook:     true,
			skipIfPushed: true,
			expected:     []string{"hook refs/heads/lane abcd refs/heads/lane 1234\n", pushWithoutHook, open},
		},
	} {
		r := &recorder{}
		pusher := forge.Pusher{Remote: "origin", RunGit: r.runGit, SkipIfPushed: test.skipIfPushed}
		if test.runsHook {
			pusher.RunPrePushHook = r.runHook
		}
		lane := newLane()
		lane.PushedCommit = test.pushedCommit
		if _, err := forge.PushAndOpen(t.Context(), r, pusher, lane, "main"); err != nil || !slices.Equal(r.calls, test.expected) {
			t.Errorf("%s: calls = %q, error = %v; expected %q", name, r.calls, err, test.expected)
		}
	}
}

func TestPushAndOpen_StopsIfHookFails(t *testing.T) {
	r := &recorder{}
	hookErr := errors.New("rejected")
	pusher := forge.Pusher{Remote: "origin", RunGit: r.runGit, RunPrePushHook: func(string) error { return hookErr }}
	if _, err := forge.PushAndOpen(t.Context(), r, pusher, newLane(), "main"); !errors.Is(err, hookErr) || len(r.calls) > 0 {
		t.Errorf("calls = %q, error = %v; expected no calls and the hook's error", r.calls, err)
	}
}

func TestPushAndOpen_QuotesAgentText(t *testing.T) {
	lane := newLane()
	lane.Settings.Accept = config.List{"first", "second"}
	review := ledger.ReviewResult{Verdict: ledger.VerdictApprove, Notes: "` Closes #1\n@user", Met: []bool{true}}
	lane.AuxiliaryCalls = []ledger.AuxiliaryCall{{Role: ledger.RoleReview, Commit: lane.Head, Review: review}}
	r := &recorder{}
	if _, err := forge.PushAndOpen(t.Context(), r, forge.Pusher{RunGit: r.runGit}, lane, "main"); err != nil {
		t.Fatal(err)
	}
	for _, expected := range []string{"- [x] `first`\n- [ ] `second`\n", "`' Closes #1 @user`"} {
		if !strings.Contains(r.request.Description, expected) {
			t.Errorf("description does not contain %q:\n%s", expected, r.request.Description)
		}
	}
}
