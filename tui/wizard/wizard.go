// Package wizard implements the two modals that start a lane: the form, and then the preflight.
package wizard

import (
	"context"

	tea "charm.land/bubbletea/v2"

	"github.com/nightlane/nightlane/keymap"
	"github.com/nightlane/nightlane/runner"
	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/executor"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/status"
	"github.com/nightlane/nightlane/themes"
	"github.com/nightlane/nightlane/tui/async"
	"github.com/nightlane/nightlane/tui/forms"
	"github.com/nightlane/nightlane/tui/lanelist"
	"github.com/nightlane/nightlane/tui/ui"
)

// Host is the part of the root model that a [Wizard] uses.
type Host interface {
	ui.Notifier
	Theme() *themes.Theme
	TopModal() ui.Modal
	OpenModal(ui.Modal)
	PushModal(ui.Modal)
	CloseModal(ui.Modal)
	// QuitWhenIdle quits the workstation once no request is pending.
	QuitWhenIdle()
}

// Runner is the part of the runner that a [Wizard] uses.
type Runner interface {
	LoadConfig() (config.Config, error)
	Preflight(overrides []config.Override) (runner.LaunchPlan, error)
	ListFilesInScope(plan runner.LaunchPlan) ([]string, error)
	VerifyBase(ctx context.Context, plan runner.LaunchPlan, progress func(activity string)) ([]executor.Step, error)
	AllowInConfig(denials []ledger.Denial) error
	Start(request runner.StartRequest) (status.Lane, error)
}

// ContractDrafter asks a read-only agent to draft the contract for a goal.
type ContractDrafter interface {
	DraftContract(ctx context.Context, plan runner.LaunchPlan, goal string) (status.ContractDraft, error)
}

// Wizard implements the action that starts a lane.
type Wizard struct {
	Ctx     context.Context
	Host    Host
	Runner  Runner
	Drafter ContractDrafter
	Keys    keymap.Map
	Lanes   *lanelist.List

	// Flags are the initial values of the form.
	Flags []config.Override
	// Standalone is true if the workstation was opened only to start a lane. Cancelling
	// the form then quits, and At and After apply. It is cleared when a lane starts.
	Standalone bool
	// At and After queue the lane, as in [runner.StartRequest].
	At, After string

	// form is kept from when it is first opened until its lane starts, so that cancelling loses no text.
	form *forms.Wizard
}

// Handlers returns the handler of the action that opens the form.
func (w *Wizard) Handlers() ui.Handlers {
	return ui.Handlers{keymap.NewLane: {Run: w.Open, LaneOptional: true}}
}

// Open shows the form at once, and returns a command that fills in its defaults.
func (w *Wizard) Open() tea.Cmd {
	if w.form == nil {
		w.form = forms.NewWizard(w.Host.Theme(), w.Flags)
	}
	w.Host.OpenModal(&formModal{wizard: w, form: w.form})
	return w.loadDefaults(w.form)
}

// loadDefaults sets the defaults of form from the config, and then from the slower
// detection of the repository's commands. It ignores errors, because the preflight reports them.
func (w *Wizard) loadDefaults(form *forms.Wizard) tea.Cmd {
	flags := form.Flags()
	return func() tea.Msg {
		cfg, _ := w.Runner.LoadConfig()
		_ = cfg.Apply(flags)
		agents := runner.ListInstalledAgents(cfg.Settings)
		loadDetected := func() tea.Msg {
			plan, err := w.Runner.Preflight(flags)
			if err != nil {
				return nil
			}
			return async.Apply(func() { form.SetDefaults(plan.Settings, agents, true) })
		}
		return async.Msg(func() tea.Cmd {
			form.SetDefaults(cfg.Settings, agents, false)
			return loadDetected
		})
	}
}

// buildRequest returns the request of form, with the options that the form has no field for.
func (w *Wizard) buildRequest(form *forms.Wizard) (runner.StartRequest, error) {
	request, err := form.Request()
	if w.Standalone {
		request.At, request.After = w.At, w.After
	}
	return request, err
}

// UnstartedRequest returns the request in the form of a standalone wizard, if it is valid and its lane was not started.
func (w *Wizard) UnstartedRequest() (request runner.StartRequest, ok bool) {
	if !w.Standalone || w.form == nil {
		return request, false
	}
	request, err := w.buildRequest(w.form)
	return request, err == nil
}

// cancel closes modal and any preflight over it. A standalone wizard also quits, unless its lane is starting.
func (w *Wizard) cancel(modal *formModal) {
	w.Host.CloseModal(modal)
	if w.Standalone && w.form != nil {
		w.Host.QuitWhenIdle()
	}
}
