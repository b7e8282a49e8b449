package git

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"strconv"
	"strings"
)

// Object is an object that exists in the repository.
type Object struct{ OID, Type string }

// Objects resolves names to objects, leaving out those that name none.
func (g Git) Objects(ctx context.Context, names []string) ([]Object, error) {
	out, err := g.run(ctx, call{args: []string{"cat-file", "--batch-check", "--buffer"}, stdin: lines(names)})
	var objects []Object
	for _, line := range records(out, "\n") {
		if fields := strings.Fields(line); len(fields) == 3 && IsOID(fields[0]) {
			objects = append(objects, Object{fields[0], fields[1]})
		}
	}
	return objects, err
}

// Blobs streams the raw content of each named object to visit, with its
// position in names. It skips those that are missing.
func (g Git) Blobs(ctx context.Context, names []string, visit func(i int, content io.Reader) error) error {
	return g.stream(ctx, call{args: []string{"cat-file", "--batch", "--buffer"}, stdin: lines(names)}, func(r io.Reader) error {
		reader := bufio.NewReaderSize(r, 1<<16)
		for i := range names {
			header, err := reader.ReadString('\n')
			if err != nil {
				return fmt.Errorf("git cat-file stopped early: %w", err)
			}
			fields := strings.Fields(header)
			if len(fields) != 3 {
				continue
			}
			size, err := strconv.ParseInt(fields[2], 10, 64)
			if err != nil {
				return fmt.Errorf("git cat-file gave an unexpected line: %q", header)
			}
			content := &io.LimitedReader{R: reader, N: size}
			if err := visit(i, content); err != nil {
				return err
			}
			if _, err := reader.Discard(int(content.N) + 1); err != nil {
				return fmt.Errorf("git cat-file stopped early: %w", err)
			}
		}
		return nil
	})
}

// IndexObjects lists the objects that this worktree's index needs and that
// the given commit, if any, does not hold.
func (g Git) IndexObjects(ctx context.Context, commit string) ([]string, error) {
	args := []string{"rev-list", "--objects", "--no-object-names", "--missing=allow-any", "--single-worktree", "--indexed-objects"}
	if commit != "" {
		args = append(args, "^"+commit+"^{tree}")
	}
	out, err := g.read(ctx, args...)
	return records(out, "\n"), err
}

// Bundle writes a commit from which all the given objects are reachable.
func (g Git) Bundle(ctx context.Context, objects []Object, message string, unixTime int64) (string, error) {
	var entries, parents strings.Builder
	seen := map[string]bool{}
	for _, object := range objects {
		if seen[object.OID] {
			continue
		}
		seen[object.OID] = true
		switch object.Type {
		case "commit":
			fmt.Fprintf(&parents, "parent %s\n", object.OID)
		case "tree":
			fmt.Fprintf(&entries, "040000 tree %s\t%[1]s\n", object.OID)
		case "blob":
			fmt.Fprintf(&entries, "100644 blob %s\t%[1]s\n", object.OID)
		}
	}
	tree, err := g.run(ctx, call{args: []string{"mktree"}, stdin: entries.String(), writes: true})
	if err != nil {
		return "", err
	}
	who := fmt.Sprintf("activework <activework@localhost> %d +0000", unixTime)
	commit, err := g.run(ctx, call{
		args:  []string{"hash-object", "-t", "commit", "-w", "--stdin"},
		stdin: fmt.Sprintf("tree %s%sauthor %s\ncommitter %[3]s\n\n%s\n", tree, parents.String(), who, message), writes: true,
	})
	return strings.TrimSpace(commit), err
}

// CommittedFile returns a file of the commit at HEAD, or nil if it has none.
func (g Git) CommittedFile(ctx context.Context, path string) (data []byte, err error) {
	err = g.Blobs(ctx, []string{"HEAD:" + path}, func(_ int, content io.Reader) error {
		data, err = io.ReadAll(content)
		return err
	})
	return data, err
}
