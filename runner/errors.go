package runner

import (
	"errors"
	"fmt"

	"github.com/nightlane/nightlane/runner/host"
)

// UsageError is invalid input that was detected before anything was started or changed.
type UsageError struct{ Err error }

func (e UsageError) Error() string { return e.Err.Error() }

func (e UsageError) Unwrap() error { return e.Err }

// NewUsageError wraps err in a [UsageError]. It returns nil if err is nil.
func NewUsageError(err error) error {
	if err == nil {
		return nil
	}
	return UsageError{Err: err}
}

// UsageErrorf formats a [UsageError], as [fmt.Errorf] does.
func UsageErrorf(format string, args ...any) error {
	return UsageError{Err: fmt.Errorf(format, args...)}
}

// convertHostError turns a [host.PreconditionError] into a [UsageError], and returns any other err unchanged.
func convertHostError(err error) error {
	if _, ok := errors.AsType[host.PreconditionError](err); ok {
		return UsageError{Err: err}
	}
	return err
}
