// Package notify sends events to the webhook and the command in the user's config file.
package notify

import (
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/nightlane/nightlane/runner/secrets"
	"github.com/nightlane/nightlane/runner/text"
)

const maxMessageBytes = 400

// Kind is the type of an [Event].
type Kind string

// The kinds of event.
const (
	KindStop     Kind = "stop"
	KindQuestion Kind = "question"
	KindProposal Kind = "proposal"
	KindLanding  Kind = "landing"
	KindCanary   Kind = "canary"
)

// Event is the JSON body of a notification.
type Event struct {
	// ID is the fingerprint of the deduplication key. It is the same in every delivery attempt.
	ID         string    `json:"id"`
	Kind       Kind      `json:"event"`
	Time       time.Time `json:"time"`
	Repository string    `json:"repository"`
	Lane       string    `json:"lane,omitempty"`
	// Text is Message escaped for Slack, which displays this field. ntfy displays Message.
	Text    string `json:"text"`
	Message string `json:"message"`
}

// NewEvent returns an event about the checkout at root. laneID is empty if the event concerns no lane.
// Of several events with the same dedupKey, only the first is delivered.
func NewEvent(kind Kind, dedupKey, root, laneID, description string) Event {
	repository := filepath.Base(root)
	subject := strings.TrimSpace(repository + " " + laneID)
	message := text.SingleLine(secrets.Redact(subject+": "+description), maxMessageBytes)
	return Event{
		ID:         text.Fingerprint(dedupKey),
		Kind:       kind,
		Time:       time.Now().UTC().Truncate(time.Second),
		Repository: repository,
		Lane:       laneID,
		Text:       escapeSlack(message),
		Message:    message,
	}
}

// escapeSlack escapes the characters that form mentions and links in Slack.
func escapeSlack(s string) string {
	return strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(s)
}

// AccountDedupKey returns the deduplication key of an authentication or billing failure.
// Every call to the agent fails in the same way, and the user needs one notification in each night.
func AccountDedupKey(agent, failure string, nightStart time.Time) string {
	return fmt.Sprint(agent, failure, nightStart)
}
