package landing

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/store"
)

// Pick is a commit to apply to the target branch.
type Pick struct {
	Commit  string
	Subject string
	// Message, if not empty, replaces the commit's message.
	Message string
	// Lane and N identify the iteration that made the commit, if any.
	Lane string
	N    int
}

// NewMergePick returns the title and the picks that merge a lane, as of the commit tip, with [MethodMerge].
func NewMergePick(lane *ledger.LaneState, tip string) (title string, picks []Pick) {
	title = fmt.Sprintf("Merge lane %s: %s", lane.ID, lane.Title)
	return title, []Pick{{Commit: tip, Subject: lane.Title, Lane: lane.ID, N: lane.LastFinished().N}}
}

// Method is how picks become commits on the target branch.
type Method string

// The values of [Method].
const (
	MethodCherryPick Method = "pick"
	MethodSquash     Method = "squash"
	// MethodMerge takes a single pick, the tip of a branch, and creates a merge commit.
	MethodMerge Method = "merge"
)

// Draft is a landing under construction. Until [Draft.MoveBranch], it only adds objects to the
// repository. The caller must call [Draft.Close]. A Draft is not safe for concurrent use.
type Draft struct {
	Branch string
	// From is the branch's commit when the draft was created, and Tip is the commit built so far.
	From, Tip string
	Method    Method
	// Applied are the picks in the result so far.
	Applied []Pick
	// Skipped are the picks that the user skipped or that changed nothing.
	Skipped []Pick
	// ResolvedCount is the number of files whose conflicts have been resolved.
	ResolvedCount int
	// Dir is a temporary directory that Close removes.
	Dir string

	repo        git.Repo
	signCommits bool
	title       string
	// tree is the result of the applied picks.
	tree string
	// series contains all requested picks, and pending is the suffix that has not been applied or skipped.
	series  *pickSeries
	pending []Pick
	// resolver is not nil while pending[0] has a conflict.
	resolver *resolver
	// verifiedTip is the last Tip on which the verify commands passed.
	verifiedTip string
}

// NewDraft applies picks to branch, up to the first conflict. title is the subject of a squash or merge commit.
func NewDraft(repo git.Repo, branch string, method Method, title string, picks []Pick) (*Draft, error) {
	repo.Git = repo.WithoutHooks()
	from := repo.ResolveCommit(git.HeadsPrefix + branch)
	if from == "" {
		return nil, fmt.Errorf("branch %q does not exist; specify the target with --onto", branch)
	}
	candidates := make([]Candidate, len(picks))
	for i, pick := range picks {
		candidates[i] = Candidate{Commit: pick.Commit, Picked: true}
	}
	series, err := newPickSeries(NewPredictor(repo.Git), candidates)
	if err != nil {
		return nil, err
	}
	tree, err := resolveTree(repo.Git, from)
	if err != nil {
		return nil, err
	}
	dir, err := store.CreateTempDir()
	if err != nil {
		return nil, err
	}
	gpgSign, _ := repo.Output("config", "--type=bool", "commit.gpgSign")
	d := &Draft{
		Branch:      branch,
		From:        from,
		Tip:         from,
		Method:      method,
		Dir:         dir,
		repo:        repo,
		signCommits: gpgSign == "true",
		title:       title,
		tree:        tree,
		series:      series,
		pending:     picks,
	}
	if err := d.applyPendingPicks(); err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

// Close removes the draft's temporary directory.
func (d *Draft) Close() { _ = os.RemoveAll(d.Dir) }

// Tree returns the tree of the result so far. During a conflict it contains conflict markers.
func (d *Draft) Tree() string {
	if d.resolver != nil {
		return d.resolver.tree
	}
	return d.tree
}

// applyPendingPicks applies picks up to the next conflict. After the last pick of a squash, it creates the squash commit.
func (d *Draft) applyPendingPicks() error {
	d.resolver = nil
	for len(d.pending) > 0 {
		merge, err := d.mergeNextPick()
		if err != nil {
			return err
		}
		if !merge.clean {
			d.resolver = newResolver(d.repo.Git, d.Dir, merge)
			return nil
		}
		if err := d.acceptPick(merge.tree); err != nil {
			return err
		}
	}
	if d.Method != MethodSquash || len(d.Applied) == 0 {
		return nil
	}
	var err error
	d.Tip, err = d.commitTree(d.repo.Git, d.formatSquashMessage(), d.From)
	return err
}

func (d *Draft) mergeNextPick() (mergeResult, error) {
	if d.Method == MethodMerge {
		return mergeCommits(d.repo.Git, d.Tip, d.pending[0].Commit)
	}
	index := len(d.series.candidates) - len(d.pending)
	result, err := d.series.applyCandidate(index, d.tree, false)
	return result.mergeResult, err
}

// acceptPick removes the first pending pick, and uses tree as the result of applying it.
func (d *Draft) acceptPick(tree string) (err error) {
	pick := d.pending[0]
	d.pending = d.pending[1:]
	// A merge that changes no file is still needed if it adds history.
	if tree == d.tree && (d.Method != MethodMerge || d.repo.IsAncestor(pick.Commit, d.Tip)) {
		d.Skipped = append(d.Skipped, pick)
		return nil
	}
	d.tree = tree
	d.Applied = append(d.Applied, pick)
	switch d.Method {
	case MethodMerge:
		d.Tip, err = d.commitTree(d.repo.Git, d.title, d.Tip, pick.Commit)
	case MethodCherryPick:
		d.Tip, err = d.commitCherryPick(pick)
	case MethodSquash:
	}
	return err
}

// commitCherryPick commits d.tree with the author and the message of pick. It reuses pick.Commit if that is a fast-forward.
func (d *Draft) commitCherryPick(pick Pick) (string, error) {
	original := d.series.commits[pick.Commit]
	if slices.Equal(original.Parents, []string{d.Tip}) && pick.Message == "" && !d.signCommits {
		return pick.Commit, nil
	}
	asAuthor := d.repo.WithEnv("GIT_AUTHOR_NAME="+original.Author, "GIT_AUTHOR_EMAIL="+original.Email, "GIT_AUTHOR_DATE=@"+original.Date)
	return d.commitTree(asAuthor, cmp.Or(pick.Message, original.Message), d.Tip)
}

// commitTree creates a commit of d.tree, and returns its ID.
func (d *Draft) commitTree(g git.Git, message string, parents ...string) (string, error) {
	args := []string{"commit-tree", d.tree}
	for _, parent := range parents {
		args = append(args, "-p", parent)
	}
	if d.signCommits {
		args = append(args, "-S")
	}
	return g.WithConfig("core.fsync", "committed").WithInput(strings.TrimSpace(message) + "\n").Output(args...)
}

// formatSquashMessage lists the subjects of the applied picks, followed by their lane and iteration trailers.
func (d *Draft) formatSquashMessage() string {
	var subjects, trailers strings.Builder
	previousLane := ""
	for _, pick := range d.Applied {
		fmt.Fprintf(&subjects, "- %s\n", pick.Subject)
		if pick.Lane != "" {
			if pick.Lane != previousLane {
				fmt.Fprintf(&trailers, "%s: %s\n", git.LaneTrailer, pick.Lane)
			}
			fmt.Fprintf(&trailers, "%s: %d\n", git.IterationTrailer, pick.N)
		}
		previousLane = pick.Lane
	}
	return fmt.Sprintf("%s\n\n%s\n%s", cmp.Or(d.title, d.Applied[0].Subject), &subjects, &trailers)
}
