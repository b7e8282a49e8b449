// Package record stores values as JSON of the form {"version": N, "data": ...}.
//
// A later build may add keys to a record, and this build keeps them when it writes
// the record again. A record with a higher version is neither read nor overwritten.
//
// Start with Format, which loads and saves one kind of record.
package record

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/jsondoc"
)

// Format is one kind of record. Each kind has a version of its own.
type Format[T any] struct {
	// Version is the one that this build writes, and the highest that it reads.
	Version int
	// Mode is the file's permissions. The default is 0644.
	Mode fs.FileMode
	// Volatile skips the flush to disk, for records that can be rebuilt.
	Volatile bool
}

type envelope[T any] struct {
	Version int `json:"version"`
	Data    T   `json:"data"`
}

// DamagedError is a record that does not parse.
type DamagedError struct {
	Path  string
	Cause error
}

func (e *DamagedError) Error() string { return fmt.Sprintf("%s is damaged: %v", e.Path, e.Cause) }

// IsDamaged reports whether err is a DamagedError.
func IsDamaged(err error) bool {
	_, damaged := errors.AsType[*DamagedError](err)
	return damaged
}

// NewerError is a record from a later release, which this build cannot use.
type NewerError struct {
	Path string
	// Evidence says how we know, as in "has format version 3".
	Evidence string
}

func (e *NewerError) Error() string {
	return fmt.Sprintf("%s %s: upgrade activework", e.Path, e.Evidence)
}

// IsNewer reports whether err is a NewerError.
func IsNewer(err error) bool {
	_, newer := errors.AsType[*NewerError](err)
	return newer
}

// Load reads the record at path. Found is false if there is none, and after an error.
func (f Format[T]) Load(path string) (value T, found bool, err error) {
	data, err := disk.ReadRegular(path)
	if disk.Absent(err) {
		return value, false, nil
	}
	if err != nil {
		return value, false, err
	}
	value, err = f.Decode(path, data)
	return value, err == nil, err
}

// Decode reads a record from data. Errors cite it as source.
func (f Format[T]) Decode(source string, data []byte) (T, error) {
	var stored envelope[T]
	var none T
	err := jsondoc.Unmarshal(data, &stored)
	switch {
	case stored.Version > f.Version:
		return none, &NewerError{source, fmt.Sprintf("has format version %d, and this build reads up to %d", stored.Version, f.Version)}
	case err != nil:
		return none, &DamagedError{source, err}
	case stored.Version < 1:
		return none, &DamagedError{source, errors.New("it has no format version")}
	}
	return stored.Data, nil
}

// Encode returns the stored form of a value.
func (f Format[T]) Encode(value T) ([]byte, error) {
	data, err := json.Marshal(envelope[T]{f.Version, value})
	return append(data, '\n'), err
}

// Save replaces the record at path in one step, unless a later release has written it.
// It keeps the keys that this build does not know.
func (f Format[T]) Save(path string, value T) error {
	data, err := f.Encode(value)
	if err != nil {
		return fmt.Errorf("encode %s: %w", path, err)
	}
	if stored, err := disk.ReadRegular(path); err == nil {
		if data, err = f.withUnknownKeys(path, stored, data); err != nil {
			return err
		}
	}
	return disk.Write(path, data, disk.WriteOptions{Mode: f.Mode, Volatile: f.Volatile})
}

// withUnknownKeys copies the stored record's unknown keys into the next content. A damaged record has no keys to copy.
func (f Format[T]) withUnknownKeys(path string, stored, next []byte) ([]byte, error) {
	value, err := f.Decode(path, stored)
	if IsDamaged(err) {
		return next, nil
	}
	if err != nil {
		return nil, err
	}
	understood, err := f.Encode(value)
	if err != nil || bytes.Equal(understood, stored) {
		return next, err
	}
	return append(keepUnknown(stored, understood, next), '\n'), nil
}

// VersionOf returns the format version of the record at path, or 0 if there is no record.
// It usually parses only the first few bytes.
func VersionOf(path string) (int, error) {
	data, err := disk.ReadRegular(path)
	if disk.Absent(err) {
		return 0, nil
	}
	if err != nil {
		return 0, err
	}
	var stored envelope[json.RawMessage]
	if _, err := fmt.Sscanf(string(data[:min(len(data), 32)]), `{"version":%d,`, &stored.Version); err == nil {
		return stored.Version, nil
	}
	if err := jsondoc.Unmarshal(data, &stored); err != nil {
		return 0, &DamagedError{path, err}
	}
	return stored.Version, nil
}

// IDs lists the records in a folder, in order, by their file names without ".json".
func IDs(dir string) ([]string, error) {
	names, err := disk.List(dir)
	var ids []string
	for _, name := range names {
		if id, isRecord := strings.CutSuffix(name, ".json"); isRecord {
			ids = append(ids, id)
		}
	}
	return ids, err
}
