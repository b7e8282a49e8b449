//go:build unix

package tests

import (
	"bytes"
	"compress/zlib"
	"crypto/sha1"
	"encoding/hex"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
)

// The commits of the shared claims have a host name, a clone's id and times in them.
// An archive therefore keeps their objects as text, in which placeholders can stand.
// The loader makes objects of them again, and those have new ids.

var (
	// looseObjectPath matches the path of a loose object. Its groups are the folder of all objects, and the two parts of the id.
	looseObjectPath = regexp.MustCompile(`^(.*/objects)/([0-9a-f]{2})/([0-9a-f]{38})$`)
	anyObjectID     = regexp.MustCompile(`\b[0-9a-f]{40}\b`)
)

// looseObjectID returns the id of the object at a path, or "" if the path is of something else.
func looseObjectID(path string) string {
	match := looseObjectPath.FindStringSubmatch(path)
	if match == nil {
		return ""
	}
	return match[2] + match[3]
}

// withClaimsAsText gives formObject to the objects of the shared claims, if the sandbox has any.
func withClaimsAsText(s *sandbox, entries []archiveEntry) []archiveEntry {
	const git = "git -C ../origin.git "
	listing := s.run("[ ! -d ../origin.git ] || " + git + "rev-list --objects --no-object-names --glob=refs/activework")
	for i, entry := range entries {
		if id := looseObjectID(entry.path); slices.Contains(strings.Fields(listing), id) {
			entries[i].form = formObject
			entries[i].content = s.exits(0, git+"cat-file -t "+id+"; "+git+"cat-file -p "+id).stdout
		}
	}
	return entries
}

// rebuildObjects turns the entries of formObject into loose objects, and puts their new ids into all other entries.
func rebuildObjects(entries []archiveEntry) ([]archiveEntry, error) {
	builder := objectBuilder{texts: map[string]string{}, built: map[string]builtObject{}}
	for _, entry := range entries {
		if entry.form == formObject {
			builder.texts[looseObjectID(entry.path)] = entry.content
		}
	}
	if len(builder.texts) == 0 {
		return entries, nil
	}

	var rebuilt []archiveEntry
	for _, entry := range entries {
		if entry.form != formObject {
			rebuilt = append(rebuilt, entry.replaced(builder.withNewIDs))
			continue
		}
		object := builder.build(looseObjectID(entry.path))
		content, err := deflate(object.data)
		if err != nil {
			return nil, err
		}
		path := looseObjectPath.ReplaceAllString(entry.path, "${1}/"+object.id[:2]+"/"+object.id[2:])
		rebuilt = append(rebuilt, archiveEntry{mode: entry.mode, form: formBase64, path: path, content: content})
	}
	return rebuilt, nil
}

// objectBuilder makes git's objects from their text. Its maps go by the recorded id.
type objectBuilder struct {
	texts map[string]string
	built map[string]builtObject
}

type builtObject struct {
	id string
	// data is the header and the content, not yet compressed.
	data []byte
}

func (b objectBuilder) build(recordedID string) builtObject {
	if object, done := b.built[recordedID]; done {
		return object
	}
	kind, content, _ := strings.Cut(b.withNewIDs(b.texts[recordedID]), "\n")
	if kind == "tree" {
		content = encodeTree(content)
	}
	data := fmt.Appendf(nil, "%s %d\x00%s", kind, len(content), content)
	b.built[recordedID] = builtObject{id: fmt.Sprintf("%x", sha1.Sum(data)), data: data}
	return b.built[recordedID]
}

func (b objectBuilder) withNewIDs(text string) string {
	return anyObjectID.ReplaceAllStringFunc(text, func(id string) string {
		if _, isText := b.texts[id]; !isText {
			return id
		}
		return b.build(id).id
	})
}

// encodeTree turns git's listing of a tree of files into the content of that tree.
func encodeTree(listing string) string {
	var tree strings.Builder
	for line := range strings.Lines(listing) {
		description, name, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\t")
		fields := strings.Fields(description)
		id, _ := hex.DecodeString(fields[2]) // Git has printed it.
		fmt.Fprintf(&tree, "%s %s\x00%s", fields[0], name, id)
	}
	return tree.String()
}

func deflate(data []byte) (string, error) {
	var compressed bytes.Buffer
	writer := zlib.NewWriter(&compressed)
	if _, err := writer.Write(data); err != nil {
		return "", err
	}
	err := writer.Close()
	return compressed.String(), err
}

func inflate(compressed string) (string, error) {
	reader, err := zlib.NewReader(strings.NewReader(compressed))
	if err != nil {
		return "", err
	}
	data, err := io.ReadAll(reader)
	return string(data), err
}
