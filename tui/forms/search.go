package forms

import (
	"charm.land/huh/v2"

	"github.com/nightlane/nightlane/runner/text"
)

// NewSearch returns the form that collects a query for the stream of the lane with laneID.
func NewSearch(laneID string, query *string) Form {
	return newForm("Search", huh.NewInput().Title("Find in every iteration of "+text.SingleLine(laneID, 200)).Value(query))
}
