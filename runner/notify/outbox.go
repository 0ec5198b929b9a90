package notify

import (
	"encoding/json"
	"fmt"
	"os"
	"time"

	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/proc"
)

// Subcommand is the hidden subcommand that delivers one event. Its implementation must call [Deliver].
const Subcommand = "notify-process"

// dispatchScript runs the executable $0 once for each line of input, without waiting for earlier deliveries.
const dispatchScript = `while IFS= read -r event; do printf '%s\n' "$event" | "$0" ` + Subcommand + ` & done; wait`

// sendTimeout limits how long [Outbox.Send] blocks on a full pipe.
const sendTimeout = time.Second

// Outbox passes each event to a separate process, so that a slow or failed delivery never blocks the sender.
// The zero value discards events. An Outbox is safe for concurrent use.
type Outbox struct{ pipe *os.File }

// OpenOutbox returns an outbox that writes its errors to log. If notifications are not configured, or cannot
// be set up, the outbox discards events. Call OpenOutbox before [proc.SetSubreaper].
func OpenOutbox(log *os.File) Outbox {
	pipe, err := startDispatcher(log)
	if err != nil {
		fmt.Fprintln(log, "notifications are disabled:", err)
	}
	return Outbox{pipe: pipe}
}

// startDispatcher starts dispatchScript and returns its standard input, or nil if notifications are not configured.
func startDispatcher(log *os.File) (*os.File, error) {
	cfg, err := config.Load("")
	if err != nil || cfg.Notify == (config.Notify{}) {
		return nil, err
	}
	executable, err := os.Executable()
	if err != nil {
		return nil, err
	}
	return proc.StartOrphan(log, "/bin/sh", "-c", dispatchScript, executable)
}

// Send queues event for delivery. It ignores errors and does not wait for the delivery.
func (o Outbox) Send(event Event) {
	if o.pipe == nil {
		return
	}
	_ = o.pipe.SetWriteDeadline(time.Now().Add(sendTimeout))
	_ = json.NewEncoder(o.pipe).Encode(event)
}

// Close releases the outbox. Deliveries that are in progress continue.
func (o Outbox) Close() { _ = o.pipe.Close() }
