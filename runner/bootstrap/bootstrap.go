// Package bootstrap drafts a repository's first config and backlog, and imports those of gnhf and nightcrew.
package bootstrap

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/nightlane/nightlane/runner"
	"github.com/nightlane/nightlane/runner/agent"
	"github.com/nightlane/nightlane/runner/backlog"
	"github.com/nightlane/nightlane/runner/brief"
	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/gate"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/planner"
	"github.com/nightlane/nightlane/runner/secrets"
	"github.com/nightlane/nightlane/runner/text"
)

// FileDraft is a file that [WriteFiles] would write.
type FileDraft struct {
	Path    string `json:"path"`
	Content string `json:"content"`
	// Exists means that the file exists already, and is not overwritten.
	Exists bool `json:"exists"`
	// HasImports means that Content includes settings of another tool.
	HasImports bool `json:"-"`
}

// Imports are the files of other tools that can be imported. A nil or empty field means that the file does not exist.
type Imports struct {
	Gnhf, Nightcrew *ImportedConfig
	// Backlog is the path of nightcrew's crew.md.
	Backlog string
}

// FindImports reads the files of gnhf, and those of nightcrew in the checkout root.
// If one cannot be read, the result still contains the others.
func FindImports(root string) (imports Imports, err error) {
	home, _ := os.UserHomeDir()
	var gnhfErr, nightcrewErr error
	imports.Gnhf, gnhfErr = importGnhf(home, agent.Names())
	imports.Nightcrew, nightcrewErr = importNightcrew(root)
	if path := filepath.Join(root, nightcrewDirName, "crew.md"); pathExists(path) {
		imports.Backlog = path
	}
	return imports, errors.Join(gnhfErr, nightcrewErr)
}

// splitSettings returns the imported settings that belong in the repository's config, and those that belong in the user's.
func (i Imports) splitSettings() (repository, user []Setting) {
	if i.Gnhf != nil {
		user = slices.Clone(i.Gnhf.Settings)
	}
	if i.Nightcrew == nil {
		return nil, user
	}
	for _, setting := range i.Nightcrew.Settings {
		if setting.isUserOnly() {
			user = append(user, setting)
		} else {
			repository = append(repository, setting)
		}
	}
	return repository, user
}

func pathExists(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, fs.ErrNotExist)
}

// DraftFiles drafts the config and the backlog of the repository of r, from the detected commands and imports.
// With assist, a read-only agent drafts commands, rules and items too. It writes nothing in the checkout.
func DraftFiles(ctx context.Context, r *runner.Runner, imports Imports, assist bool) ([]FileDraft, error) {
	// Detection fails in a repository without a commit, where there is nothing to detect.
	detected, _ := gate.Detect(r.Git().Git, "HEAD")
	settings := newCommandSettings(detected.Setup, detected.Verify, "detected")
	var drafted agentDraft
	var err error
	if assist {
		drafted, err = queryAgentDraft(ctx, r, detected)
		if err != nil {
			return nil, err
		}
		settings = append(settings, newCommandSettings(drafted.Setup, drafted.Verify, "drafted by an agent")...)
	}
	backlogText := renderBacklog(drafted.Rules, drafted.Items)
	if imports.Backlog != "" {
		backlogText, err = text.ReadFile(imports.Backlog)
		if err != nil {
			return nil, runner.NewUsageError(err)
		}
	}

	repositorySettings, userSettings := imports.splitSettings()
	drafts := []FileDraft{
		{Path: config.RepositoryFile(r.Root()), Content: renderConfig(append(settings, repositorySettings...)), HasImports: len(repositorySettings) > 0},
		{Path: backlog.Path(r.Root()), Content: backlogText},
	}
	if len(userSettings) > 0 {
		drafts = append(drafts, FileDraft{Path: config.UserFile(), Content: renderYAML(userSettings), HasImports: true})
	}
	for i := range drafts {
		drafts[i].Exists = pathExists(drafts[i].Path)
	}
	return drafts, nil
}

// agentDraft matches [brief.InitSchema].
type agentDraft struct {
	Setup  []string `json:"setup"`
	Verify []string `json:"verify"`
	Rules  []string `json:"rules"`
	Items  []string `json:"items"`
}

func queryAgentDraft(ctx context.Context, r *runner.Runner, detected gate.Commands) (agentDraft, error) {
	plan, err := planner.PlanReadOnlyCall(r)
	if err != nil {
		return agentDraft{}, err
	}
	answer, err := planner.QueryJSON[agentDraft](ctx, r, runner.Query{Plan: plan, Role: ledger.RolePlan, Brief: brief.RenderInit(detected), Schema: brief.InitSchema})
	return agentDraft{
		Setup:  sanitizeLines(answer.Setup, text.Clean),
		Verify: sanitizeLines(answer.Verify, text.Clean),
		Rules:  sanitizeLines(answer.Rules, backlog.EscapeOptions),
		Items:  sanitizeLines(answer.Items, backlog.EscapeOptions),
	}, err
}

// sanitizeLines limits, redacts and escapes an agent's lines, and omits the empty ones.
func sanitizeLines(lines []string, escape func(string) string) (sanitized []string) {
	for _, line := range lines[:min(len(lines), planner.MaxCandidates)] {
		line = escape(text.SingleLine(secrets.Redact(line), 300))
		if line != "" {
			sanitized = append(sanitized, line)
		}
	}
	return sanitized
}

// WriteFiles registers the repository of r, and writes each of drafts whose file does not exist.
func WriteFiles(r *runner.Runner, drafts []FileDraft) error {
	r.RegisterRepository()
	for _, draft := range drafts {
		if draft.Exists {
			continue
		}
		if err := createFile(draft); err != nil {
			return err
		}
	}
	return nil
}

func createFile(draft FileDraft) error {
	mode := os.FileMode(0o644)
	// The user's config may contain a webhook URL, which is a secret.
	if draft.Path == config.UserFile() {
		mode = 0o600
	}
	if err := os.MkdirAll(filepath.Dir(draft.Path), 0o755); err != nil {
		return err
	}
	file, err := os.OpenFile(draft.Path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, writeErr := file.WriteString(draft.Content)
	if err := errors.Join(writeErr, file.Close()); err != nil {
		return fmt.Errorf("write %s: %w", draft.Path, errors.Join(err, os.Remove(draft.Path)))
	}
	return nil
}
