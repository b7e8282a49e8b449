package git

import (
	"bufio"
	"context"
	"io"
	"strings"
)

// The modes of entries in trees and in the index.
const (
	ModeFile       = "100644"
	ModeExecutable = "100755"
	ModeLink       = "120000"
	ModeFolder     = "040000"
	ModeSubmodule  = "160000"
	// ModeAbsent is the mode of a path on the side of a diff that lacks it.
	ModeAbsent = "000000"
)

// Tree lists the files of a commit as the index would have them. For "" it is empty.
func (g Git) Tree(ctx context.Context, commit string) ([]IndexEntry, error) {
	if commit == "" {
		return nil, nil
	}
	out, err := g.query(ctx, "ls-tree", "-r", "-z", "--full-tree", commit).text()
	if err != nil {
		return nil, err
	}
	found := records(out, "\x00")
	entries := make([]IndexEntry, len(found))
	for i, record := range found {
		// The form is "MODE TYPE OID\tPATH".
		meta, path, ok := strings.Cut(record, "\t")
		if !ok || len(meta) < 52 {
			return nil, unexpected("ls-tree", record)
		}
		entries[i] = IndexEntry{Path: path, Mode: meta[:6], OID: meta[strings.LastIndexByte(meta, ' ')+1:]}
	}
	return entries, nil
}

// CommittedNames lists the names at the top of the commit at HEAD. It is empty if there is no commit.
func (g Git) CommittedNames(ctx context.Context) ([]string, error) {
	head, err := g.ResolveCommit(ctx, "HEAD")
	if err != nil || head == "" {
		return nil, err
	}
	out, err := g.read(ctx, "ls-tree", "-z", "--name-only", "--full-tree", head)
	return records(out, "\x00"), err
}

// CommittedFile returns a file of the commit at HEAD, or nil if it has none.
func (g Git) CommittedFile(ctx context.Context, path string) ([]byte, error) {
	var data []byte
	err := g.Blobs(ctx, []string{"HEAD:" + path}, func(_ int, content io.Reader) (err error) {
		data, err = io.ReadAll(content)
		return err
	})
	return data, err
}

// BlobsAt returns the id of what each revision has at a path, or "" where it has nothing.
func (g Git) BlobsAt(ctx context.Context, revisions []string, path string) ([]string, error) {
	names := make([]string, len(revisions))
	for i, revision := range revisions {
		names[i] = revision + ":" + path
	}
	ids := make([]string, len(names))
	batch := call{args: []string{"cat-file", "--batch-check", "--buffer", "-z"}, stdin: terminated(names, "\x00")}
	err := g.start(ctx, batch).consume(func(r io.Reader) error {
		reader := bufio.NewReader(r)
		for i, name := range names {
			found, _, err := readObjectHeader(reader, name)
			if err != nil {
				return err
			}
			ids[i] = found.OID
		}
		return nil
	})
	return ids, err
}
