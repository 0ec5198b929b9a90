package cli

// mapSlice applies convert to each of values. The result is never nil, so JSON encodes it as an array.
func mapSlice[T, R any](values []T, convert func(T) R) []R {
	results := make([]R, len(values))
	for i, value := range values {
		results[i] = convert(value)
	}
	return results
}

// mapOrError is like [mapSlice], but stops at the first error.
func mapOrError[T, R any](values []T, convert func(T) (R, error)) ([]R, error) {
	results := make([]R, len(values))
	for i, value := range values {
		result, err := convert(value)
		if err != nil {
			return nil, err
		}
		results[i] = result
	}
	return results, nil
}

// nilIfZero returns a pointer that JSON encodes as null if value is zero.
func nilIfZero[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}

// emptyIfNil returns a copy of values that is never nil, so JSON encodes it as an array.
func emptyIfNil[T any](values []T) []T { return append([]T{}, values...) }
