// Package keymap defines every key of the workstation in two tables. The pane
// bindings are configurable, and drive dispatch, the footer, the help and the
// key reference. The modal bindings are fixed, and drive dispatch and the footer
// while a modal is open.
package keymap

// Action identifies the effect of a key. For a pane action, the value is also its name under keys in the config.
type Action string

// The pane actions.
const (
	Pause Action = "pause"
	Steer Action = "steer"
	Stop  Action = "stop"
	Kill  Action = "kill"

	NewLane   Action = "new"
	Answer    Action = "answer"
	Allow     Action = "allow"
	Attach    Action = "attach"
	PauseAll  Action = "pause_all"
	OpenItem  Action = "open_item"
	ShowInbox Action = "show_inbox"

	Land    Action = "land"
	Undo    Action = "undo"
	Archive Action = "archive"
	Restore Action = "restore"
	Rewind  Action = "rewind"
	Fork    Action = "fork"

	Up       Action = "up"
	Down     Action = "down"
	PageUp   Action = "page_up"
	PageDown Action = "page_down"
	Top      Action = "top"
	Bottom   Action = "bottom"

	Open         Action = "open"
	NextPane     Action = "next_pane"
	PreviousPane Action = "previous_pane"
	NextLane     Action = "next_lane"
	PreviousLane Action = "previous_lane"
	ShowLanes    Action = "show_lanes"
	ShowLive     Action = "show_live"
	ShowNotes    Action = "show_notes"
	Zoom         Action = "zoom"
	Back         Action = "back"

	Palette       Action = "palette"
	ShowBrief     Action = "show_brief"
	ShowGates     Action = "show_gates"
	ShowAllOutput Action = "show_wall"
	ShowTimeline  Action = "show_night"

	Fold              Action = "fold"
	Search            Action = "search"
	MatchEarlier      Action = "match_earlier"
	MatchLater        Action = "match_later"
	ErrorsOnly        Action = "errors_only"
	Raw               Action = "raw"
	PreviousIteration Action = "previous_iteration"
	NextIteration     Action = "next_iteration"
	Copy              Action = "copy"

	ShowReview   Action = "review"
	Pick         Action = "pick"
	PickAll      Action = "pick_all"
	ShowDiff     Action = "show_diff"
	Transcript   Action = "transcript"
	NextFile     Action = "next_file"
	PreviousFile Action = "previous_file"
	SideBySide   Action = "side_by_side"
	Compare      Action = "compare"

	ShowBacklog Action = "backlog"
	OpenEntry   Action = "open_entry"
	Crew        Action = "crew"
	Propose     Action = "propose"

	Help    Action = "help"
	Suspend Action = "suspend"
	Quit    Action = "quit"
)

// Scope is the pane in which a binding applies. Two scopes may bind one key to different actions.
type Scope string

// The pane scopes. Each value except ScopeGlobal is also the title of its pane.
const (
	ScopeGlobal    Scope = ""
	ScopeLanes     Scope = "Lanes"
	ScopeLive      Scope = "Live"
	ScopeNotes     Scope = "Notes"
	ScopeBrief     Scope = "Brief"
	ScopeGates     Scope = "Gates"
	ScopeAllOutput Scope = "All output"
	ScopeTimeline  Scope = "Timeline"
	ScopeInbox     Scope = "Inbox"
	ScopeReview    Scope = "Review"
	ScopeBacklog   Scope = "Backlog"
)
