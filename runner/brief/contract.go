package brief

import (
	"slices"

	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/gate"
	"github.com/nightlane/nightlane/runner/ledger"
)

// contractData is the input of the "contract" template, which all briefs of a lane include.
type contractData struct {
	Lane *ledger.LaneState
	Goal string
}

// ProtectedGlobs lists the globs of the paths that the lane must not change.
func (d contractData) ProtectedGlobs() config.List {
	return append(config.List{gate.ProtectedDir}, d.Lane.Settings.Protect...)
}

// requiredDocument is a document that the lane must write before its goal counts as met.
type requiredDocument struct {
	Name, Path, Skeleton string
	// HighRiskOnly is set if the document is required only when a high-risk path changes.
	HighRiskOnly bool
}

// RequiredDocuments lists the documents that the contract can require of the lane.
func (d contractData) RequiredDocuments() []requiredDocument {
	contract := d.Lane.Settings.Contract
	alwaysRequired := gate.RequiredDocuments(contract, false)
	var documents []requiredDocument
	for _, key := range gate.RequiredDocuments(contract, len(contract.HighRisk) > 0) {
		kind := config.LookupDocumentKind(key)
		documents = append(documents, requiredDocument{
			Name:         kind.Name,
			Path:         contract.Require[key].Path,
			Skeleton:     kind.Skeleton,
			HighRiskOnly: !slices.Contains(alwaysRequired, key),
		})
	}
	return documents
}
