package tui

import (
	"context"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/nightlane/nightlane/keymap"
	"github.com/nightlane/nightlane/panes"
	"github.com/nightlane/nightlane/runner"
	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/status"
	"github.com/nightlane/nightlane/themes"
	"github.com/nightlane/nightlane/tui/async"
	"github.com/nightlane/nightlane/tui/lanelist"
	"github.com/nightlane/nightlane/tui/ui"
)

// RunAll shows the lanes of several repositories together until the user quits. From there, the user
// can open the workstation of one repository. openErrors are the errors of repositories that could not be opened.
func RunAll(ctx context.Context, runners []*runner.Runner, openErrors []error) error {
	cfg, err := config.Load("")
	if err != nil {
		return runner.UsageError{Err: err}
	}
	prefs, err := loadPreferences(cfg)
	if err != nil {
		return err
	}
	o := newOverview(runners, openErrors, prefs)
	for {
		err := o.runProgram(ctx)
		if isInterrupted(ctx, err) {
			return nil
		}
		if err != nil || o.openedRunner == nil {
			return err
		}
		if err := Run(ctx, o.openedRunner, Options{Select: o.openedLaneID, QuitHelp: "back to all repositories"}); err != nil {
			o.notice = panes.Notice{Level: panes.NoticeError, Text: err.Error()}
		}
	}
}

// overview is the model of the screen of all repositories: a row for each repository, above a table of their lanes.
type overview struct {
	ctx           context.Context
	prefs         preferences
	theme         *themes.Theme
	size          panes.Size
	notice        panes.Notice
	tickScheduled bool

	// runners, repositories and rows have one element for each repository. rows omits archived lanes.
	runners      []*runner.Runner
	repositories []panes.Repository
	rows         [][]panes.LaneRow
	openErrors   []string

	lanesFocused    bool
	repositoryIndex int
	// laneIndex is an index into the concatenation of rows.
	laneIndex int

	// openedRunner and openedLaneID are the user's choice. openedRunner is nil if the user quit.
	openedRunner *runner.Runner
	openedLaneID string
}

func newOverview(runners []*runner.Runner, openErrors []error, prefs preferences) *overview {
	o := &overview{prefs: prefs, theme: prefs.themeChoice.Dark, runners: runners, rows: make([][]panes.LaneRow, len(runners))}
	for _, r := range runners {
		o.repositories = append(o.repositories, panes.Repository{Name: r.Name()})
	}
	for _, err := range openErrors {
		o.openErrors = append(o.openErrors, err.Error())
	}
	return o
}

// runProgram shows the overview until the user quits or opens a repository.
func (o *overview) runProgram(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	o.ctx = ctx
	o.openedRunner = nil
	o.tickScheduled = false
	_, err := tea.NewProgram(o, tea.WithContext(ctx), tea.WithFPS(frameRate)).Run()
	return err
}

func (o *overview) Init() tea.Cmd {
	cmds := []tea.Cmd{o.prefs.requestBackgroundColor()}
	for i, r := range o.runners {
		cmds = append(cmds, o.watchRepository(i, lanelist.NewWatcher(r.WatchLanes(o.ctx))))
	}
	return tea.Batch(cmds...)
}

// watchRepository returns a command that applies every change of the repository at index.
func (o *overview) watchRepository(index int, watcher *lanelist.Watcher) tea.Cmd {
	r := o.runners[index]
	return func() tea.Msg {
		change, ok := readRepositoryChange(r, watcher)
		if !ok {
			return nil
		}
		rows := slices.DeleteFunc(change.snapshot.Rows, func(row panes.LaneRow) bool { return row.IsArchived() })
		for i := range rows {
			rows[i].Repository = r.Name()
		}
		return async.Msg(func() tea.Cmd {
			o.setRows(index, rows)
			if !change.snapshot.OutputOnly {
				o.updateSummary(index, change)
			}
			return o.watchRepository(index, watcher)
		})
	}
}

func (o *overview) setRows(index int, rows []panes.LaneRow) {
	// The cursor stays on its lane when an earlier repository gains or loses a lane.
	if selectedRepository, _ := o.findSelectedLane(); index < selectedRepository {
		o.laneIndex += len(rows) - len(o.rows[index])
	}
	o.rows[index] = rows
	o.laneIndex = max(min(o.laneIndex, o.countLanes()-1), 0)
}

func (o *overview) updateSummary(index int, change repositoryMsg) {
	lanes := change.snapshot.Lanes
	summary := panes.NewSummary(lanes, change.state.Calls, 0, time.Now())
	summary.PendingCount = change.state.Seen.CountPending(status.BuildInbox(lanes, change.state.Proposals))
	o.repositories[index].Summary = summary
	if change.err != nil {
		o.notice = panes.Notice{Level: panes.NoticeError, Text: change.err.Error()}
	}
}

func (o *overview) countLanes() (count int) {
	for _, rows := range o.rows {
		count += len(rows)
	}
	return count
}

