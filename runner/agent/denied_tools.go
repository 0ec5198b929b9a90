package agent

import (
	"slices"

	"github.com/nightlane/nightlane/runner/ledger"
)

// deniedTools contains the distinct tools that a CLI denied, up to [ledger.MaxDenialsPerKind].
type deniedTools []ledger.Denial

// add records the tool called name, unless it is already recorded.
func (d *deniedTools) add(name string, class ledger.DenialClass) {
	denial := ledger.Denial{Kind: ledger.DenialTool, Target: sanitizeLine(name, maxNameBytes), Class: class}
	if denial.Target != "" && len(*d) < ledger.MaxDenialsPerKind && !slices.ContainsFunc(*d, denial.HasSameTarget) {
		*d = append(*d, denial)
	}
}
