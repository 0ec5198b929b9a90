package status

import (
	"slices"
	"strconv"
	"strings"

	"github.com/nightlane/nightlane/runner/ledger"
)

// listDenialItems returns one inbox item for each kind of the lane's open denials.
func (l *Lane) listDenialItems() (items []Item) {
	for _, group := range ledger.GroupDenials(l.ListDenials(ledger.DenialOpen)) {
		latest, _ := l.FindDenial(group[len(group)-1])
		items = append(items, Item{
			ID:       strconv.Itoa(l.Number()) + "." + string(latest.Kind),
			Kind:     ItemDenial,
			Lane:     l.ID,
			Text:     "denied " + ledger.DescribeDenials(group),
			At:       latest.At,
			Blocking: l.IsBlockedByDenial(),
			Denials:  group,
		})
	}
	return items
}

// ListDenialActions returns the commands that decide denials, which are open denials of the lane.
// A command names each target, so that it cannot allow one that the user has not seen. A sensitive target has its own command.
func (l Lane) ListDenialActions(denials []ledger.Denial) (actions []NextAction) {
	var ordinaryTargets []string
	for _, denial := range denials {
		if denial.IsSensitive() {
			actions = append(actions, l.newAction("allow", denial.Target))
		} else if denial.IsAllowable() {
			ordinaryTargets = append(ordinaryTargets, denial.Target)
		}
	}
	if len(ordinaryTargets) > 0 {
		actions = slices.Insert(actions, 0, l.newAction("allow", ordinaryTargets...))
	}
	if len(denials) > 0 && (len(actions) == 0 || l.IsBlockedByDenial()) {
		actions = append(actions, l.newAction("allow", "--dismiss"))
	}
	return actions
}

// describeDenials returns one finding for each kind of ordinary open denial, and one for each other open denial.
func (l Lane) describeDenials() (findings []Finding) {
	open := l.ListDenials(ledger.DenialOpen)
	ordinary := slices.DeleteFunc(slices.Clone(open), func(denial ledger.Denial) bool { return denial.Class != "" })
	for _, group := range ledger.GroupDenials(ordinary) {
		findings = append(findings, newFinding(SeverityWarning, "denied", ledger.DescribeDenials(group)))
	}
	for _, denial := range open {
		if denial.Class != "" {
			findings = append(findings, newFinding(SeverityWarning, "denied", denial.String()+" ("+denial.DescribeClass()+")"))
		}
	}
	return findings
}

// DescribeSandbox returns the layers of the sandbox in which the lane last ran, and the variables that it withheld.
// The result is empty if the lane has recorded no sandbox.
func (l Lane) DescribeSandbox() string {
	description := strings.Join(l.Sandbox.Layers, ", ")
	if len(l.Sandbox.Withheld) > 0 {
		description += "; withholds " + strings.Join(l.Sandbox.Withheld, ", ")
	}
	return description
}

// addDenialEvent adds an audit entry for each denial in event, which records denials or a decision about them.
func (b *auditBuilder) addDenialEvent(event ledger.Event) {
	for _, denial := range event.Denials {
		switch event.Type {
		case ledger.EventDenialsAllowed:
			b.addEntry(AuditOverride, "allowed %s", denial)
		case ledger.EventDenialsDismissed:
			b.addEntry(AuditConfirmation, "dismissed the denial of %s", denial)
		default:
			b.addEntry(AuditRefusal, "denied %s", denial)
		}
		b.entries[len(b.entries)-1].Denial = &denial
	}
}