// findSelectedLane returns the repository index and the ID of the selected lane. The index is -1 if there are no lanes.
func (o *overview) findSelectedLane() (repositoryIndex int, laneID string) {
	offset := o.laneIndex
	for i, rows := range o.rows {
		if offset >= 0 && offset < len(rows) {
			return i, rows[offset].ID
		}
		offset -= len(rows)
	}
	return -1, ""
}

func (o *overview) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var cmd tea.Cmd
	switch msg := msg.(type) {
	case async.Msg:
		cmd = msg()
	case tea.WindowSizeMsg:
		o.size = panes.Size{Width: msg.Width, Height: msg.Height}
	case tea.BackgroundColorMsg:
		o.theme = o.prefs.themeChoice.ForBackground(msg.IsDark())
	case tea.KeyPressMsg:
		cmd = o.handleKey(msg.String())
	}
	hasRunningLane := func(r panes.Repository) bool { return r.Summary.Count[ledger.StateRunning] > 0 }
	if !o.tickScheduled && slices.ContainsFunc(o.repositories, hasRunningLane) {
		o.tickScheduled = true
		cmd = tea.Batch(cmd, async.ApplyAfter(time.Second, func() { o.tickScheduled = false }))
	}
	return o, cmd
}

func (o *overview) handleKey(key string) tea.Cmd {
	o.notice = panes.Notice{}
	binding, _ := o.prefs.keys.Lookup(key, keymap.ScopeLanes)
	motion, isMotion := ui.Motions()[binding.Action]
	switch {
	case binding.Action == keymap.Quit, key == keymap.Interrupt:
		return tea.Quit
	case isMotion && o.lanesFocused:
		o.laneIndex = motion.Apply(o.laneIndex, o.countLanes()-1, o.size.Height/2)
	case isMotion:
		o.repositoryIndex = motion.Apply(o.repositoryIndex, len(o.runners)-1, o.size.Height/3)
	case binding.Action == keymap.NextPane, binding.Action == keymap.PreviousPane:
		o.lanesFocused = !o.lanesFocused
	case binding.Action == keymap.Open && len(o.runners) > 0:
		index, laneID := o.findSelectedLane()
		if !o.lanesFocused || index < 0 {
			index, laneID = o.repositoryIndex, ""
		}
		o.openedRunner = o.runners[index]
		o.openedLaneID = laneID
		return tea.Quit
	default:
		message := "Open a repository with " + o.prefs.keys.Key(keymap.Open) + " to act on its lanes"
		o.notice = panes.Notice{Level: panes.NoticeWarning, Text: message}
	}
	return nil
}

func (o *overview) View() tea.View {
	view := tea.View{AltScreen: true}
	if o.size.Width == 0 {
		return view
	}
	keys := o.prefs.keys
	header := panes.Header{Repository: "all repositories", Summary: panes.MergeSummaries(o.repositories)}
	footer := panes.Footer{
		Notice: o.notice,
		Hints:  []panes.Hint{{Key: keys.Key(keymap.Open), Label: "open"}, {Key: keys.Key(keymap.NextPane), Label: "pane"}},
		Pinned: []panes.Hint{{Key: keys.Key(keymap.Quit), Label: "quit"}},
	}.Draw(o.theme, o.size.Width)
	body := o.drawBody(max(o.size.Height-headerLines-len(footer), 0))
	view.Content = joinScreenLines(o.size, header.Draw(o.theme, o.size.Width), body, footer)
	if o.prefs.useASCII {
		view.Content = themes.ToASCII(view.Content)
	}
	return view
}

func (o *overview) drawBody(height int) []string {
	repositoryLines := max(len(o.runners)+len(o.openErrors), 1)
	topSize := panes.Size{Width: o.size.Width, Height: min(repositoryLines+borderLines, height/2)}
	topFrame := panes.Frame{Tabs: []panes.Tab{{Name: "Repositories"}}, Focused: !o.lanesFocused}
	top := panes.DrawRepositories(o.theme, o.repositories, o.repositoryIndex, o.openErrors, topSize.Inner())

	lowerSize := panes.Size{Width: o.size.Width, Height: height - topSize.Height}
	lowerFrame := panes.Frame{Tabs: []panes.Tab{{Name: "Lanes"}}, Focused: o.lanesFocused}
	lower := panes.Placeholder(o.theme, "No lanes. A repository is listed here once a lane, a crew or init has run in it.", lowerSize.Inner())
	if rows := slices.Concat(o.rows...); len(rows) > 0 {
		table := panes.Lanes{Rows: rows, Selected: o.laneIndex, Now: time.Now(), Headings: true}
		lower = table.Draw(o.theme, lowerSize.Inner())
		lowerFrame.Status = table.FormatLegend(lowerSize.Inner())
	}
	return slices.Concat(topFrame.Draw(o.theme, top, topSize), lowerFrame.Draw(o.theme, lower, lowerSize))
}
