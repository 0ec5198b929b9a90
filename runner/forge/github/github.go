// Package github implements [forge.Forge] with the GitHub CLI, gh.
package github

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/nightlane/nightlane/runner/forge"
	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/text"
)

// commandTimeout limits each run of gh.
const commandTimeout = time.Minute

// CheckInstalled returns an error if gh is not on the PATH.
func CheckInstalled() error {
	if _, err := exec.LookPath("gh"); err != nil {
		return errors.New("a pull request needs the GitHub CLI; install gh, and run: gh auth login")
	}
	return nil
}

// Client runs gh for one repository.
type Client struct {
	// repo provides the working directory and the environment of gh.
	repo git.Git
}

var _ forge.Forge = Client{}

// New returns a client for the repository that contains dir.
func New(dir string) Client { return Client{repo: git.New(dir)} }

// OpenPullRequest implements [forge.Forge].
func (c Client) OpenPullRequest(ctx context.Context, request forge.PullRequest) (string, error) {
	client := c.withRemote(request.Remote)
	output, err := client.runPRCommand(ctx, request.Description, "create",
		"--head="+request.HeadBranch, "--base="+request.BaseBranch, "--title="+request.Title, "--body-file=-")
	// The exit code of gh does not distinguish an existing pull request from other failures.
	if err != nil && strings.Contains(err.Error(), "already exists") {
		output, err = client.runPRCommand(ctx, "", "view", "--json=url", "--jq=.url", request.HeadBranch)
	}
	if err != nil {
		return "", err
	}
	lastLine := output[strings.LastIndexByte(output, '\n')+1:]
	if !strings.HasPrefix(lastLine, "http") {
		return "", fmt.Errorf("gh printed no pull request URL: %s", text.SingleLine(output, 200))
	}
	return lastLine, nil
}

// PullRequestStatus implements [forge.Forge].
func (c Client) PullRequestStatus(ctx context.Context, url string) (forge.Status, error) {
	output, err := c.runPRCommand(ctx, "", "view", "--json=state,headRefOid", url)
	if err != nil {
		return forge.Status{}, err
	}
	return forge.Status{
		Merged:     gjson.Get(output, "state").Str == "MERGED",
		HeadCommit: gjson.Get(output, "headRefOid").Str,
	}, nil
}

// withRemote returns a client that uses the repository of remote. gh selects a remote by its name, regardless
// of where a branch was pushed, so GH_REPO is set if another remote has a name that gh prefers.
// GH_REPO is not set otherwise, because gh resolves an SSH host alias only without it.
func (c Client) withRemote(remote string) Client {
	preferredNames := []string{"upstream", "github", "origin"}
	remotes, _ := c.repo.Output("remote")
	isAmbiguous := slices.ContainsFunc(strings.Fields(remotes), func(name string) bool {
		return name != remote && slices.Contains(preferredNames, name)
	})
	if !isAmbiguous {
		return c
	}
	url, _ := c.repo.Output("remote", "get-url", "--push", "--", remote)
	return Client{repo: c.repo.WithEnv("GH_REPO=" + url)}
}

// runPRCommand runs "gh pr subcommand args", and returns its standard output without control sequences.
func (c Client) runPRCommand(ctx context.Context, stdin, subcommand string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, commandTimeout)
	defer cancel()
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, "gh", append([]string{"pr", subcommand}, args...)...)
	cmd.Dir = c.repo.Dir
	cmd.Env = c.repo.WithEnv("GH_PROMPT_DISABLED=1").Env
	cmd.Stdin = strings.NewReader(stdin)
	cmd.Stderr = &stderr
	cmd.WaitDelay = time.Second
	output, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("gh pr %s: %s (%w)", subcommand, text.SingleLine(stderr.String(), 500), err)
	}
	return strings.TrimSpace(text.Clean(string(output))), nil
}
