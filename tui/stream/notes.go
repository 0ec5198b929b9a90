package stream

import (
	"math"

	tea "charm.land/bubbletea/v2"

	"github.com/nightlane/nightlane/panes"
	"github.com/nightlane/nightlane/runner/status"
	"github.com/nightlane/nightlane/themes"
	"github.com/nightlane/nightlane/tui/async"
	"github.com/nightlane/nightlane/tui/ui"
)

// notesPreviewBytes is the size of the tail of the notes that is read and shown before the rest.
const notesPreviewBytes = 32 << 10

// NotesTab shows the selected lane's contract above its notes, and follows the end of the notes.
type NotesTab struct {
	loader async.Loader[notesKey]
	lane   status.LaneRef
	// loaded identifies the text in document.
	loaded   notesFile
	document panes.Document
	err      error
	scroll   panes.Scroll
	// pendingMotions are applied once the whole file is loaded.
	pendingMotions []panes.Motion
}

type notesFile struct {
	lane     status.LaneRef
	version  int64
	tailOnly bool
}

type notesKey struct {
	file   notesFile
	theme  *themes.Theme
	size   panes.Size
	scroll panes.Scroll
}

// drawContract returns the lines of the contract, and the size that remains for the notes.
func drawContract(c ui.Context) (lines []string, notesSize panes.Size) {
	lines = panes.DrawContract(c.Theme, c.Lane, c.Size)
	return lines, panes.Size{Width: c.Size.Width, Height: c.Size.Height - len(lines)}
}

// Load implements [ui.Content].
func (n *NotesTab) Load(c ui.Context) tea.Cmd {
	_, size := drawContract(c)
	if n.lane != c.Lane.Ref {
		n.lane = c.Lane.Ref
		n.scroll = panes.Scroll{}
		n.pendingMotions = nil
	}
	isFirstLoad := n.loaded.lane != n.lane
	if !isFirstLoad && !n.loaded.tailOnly {
		for _, motion := range n.pendingMotions {
			n.scroll = n.scroll.Move(motion, n.document.Blocks(c.Theme, size.Width), size.Height)
		}
		n.pendingMotions = nil
	}
	file := notesFile{lane: n.lane, version: c.Lane.NotesVersion, tailOnly: isFirstLoad}
	return n.loadDocument(c.Lane.Lane, notesKey{file: file, theme: c.Theme, size: size, scroll: n.scroll})
}

// loadDocument reads the notes if they have changed, and renders the visible sections.
func (n *NotesTab) loadDocument(lane status.Lane, key notesKey) tea.Cmd {
	document, err := n.document, n.err
	isStale := n.loaded != key.file
	return n.loader.Start(key, func() func() {
		file := key.file
		if isStale {
			maxBytes := int64(math.MaxInt64)
			if file.tailOnly {
				maxBytes = notesPreviewBytes
			}
			var notes string
			var isComplete bool
			notes, isComplete, err = lane.ReadNotesTail(maxBytes)
			document.Sections = panes.SplitSections(notes)
			file.tailOnly = !isComplete
		}
		document = document.WithVisibleRendered(key.theme, key.size, key.scroll)
		return func() {
			n.loaded = file
			n.document, n.err = document, err
		}
	})
}

// Move implements [ui.Content]. It queues motion for [NotesTab.Load], which runs after every message.
func (n *NotesTab) Move(_ ui.Context, motion panes.Motion) {
	n.pendingMotions = append(n.pendingMotions, motion)
}

// ScrollLine implements [ui.LineScrollable].
func (n *NotesTab) ScrollLine(c ui.Context, motion panes.Motion) { n.Move(c, motion) }

// Draw implements [ui.Content].
func (n *NotesTab) Draw(c ui.Context) (lines []string, borderStatus string) {
	lines, size := drawContract(c)
	switch {
	case n.loaded.lane != c.Lane.Ref:
		return lines, ""
	case n.err != nil:
		return append(lines, panes.Placeholder(c.Theme, n.err.Error(), size)...), ""
	case len(n.document.Sections) == 0:
		return append(lines, panes.Placeholder(c.Theme, "No notes yet. Each iteration adds to them.", size)...), ""
	}
	notes := n.scroll.Window(n.document.Blocks(c.Theme, size.Width), size.Height)
	return append(lines, notes...), c.FormatFollowStatus(n.scroll.Pinned)
}

// TextReader implements [ui.Copyable].
func (n *NotesTab) TextReader(row *panes.LaneRow) func() string {
	lane := row.Lane
	return func() string {
		notes, _, _ := lane.ReadNotesTail(math.MaxInt64)
		return notes
	}
}
