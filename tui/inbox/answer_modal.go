package inbox

import (
	"context"
	"fmt"
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/nightlane/nightlane/keymap"
	"github.com/nightlane/nightlane/panes"
	"github.com/nightlane/nightlane/runner/status"
	"github.com/nightlane/nightlane/themes"
	"github.com/nightlane/nightlane/tui/forms"
	"github.com/nightlane/nightlane/tui/lanelist"
	"github.com/nightlane/nightlane/tui/ui"
)

// answerModal asks, in turn, the questions that were open when the modal opened.
type answerModal struct {
	inbox     *Inbox
	questions []status.Item
	// index is the position in questions of the question that form asks.
	index int
	form  *forms.Answer
}

// openQuestions asks all open questions, starting with the selected one, or else with the most urgent.
func (in *Inbox) openQuestions() {
	questions := in.listQuestions()
	first := in.selectedIndex(questions)
	modal := &answerModal{inbox: in, questions: slices.Concat(questions[first:], questions[:first]), index: -1}
	in.Host.OpenModal(modal)
	modal.showNextQuestion()
}

// showNextQuestion advances to the next question that is still open, or closes the modal if there is none.
func (a *answerModal) showNextQuestion() {
	open := a.inbox.listQuestions()
	for a.index++; a.index < len(a.questions); a.index++ {
		i := indexByID(open, a.questions[a.index].ID)
		if i < 0 {
			continue
		}
		a.form = a.inbox.rejectedForms[open[i].ID]
		if a.form == nil {
			a.form = forms.NewAnswer(a.inbox.Host.Theme(), open[i])
		}
		a.inbox.Lanes.Select(open[i].Lane)
		return
	}
	a.inbox.Host.CloseModal(a)
}

func (a *answerModal) Update(msg tea.Msg) tea.Cmd {
	switch keymap.ModalAnswer.Lookup(ui.KeyName(msg)) {
	case keymap.Submit:
		return a.sendAnswer()
	case keymap.Cancel:
		a.inbox.Host.CloseModal(a)
	case keymap.SkipQuestion:
		a.showNextQuestion()
	case keymap.ShowPendingDiff:
		if item := a.questions[a.index]; item.Kind == status.ItemConfirmation {
			a.inbox.Host.PushModal(&pendingDiffModal{inbox: a.inbox, item: item})
		}
	default:
		if !ui.RejectLongPaste(a.inbox.Host, msg) {
			return a.form.Update(msg)
		}
	}
	return nil
}

// sendAnswer sends the answer in the background, and advances to the next question at once.
func (a *answerModal) sendAnswer() tea.Cmd {
	in := a.inbox
	reply, err := a.form.Reply()
	if err != nil {
		return in.Host.ShowNotice(panes.NoticeWarning, err.Error())
	}
	send := in.Runner.Answer
	if reply.Redraft {
		send = in.Runner.RequestRedraft
	} else if reply.Redo {
		send = in.Runner.AnswerAndRedo
	}
	item := a.questions[a.index]
	beforeSend := *a
	in.Lanes.Select(item.Lane)
	lane := in.Lanes.Selected().Lane
	in.answering[item.ID] = true
	a.showNextQuestion()
	return in.Requester.Send(lanelist.Request{
		Lane:     lane,
		Activity: "answering",
		Run:      func(ctx context.Context) (string, error) { return send(ctx, item.ID, reply.Text) },
		OnDone: func(err error) {
			delete(in.answering, item.ID)
			delete(in.rejectedForms, item.ID)
			if err != nil {
				beforeSend.askAgain()
			}
		},
	})
}

// askAgain keeps the form of a rejected answer. It queues the question after those
// of the open answer modal, or reopens a if no modal is open.
func (a *answerModal) askAgain() {
	item := a.questions[a.index]
	a.inbox.rejectedForms[item.ID] = a.form
	switch top := a.inbox.Host.TopModal().(type) {
	case *answerModal:
		top.questions = append(slices.Clip(top.questions), item)
	case nil:
		a.inbox.Host.OpenModal(a)
	}
}

func (a *answerModal) IsTyping() bool { return a.form.IsTyping() }

func (a *answerModal) Resize(theme *themes.Theme, maxSize panes.Size) tea.Cmd {
	a.form.Resize(theme, ui.ClampModalSize(maxSize, ui.SheetWidth))
	return nil
}

func (a *answerModal) Draw(*themes.Theme) (panes.Frame, []string) {
	item := a.questions[a.index]
	return panes.Frame{
		Tabs:    []panes.Tab{{Name: fmt.Sprintf("Question %d of %d", a.index+1, len(a.questions))}},
		Subject: item.Lane,
		Status:  fmt.Sprintf("asked %s, in iteration %d", item.At.Local().Format("Mon 15:04"), item.N),
	}, a.form.Draw()
}

func (a *answerModal) Hints() (hints, pinned []panes.Hint) {
	hints = a.form.Hints()
	if a.questions[a.index].Kind == status.ItemConfirmation {
		hints = slices.Insert(hints, 1, ui.ModalHints(keymap.ModalAnswer, keymap.ShowPendingDiff)...)
	}
	if a.index+1 < len(a.questions) {
		hints = append(hints, ui.ModalHints(keymap.ModalAnswer, keymap.SkipQuestion)...)
	}
	return hints, ui.ModalHints(keymap.ModalAnswer, keymap.Cancel)
}
