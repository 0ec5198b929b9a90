package namespace

import (
	"errors"
	"os"
)

// Namespaces cannot be opened on macOS.
type Namespaces struct{}

// Open returns [errors.ErrUnsupported].
func Open(bool) (*Namespaces, error) { return nil, errors.ErrUnsupported }

// CreateSocket returns [errors.ErrUnsupported].
func (*Namespaces) CreateSocket(_, _, _ int) (*os.File, error) { return nil, errors.ErrUnsupported }

// Close does nothing.
func (*Namespaces) Close() {}
