package store

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
)

// ReadError reports a state file that exists but cannot be read or decoded.
// Callers must not treat such a file as empty, and must not overwrite it.
type ReadError struct {
	Path string
	Err  error
}

func (e *ReadError) Error() string {
	return fmt.Sprintf("read state file %s: %v; repair the file, or move it away to start from an empty state", e.Path, e.Err)
}

func (e *ReadError) Unwrap() error { return e.Err }

func newReadError(path string, err error) *ReadError {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err // ReadError already prints the path.
	}
	return &ReadError{Path: path, Err: err}
}

// ReadJSON decodes the JSON file at path. It returns the zero value and no error if the file
// does not exist, and a [ReadError] for any other failure, including a file of zero length.
func ReadJSON[T any](path string) (T, error) {
	var value, zero T
	err := decodeFile(path, &value)
	if errors.Is(err, fs.ErrNotExist) {
		return zero, nil
	}
	if err != nil {
		return zero, newReadError(path, err)
	}
	return value, nil
}

func decodeFile[T any](path string, value *T) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, value)
}

// WriteJSON encodes value and writes it to path with [WriteFileAtomic].
func WriteJSON[T any](path string, value T) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return WriteFileAtomic(path, data)
}

// WriteCacheJSON encodes value and writes it to path with [WriteCacheFile].
func WriteCacheJSON[T any](path string, value T) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return WriteCacheFile(path, data)
}

// AppendJSONRecord appends record to the JSONL file at path and syncs the file.
// Several processes may append to the same file.
func AppendJSONRecord[T any](path string, record T) error {
	line, err := json.Marshal(record)
	if err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	// The leading newline separates the record from a partial line left by a crashed writer.
	_, err = fmt.Fprintf(file, "\n%s\n", line)
	return errors.Join(err, file.Sync(), file.Close())
}

// ReadJSONRecords decodes the JSONL file at path, and skips the partial lines that crashed writers left.
// It returns no records and no error if the file does not exist, and a [ReadError] if it cannot be read.
func ReadJSONRecords[T any](path string) ([]T, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, newReadError(path, err)
	}
	var records []T
	for line := range bytes.Lines(data) {
		var record T
		if len(line) > 1 && json.Unmarshal(line, &record) == nil {
			records = append(records, record)
		}
	}
	return records, nil
}
