package keymap

// Binding maps keys to an action in a pane.
type Binding struct {
	Action Action
	// Keys are Bubble Tea key names. Hints show the first.
	Keys  []string
	Scope Scope
	// Group is the heading in the help, and Help is the description under that heading.
	Group, Help string
	// Label is the text in the footer. An action with an empty Label appears only in the help.
	Label string
	// Essential actions cannot be unbound, and appear in a footer of any width.
	Essential bool
}

// AppliesTo reports whether b is active while the pane of scope has the focus.
func (b Binding) AppliesTo(scope Scope) bool { return b.Scope == ScopeGlobal || b.Scope == scope }

// The headings in the help.
const (
	groupAllLanes     = "All lanes"
	groupSelectedLane = "Selected lane"
	groupLanding      = "Landing and history"
	groupMovement     = "Move"
	groupView         = "View"
	groupStream       = "Stream"
	groupReview       = "Review"
	groupWorkstation  = "Workstation"
)

// defaultBindings returns the pane bindings in the order of the help and the footer.
func defaultBindings() []Binding {
	return []Binding{
		{Action: NewLane, Keys: []string{"n"}, Group: groupAllLanes, Label: "new", Help: "start a new lane"},
		{Action: Answer, Keys: []string{"a"}, Group: groupAllLanes, Label: "answer", Help: "answer the questions"},
		{Action: Allow, Keys: []string{"A"}, Group: groupAllLanes, Label: "allow", Help: "allow what was denied"},
		{Action: PauseAll, Keys: []string{"P"}, Group: groupAllLanes, Help: "pause all, or resume all"},
		{Action: ShowBacklog, Keys: []string{"b"}, Group: groupAllLanes, Help: "show backlog and proposals"},
		{Action: Crew, Keys: []string{"C"}, Group: groupAllLanes, Help: "start or stop the crew"},
		{Action: Propose, Keys: []string{"+"}, Group: groupAllLanes, Help: "propose backlog items"},

		{Action: Pause, Keys: []string{"p"}, Group: groupSelectedLane, Label: "pause", Help: "pause or resume the lane"},
		{Action: Steer, Keys: []string{"s"}, Group: groupSelectedLane, Label: "steer", Help: "send an instruction"},
		{Action: ShowReview, Keys: []string{"r"}, Group: groupSelectedLane, Label: "review", Help: "review the commits"},
		{Action: Stop, Keys: []string{"S"}, Group: groupSelectedLane, Label: "stop", Help: "stop after this iteration"},
		{Action: Kill, Keys: []string{"K"}, Group: groupSelectedLane, Label: "kill", Help: "kill now, after confirmation"},
		{Action: Attach, Keys: []string{"!"}, Group: groupSelectedLane, Help: "attach to agent or shell"},

		{Action: Land, Keys: []string{"L"}, Group: groupLanding, Label: "land", Help: "land the picks, or the lane"},
		{Action: Undo, Keys: []string{"u"}, Group: groupLanding, Help: "undo the last landing"},
		{Action: Archive, Keys: []string{"X"}, Group: groupLanding, Help: "archive finished lanes"},
		{Action: Restore, Keys: []string{"U"}, Group: groupLanding, Help: "restore an archived lane"},
		{Action: Rewind, Keys: []string{"R"}, Scope: ScopeReview, Group: groupLanding, Help: "rewind to this iteration"},
		{Action: Fork, Keys: []string{"F"}, Scope: ScopeReview, Group: groupLanding, Help: "fork from this iteration"},

		{Action: Up, Keys: []string{"k", "up"}, Group: groupMovement, Help: "up"},
		{Action: Down, Keys: []string{"j", "down"}, Group: groupMovement, Help: "down"},
		{Action: PageUp, Keys: []string{"pgup", "ctrl+u"}, Group: groupMovement, Help: "page up"},
		{Action: PageDown, Keys: []string{"pgdown", "ctrl+d"}, Group: groupMovement, Help: "page down"},
		{Action: Top, Keys: []string{"g", "home"}, Group: groupMovement, Help: "go to the start"},
		{Action: Bottom, Keys: []string{"G", "end"}, Group: groupMovement, Help: "go to the end, and follow"},
		{Action: NextLane, Keys: []string{"]"}, Group: groupMovement, Help: "next lane"},
		{Action: PreviousLane, Keys: []string{"["}, Group: groupMovement, Help: "previous lane"},

		{Action: NextPane, Keys: []string{"tab", "l", "right"}, Group: groupView, Label: "pane", Help: "next pane"},
		{Action: PreviousPane, Keys: []string{"shift+tab", "h", "left"}, Group: groupView, Help: "previous pane"},
		{Action: Open, Keys: []string{"enter"}, Scope: ScopeLanes, Group: groupView, Help: "show the lane's stream"},
		{Action: OpenItem, Keys: []string{"enter"}, Scope: ScopeInbox, Group: groupView, Label: "open", Help: "open the inbox item"},
		{Action: OpenEntry, Keys: []string{"enter"}, Scope: ScopeBacklog, Group: groupView, Help: "open a backlog row"},
		{Action: ShowLanes, Keys: []string{"1"}, Group: groupView, Help: "lanes"},
		{Action: ShowLive, Keys: []string{"2"}, Group: groupView, Help: "live stream"},
		{Action: ShowNotes, Keys: []string{"3"}, Group: groupView, Help: "notes"},
		{Action: ShowBrief, Keys: []string{"4"}, Group: groupView, Help: "brief of the iteration"},
		{Action: ShowGates, Keys: []string{"5"}, Group: groupView, Help: "gate output of the iteration"},
		{Action: ShowAllOutput, Keys: []string{"w"}, Group: groupView, Label: "all output", Help: "live output of all lanes"},
		{Action: ShowTimeline, Keys: []string{"t"}, Group: groupView, Help: "timeline and cost"},
		{Action: ShowInbox, Keys: []string{"i"}, Group: groupView, Help: "inbox"},
		{Action: Zoom, Keys: []string{"z"}, Group: groupView, Label: "zoom", Help: "zoom in or out"},
		{Action: Back, Keys: []string{"esc"}, Group: groupView, Help: "back"},

		{Action: Fold, Keys: []string{"enter"}, Scope: ScopeLive, Group: groupStream, Label: "unfold", Help: "unfold or fold a row"},
		{Action: Search, Keys: []string{"/"}, Scope: ScopeLive, Group: groupStream, Label: "search", Help: "search all iterations"},
		{Action: MatchEarlier, Keys: []string{"f"}, Scope: ScopeLive, Group: groupStream, Help: "find an earlier match"},
		{Action: MatchLater, Keys: []string{"F"}, Scope: ScopeLive, Group: groupStream, Help: "find a later match"},
		{Action: ErrorsOnly, Keys: []string{"e"}, Scope: ScopeLive, Group: groupStream, Label: "errors", Help: "errors only"},
		{Action: Raw, Keys: []string{"J"}, Scope: ScopeLive, Group: groupStream, Help: "raw JSON lines"},
		{Action: PreviousIteration, Keys: []string{"<", ","}, Group: groupStream, Help: "previous iteration"},
		{Action: NextIteration, Keys: []string{">", "."}, Group: groupStream, Help: "next iteration"},
		{Action: Copy, Keys: []string{"y"}, Group: groupStream, Help: "copy the row or page"},

		{Action: Pick, Keys: []string{"space"}, Scope: ScopeReview, Group: groupReview, Label: "pick", Help: "pick or unpick a commit"},
		{Action: PickAll, Keys: []string{"*"}, Scope: ScopeReview, Group: groupReview, Help: "pick all commits, or none"},
		{Action: ShowDiff, Keys: []string{"enter"}, Scope: ScopeReview, Group: groupReview, Label: "diff", Help: "zoom the diff, or go back"},
		{Action: Transcript, Keys: []string{"v"}, Group: groupReview, Help: "show transcript, or go back"},
		{Action: NextFile, Keys: []string{"}"}, Scope: ScopeReview, Group: groupReview, Help: "next file"},
		{Action: PreviousFile, Keys: []string{"{"}, Scope: ScopeReview, Group: groupReview, Help: "previous file"},
		{Action: SideBySide, Keys: []string{"|"}, Scope: ScopeReview, Group: groupReview, Help: "side by side, or unified"},
		{Action: Compare, Keys: []string{"c"}, Scope: ScopeReview, Group: groupReview, Help: "compare a race's lanes"},

		{Action: Palette, Keys: []string{":", "ctrl+p"}, Group: groupWorkstation, Label: "commands", Help: "find any command by name"},
		{Action: Help, Keys: []string{"?"}, Group: groupWorkstation, Label: "help", Help: "this help", Essential: true},
		{Action: Suspend, Keys: []string{"ctrl+z"}, Group: groupWorkstation, Help: "suspend; resume with fg"},
		{Action: Quit, Keys: []string{"q"}, Group: groupWorkstation, Label: "quit", Help: "quit; lanes keep running", Essential: true},
	}
}
