package ledger

import (
	"slices"
	"time"

	"github.com/nightlane/nightlane/runner/config"
)

// MaxDenialsPerKind is the number of undecided denials of one kind above which a lane records no more of that kind.
const MaxDenialsPerKind = 20

// DenialStatus is the user's decision about a denial.
type DenialStatus string

// The values of [DenialStatus].
const (
	DenialOpen      DenialStatus = "open"
	DenialAllowed   DenialStatus = "allowed"
	DenialDismissed DenialStatus = "dismissed"
)

// DenialRecord is the first occurrence of a denial in a lane, with the user's decision.
type DenialRecord struct {
	Denial
	Status DenialStatus `json:"status"`
	// Iteration is 0 before the first iteration.
	Iteration int       `json:"iteration"`
	At        time.Time `json:"at"`
}

// SandboxInfo describes the sandbox of a lane's process.
type SandboxInfo struct {
	// Layers names the protections in force.
	Layers []string `json:"layers"`
	// Withheld names the environment variables that the lane's commands do not receive.
	Withheld []string `json:"withheld,omitempty"`
}

// FindDenial returns the record with the kind and the target of denial.
func (l *LaneState) FindDenial(denial Denial) (DenialRecord, bool) {
	index := slices.IndexFunc(l.Denials, func(record DenialRecord) bool { return record.HasSameTarget(denial) })
	if index < 0 {
		return DenialRecord{}, false
	}
	return l.Denials[index], true
}

// ListDenials returns the denials that have one of statuses, oldest first.
func (l *LaneState) ListDenials(statuses ...DenialStatus) (denials []Denial) {
	for _, record := range l.Denials {
		if slices.Contains(statuses, record.Status) {
			denials = append(denials, record.Denial)
		}
	}
	return denials
}

// SelectNewDenials returns the denials that l has not recorded, without duplicates and within [MaxDenialsPerKind].
func (l *LaneState) SelectNewDenials(denials []Denial) (selected []Denial) {
	openCounts := map[DenialKind]int{}
	for _, denial := range l.ListDenials(DenialOpen) {
		openCounts[denial.Kind]++
	}
	for _, denial := range denials {
		_, isRecorded := l.FindDenial(denial)
		if !isRecorded && openCounts[denial.Kind] < MaxDenialsPerKind && !slices.ContainsFunc(selected, denial.HasSameTarget) {
			openCounts[denial.Kind]++
			selected = append(selected, denial)
		}
	}
	return selected
}

// DeduplicateDenials returns denials without duplicates, and within [MaxDenialsPerKind].
func DeduplicateDenials(denials []Denial) []Denial { return new(LaneState).SelectNewDenials(denials) }

// IsBlockedByDenial reports whether the lane has ended to ask about a denial that broke a command on the base.
func (l *LaneState) IsBlockedByDenial() bool {
	return l.State == StateAsking && l.Reason == ReasonDenied
}

func (l *LaneState) applyDenied(e Event) {
	for _, denial := range l.SelectNewDenials(e.Denials) {
		l.Denials = append(l.Denials, DenialRecord{Denial: denial, Status: DenialOpen, Iteration: l.LatestIteration().N, At: e.At})
	}
}

func (l *LaneState) applyDenialsAllowed(denials []Denial) {
	l.setDenialStatus(denials, DenialAllowed)
	l.Settings.Sandbox = ExtendSandbox(l.Settings.Sandbox, denials)
}

// markConfiguredDenialsAllowed closes the denials whose targets the user has added to the config by other means.
func (l *LaneState) markConfiguredDenialsAllowed() {
	configured := slices.DeleteFunc(l.ListDenials(DenialOpen, DenialDismissed), func(denial Denial) bool {
		list := denial.Kind.selectList(&l.Settings.Sandbox)
		return list == nil || !slices.Contains(*list, denial.Target)
	})
	l.setDenialStatus(configured, DenialAllowed)
}

func (l *LaneState) setDenialStatus(denials []Denial, status DenialStatus) {
	l.Denials = slices.Clone(l.Denials)
	for i := range l.Denials {
		if slices.ContainsFunc(denials, l.Denials[i].HasSameTarget) {
			l.Denials[i].Status = status
		}
	}
}

// ExtendSandbox returns settings with the target of each of denials in the list for its kind.
func ExtendSandbox(settings config.Sandbox, denials []Denial) config.Sandbox {
	for _, denial := range denials {
		if list := denial.Kind.selectList(&settings); list != nil && !slices.Contains(*list, denial.Target) {
			*list = append(slices.Clip(*list), denial.Target)
		}
	}
	return settings
}
