package forms

import (
	"fmt"
	"strings"

	"charm.land/huh/v2"

	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/status"
	"github.com/nightlane/nightlane/runner/text"
)

// NewRaiseLimit returns the form that collects a new value for a limit that lane has reached.
// The caller uses suggested if *input is empty.
func NewRaiseLimit(lane status.Lane, limit config.Key, suggested string, input *string) Form {
	return newForm("Resume", huh.NewInput().
		Title(fmt.Sprintf("%s reached --%s %s", text.SingleLine(lane.ID, 200), limit.Flag(), limit.FormatValue(lane.Settings))).
		Description(fmt.Sprintf("Type a new limit, or none. The default is %s.", suggested)).
		Placeholder(suggested).
		Validate(func(value string) error {
			if strings.TrimSpace(value) == "" {
				return nil
			}
			return validateSetting(limit.Name, value)
		}).
		Value(input))
}
