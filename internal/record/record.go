// Package record stores values as JSON of the form {"version": N, "data": ...}.
//
// Builds of different ages share one repository, so a record that this build
// cannot read in full is never overwritten.
package record

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/activework/activework/internal/disk"
	"github.com/activework/activework/internal/jsondoc"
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

// NewerError is a record from a later release: it has a higher version, or
// holds something that this build does not know.
type NewerError struct {
	Path string
	// Sign says what shows that it is newer.
	Sign string
}

func (e *NewerError) Error() string { return fmt.Sprintf("%s %s: upgrade activework", e.Path, e.Sign) }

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
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	strictErr := decoder.Decode(&stored)
	if strictErr == nil && stored.Version >= 1 && stored.Version <= f.Version && !decoder.More() {
		return stored.Data, nil
	}
	var none T
	return none, f.explain(source, data, strictErr)
}

// explain tells a newer record from a damaged one, by reading it leniently.
func (f Format[T]) explain(source string, data []byte, strictErr error) error {
	var stored envelope[T]
	err := jsondoc.Unmarshal(data, &stored)
	switch {
	case stored.Version > f.Version:
		return &NewerError{source, fmt.Sprintf("has format version %d, and this build reads up to %d", stored.Version, f.Version)}
	case err != nil:
		return &DamagedError{source, err}
	case stored.Version < 1:
		return &DamagedError{source, errors.New("it has no format version")}
	}
	return &NewerError{source, fmt.Sprintf("holds something that this build does not know (%v)", strictErr)}
}

// Encode returns the stored form of a value.
func (f Format[T]) Encode(value T) ([]byte, error) {
	data, err := json.Marshal(envelope[T]{f.Version, value})
	return append(data, '\n'), err
}

// Save replaces the record at path in one step, unless that is a newer one.
func (f Format[T]) Save(path string, value T) error {
	if _, _, err := f.Load(path); IsNewer(err) {
		return err
	}
	data, err := f.Encode(value)
	if err != nil {
		return fmt.Errorf("encode %s: %w", path, err)
	}
	return disk.Write(path, data, disk.WriteOptions{Mode: f.Mode, Volatile: f.Volatile})
}

// IDs lists the records in a folder, in order, by their names less ".json".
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
