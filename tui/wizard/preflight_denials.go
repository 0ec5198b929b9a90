package wizard

import (
	tea "charm.land/bubbletea/v2"

	"github.com/nightlane/nightlane/runner"
	"github.com/nightlane/nightlane/runner/executor"
	"github.com/nightlane/nightlane/tui/allow"
	"github.com/nightlane/nightlane/tui/async"
)

func (p *preflightModal) hasDenials() bool { return len(executor.ListDenials(p.view.Steps)) > 0 }

// openDenials shows what the sandbox denied to the commands of the preflight.
func (p *preflightModal) openDenials() {
	p.wizard.Host.PushModal(allow.NewModal(p.wizard.Host, allow.Options{
		Subject:    "preflight",
		Denials:    executor.ListDenials(p.view.Steps),
		AllowLabel: "allow and check again",
		OnDecision: p.allowAndRestart,
	}))
}

// allowAndRestart edits the user's config, and then replaces p with a new preflight unless the user has left p.
func (p *preflightModal) allowAndRestart(decision runner.DenialDecision) tea.Cmd {
	w := p.wizard
	endRequest := w.Lanes.BeginNewLaneRequest()
	return func() tea.Msg {
		err := w.Runner.AllowInConfig(decision.Allow)
		return async.Msg(func() tea.Cmd {
			endRequest()
			if err != nil || p.starting || w.Host.TopModal() != p {
				return w.Host.ShowResult("allowed", err)
			}
			p.cancel()
			w.Host.CloseModal(p)
			return openPreflight(p.parent, p.view.Request)
		})
	}
}
