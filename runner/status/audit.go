package status

import (
	"fmt"
	"time"

	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/git"
	"github.com/nightlane/nightlane/runner/hook"
	"github.com/nightlane/nightlane/runner/ledger"
	"github.com/nightlane/nightlane/runner/store"
)

// AuditKind classifies an [AuditEntry].
type AuditKind string

// The kinds of audit entry.
const (
	AuditRefusal      AuditKind = "refusal"
	AuditFlag         AuditKind = "flag"
	AuditConfirmation AuditKind = "confirmation"
	AuditOverride     AuditKind = "override"
	AuditVerdict      AuditKind = "verdict"
)

// AuditEntry is one decision of a gate, or one decision of the user about a gate.
type AuditEntry struct {
	At   time.Time `json:"at"`
	Kind AuditKind `json:"kind"`
	// Iteration is 0 before the first iteration.
	Iteration int    `json:"iteration"`
	Text      string `json:"text"`
	// Denial is set on an entry about a denied access.
	Denial *ledger.Denial `json:"denial,omitempty"`
}

// ReadAudit returns every refusal, flag, confirmation, verdict and override in the lane's ledger, oldest first.
func (l Lane) ReadAudit() ([]AuditEntry, error) {
	reader := ledger.NewFSReader(l.Files, store.LedgerFile)
	builder := auditBuilder{lane: l, state: &reader.State}
	err := reader.Read(builder.addEvent)
	return builder.entries, err
}

// auditBuilder converts ledger events to audit entries.
type auditBuilder struct {
	lane Lane
	// state is the lane's state after the current event, and eventTime is the time of that event.
	state     *ledger.LaneState
	eventTime time.Time
	// settings are the lane's settings before the current event.
	settings config.Settings
	// lastFinished is the highest iteration number seen. An iteration finishes twice if its retained changes are shelved later.
	lastFinished int
	entries      []AuditEntry
}

func (b *auditBuilder) addEntry(kind AuditKind, format string, args ...any) {
	b.entries = append(b.entries, AuditEntry{
		At:        b.eventTime,
		Kind:      kind,
		Iteration: b.state.LatestIteration().N,
		Text:      fmt.Sprintf(format, args...),
	})
}

func (b *auditBuilder) addFlags(flags []ledger.Flag) {
	for _, flag := range flags {
		b.addEntry(AuditFlag, "%s", flag)
	}
}

func (b *auditBuilder) addEvent(event ledger.Event) {
	b.eventTime = event.At
	switch event.Type {
	case ledger.EventCreated:
		b.addSettings(listDisabledGates(b.state.Settings))
	case ledger.EventConfigured:
		b.addSettings(listChangedSettings(b.settings, b.state.Settings))
	case ledger.EventIterationFinished:
		b.addIteration(event.Iteration)
	case ledger.EventEvidenceRecorded:
		for _, missing := range event.Evidence.Missing {
			b.addEntry(AuditRefusal, "done was not accepted: %s", missing)
		}
		b.addFlags(event.Evidence.Flags)
	case ledger.EventConfirmationRequested:
		b.addEntry(AuditConfirmation, "%s", event.Text)
	case ledger.EventAnswered:
		if question, _ := b.state.FindQuestion(event.Reply.N); question.Tree != "" {
			b.addEntry(AuditConfirmation, "answer: %s%s", question.Option(event.Reply.Letter), event.Reply.Text)
		}
	case ledger.EventAuxiliaryCallFinished:
		b.addAuxiliaryCall(event.AuxiliaryCall)
	case ledger.EventBranchMoved:
		b.addEntry(AuditOverride, "the branch was moved to %s manually, without passing the gates", git.ShortID(event.Commit))
	case ledger.EventDenied, ledger.EventDenialsAllowed, ledger.EventDenialsDismissed:
		b.addDenialEvent(event)
	case ledger.EventGateOverridden:
		b.addEntry(AuditOverride, "%s", event.Text)
	default:
	}
}

// addSettings adds an override for each of keys, with its current value.
func (b *auditBuilder) addSettings(keys []config.Key) {
	b.settings = b.state.Settings
	for _, key := range keys {
		b.addEntry(AuditOverride, "--%s %s", key.Flag(), key.FormatValue(b.settings))
	}
}

func (b *auditBuilder) addIteration(it *ledger.Iteration) {
	if it.N > b.lastFinished {
		b.lastFinished = it.N
		for _, reason := range hook.ReadDenials(b.lane.Files, it.N) {
			b.addEntry(AuditRefusal, "denied by the pre-tool hook: %s", reason)
		}
		if it.Failure.IsGateFailure() {
			b.addEntry(AuditRefusal, "%s: %s", it.Failure, it.Detail)
		}
	}
	b.addFlags(it.Flags)
}

func (b *auditBuilder) addAuxiliaryCall(call *ledger.AuxiliaryCall) {
	switch {
	case call.Review.Verdict != "" && call.Review.Notes != "":
		b.addEntry(AuditVerdict, "%s, %s: %s", call.Role, call.Review.Verdict, call.Review.Notes)
	case call.Review.Verdict != "":
		b.addEntry(AuditVerdict, "%s, %s", call.Role, call.Review.Verdict)
	case call.Failure != "":
		b.addEntry(AuditVerdict, "%s, none (%s): %s", call.Role, call.Failure, call.Detail)
	}
}

// listDisabledGates returns the keys whose values in settings turn a gate or a protection off.
func listDisabledGates(settings config.Settings) (keys []config.Key) {
	disabled := map[string]bool{
		"no_verify":      settings.NoVerify,
		"current_branch": settings.CurrentBranch,
		"review":         settings.Review == config.ReviewOff,
		"sandbox":        !settings.Sandbox.Enabled,
	}
	for _, key := range config.Keys() {
		if disabled[key.Name] {
			keys = append(keys, key)
		}
	}
	return keys
}

// listChangedSettings returns the keys that resume can set, and whose values differ between before and after.
func listChangedSettings(before, after config.Settings) (keys []config.Key) {
	for _, key := range config.Keys() {
		setByResume := key.Scope == config.ScopeResume || key.Scope == config.ScopeFlagOnly
		if setByResume && key.FormatValue(before) != key.FormatValue(after) {
			keys = append(keys, key)
		}
	}
	return keys
}
