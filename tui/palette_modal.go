package tui

import (
	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"github.com/nightlane/nightlane/keymap"
	"github.com/nightlane/nightlane/panes"
	"github.com/nightlane/nightlane/themes"
	"github.com/nightlane/nightlane/tui/ui"
)

const (
	maxPaletteWidth       = 72
	maxPaletteRows        = 12
	maxPaletteQueryLength = 200
)

// paletteModal finds an action, a lane or a theme by fuzzy search.
type paletteModal struct {
	host  modalHost
	input textinput.Model
	list  panes.Palette
	// handlers has the function of each command in list, at the same index.
	handlers []func() tea.Cmd
	size     panes.Size
}

func newPaletteModal(host modalHost, theme *themes.Theme) *paletteModal {
	input := textinput.New()
	input.Prompt = "› "
	input.Placeholder = "an action, a lane or a theme"
	input.CharLimit = maxPaletteQueryLength
	input.KeyMap.Paste.SetEnabled(false)
	input.SetStyles(theme.Input())
	return &paletteModal{host: host, input: input}
}

func (p *paletteModal) addCommand(name string, hint panes.Hint, run func() tea.Cmd) {
	p.list.Commands = append(p.list.Commands, panes.Command{Name: name, Hint: hint})
	p.handlers = append(p.handlers, run)
}

func (p *paletteModal) Update(msg tea.Msg) tea.Cmd {
	switch keymap.ModalPalette.Lookup(ui.KeyName(msg)) {
	case keymap.Cancel:
		p.host.CloseModal(p)
	case keymap.Submit:
		if matches := p.list.Matches(); len(matches) > 0 {
			p.host.CloseModal(p)
			return p.handlers[matches[p.list.Selected].Index]()
		}
	case keymap.PreviousItem:
		p.Move(panes.Up)
	case keymap.NextItem:
		p.Move(panes.Down)
	default:
		var cmd tea.Cmd
		p.input, cmd = p.input.Update(msg)
		if p.input.Value() != p.list.Query {
			p.list.Query = p.input.Value()
			p.list.Selected = 0
		}
		return cmd
	}
	return nil
}

func (p *paletteModal) Move(motion panes.Motion) {
	p.list.Selected = motion.Apply(p.list.Selected, len(p.list.Matches())-1, 0)
}

func (p *paletteModal) Resize(_ *themes.Theme, maxSize panes.Size) tea.Cmd {
	const inputLines, promptAndCursorWidth = 2, 3
	p.size = panes.Size{
		Width:  min(maxSize.Width, maxPaletteWidth),
		Height: max(min(maxSize.Height-inputLines, maxPaletteRows), 0),
	}
	p.input.SetWidth(max(p.size.Width-promptAndCursorWidth, 1))
	return nil
}

func (p *paletteModal) Draw(theme *themes.Theme) (panes.Frame, []string) {
	lines := append([]string{p.input.View(), ""}, p.list.Draw(theme, p.size)...)
	return panes.Frame{Tabs: []panes.Tab{{Name: "Commands"}}}, lines
}

func (p *paletteModal) Hints() (hints, pinned []panes.Hint) {
	hints = append(ui.ModalHints(keymap.ModalPalette, keymap.Submit), ui.ChooseHint(keymap.ModalPalette))
	return hints, ui.ModalHints(keymap.ModalPalette, keymap.Cancel)
}
