package inbox

import (
	tea "charm.land/bubbletea/v2"

	"github.com/nightlane/nightlane/keymap"
	"github.com/nightlane/nightlane/panes"
	"github.com/nightlane/nightlane/runner/status"
	"github.com/nightlane/nightlane/themes"
	"github.com/nightlane/nightlane/tui/diffview"
	"github.com/nightlane/nightlane/tui/ui"
)

// pendingDiffModal shows the change that awaits a confirmation. It opens over an [answerModal].
type pendingDiffModal struct {
	inbox  *Inbox
	item   status.Item
	reader diffview.Reader
	size   panes.Size
}

func (p *pendingDiffModal) Update(msg tea.Msg) tea.Cmd {
	key := ui.KeyName(msg)
	binding, _ := p.inbox.Keys.Lookup(key, keymap.ScopeReview)
	switch {
	case keymap.ModalPendingDiff.Lookup(key) == keymap.Back:
		p.inbox.Host.CloseModal(p)
	case ui.ScrollByKey(p, p.inbox.Keys, key):
	case binding.Action == keymap.NextFile:
		p.reader.StepFile(1)
	case binding.Action == keymap.PreviousFile:
		p.reader.StepFile(-1)
	}
	return nil
}

func (p *pendingDiffModal) Move(motion panes.Motion) {
	p.reader.Move(p.inbox.Host.Theme(), motion, p.size)
}

func (p *pendingDiffModal) Resize(_ *themes.Theme, maxSize panes.Size) tea.Cmd {
	p.size = ui.ClampModalSize(maxSize, maxSize.Width)
	return p.reader.Load(p.inbox.Ctx, p.inbox.Runner, p.item.PendingChange)
}

func (p *pendingDiffModal) Draw(theme *themes.Theme) (frame panes.Frame, lines []string) {
	frame = panes.Frame{Tabs: []panes.Tab{{Name: "Pending change"}}, Subject: p.item.Lane}
	if !p.reader.IsReady() {
		return frame, panes.Placeholder(theme, "Loading the change.", p.size)
	}
	lines, frame.Status = p.reader.Draw(theme, p.size, "")
	return frame, lines
}

func (p *pendingDiffModal) Hints() (hints, pinned []panes.Hint) {
	hints = []panes.Hint{ui.ScrollHint(p.inbox.Keys), {Key: p.inbox.Keys.Key(keymap.NextFile), Label: "next file"}}
	return hints, ui.ModalHints(keymap.ModalPendingDiff, keymap.Back)
}
