package lane

import (
	"strconv"
	"time"

	"github.com/nightlane/nightlane/runner/budget"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/notify"
	"github.com/nightlane/nightlane/runner/store"
)

// notifier sends a lane's notifications.
type notifier struct {
	state *ledger.LaneState
	dir   store.LaneDir
	// outbox is zero, and discards notifications, unless the lane has a process.
	outbox notify.Outbox
}

// notifyUser sends message. dedupKey distinguishes the event from the lane's other events.
func (n *notifier) notifyUser(kind notify.Kind, dedupKey, message string) {
	dedupKey = string(n.dir) + n.state.CreatedAt.String() + dedupKey
	n.outbox.Send(notify.NewEvent(kind, dedupKey, n.state.Checkout, n.state.ID, message))
}

// notifyStopped reports the end of the lane, unless the user caused it or a question or a landing has been reported.
func (n *notifier) notifyStopped(stop *stopError) {
	if stop.Reason == ledger.ReasonDenied {
		n.notifyUser(notify.KindQuestion, strconv.Itoa(n.state.Seq), "question: "+stop.Detail)
		return
	}
	if stop.Reason == ledger.ReasonUser || stop.State == ledger.StateAsking || stop.landed {
		return
	}
	message := string(stop.State) + ": " + stop.Detail
	failure := ledger.Failure(stop.Reason)
	if !failure.IsAccountError() {
		n.notifyUser(notify.KindStop, strconv.Itoa(n.state.Seq), message)
		return
	}
	// An account error ends every lane of that agent, so the lanes share one key.
	dedupKey := notify.AccountDedupKey(n.state.LatestIteration().Agent, string(failure), budget.NightStart(time.Now()))
	n.outbox.Send(notify.NewEvent(notify.KindStop, dedupKey, n.state.Checkout, n.state.ID, message))
}
