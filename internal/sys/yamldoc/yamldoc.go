// Package yamldoc reads YAML that people have written, with limits on its
// size and errors that name the line.
//
// Start with Parse. The functions in nodes.go read the document that it returns.
package yamldoc

import (
	"bytes"
	"errors"
	"io"
	"os"

	"gopkg.in/yaml.v3"

	"github.com/activework/activework/internal/sys/disk"
)

// ReadFile returns a file's bytes, unless the file is too large or is not a regular file.
func ReadFile(path string) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, disk.ErrNotRegular
	case info.Size() > maxBytes:
		return nil, errTooLarge
	}
	return os.ReadFile(path)
}

// Parse returns the document node, which holds one mapping. It returns nil
// for a document with no content.
func Parse(data []byte) (*yaml.Node, error) {
	data, err := Decode(data)
	if err != nil {
		return nil, err
	}
	if err := CheckSize(data); err != nil {
		return nil, err
	}
	if err := checkLines(data); err != nil {
		return nil, err
	}
	doc, err := onlyDocument(data)
	if err != nil {
		return nil, err
	}
	if doc == nil {
		return nil, nil
	}
	if err := checkStructure(doc); err != nil {
		return nil, err
	}
	return doc, nil
}

// onlyDocument returns the one document in data that has content, or nil if
// none has.
func onlyDocument(data []byte) (*yaml.Node, error) {
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	var found *yaml.Node
	for {
		doc := new(yaml.Node)
		err := decoder.Decode(doc)
		if errors.Is(err, io.EOF) {
			return found, nil
		}
		if err != nil {
			return nil, syntaxError(data, err)
		}
		if Null(doc.Content[0]) {
			continue
		}
		if found != nil {
			return nil, At(doc, "a second YAML document starts here")
		}
		found = doc
	}
}
