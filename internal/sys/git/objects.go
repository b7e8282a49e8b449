package git

import (
	"bufio"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/bitfield/script"
)

// Object is an object that exists in the repository.
type Object struct{ OID, Type string }

var checkObjects = []string{"cat-file", "--batch-check", "--buffer"}

// Objects resolves names to objects, leaving out those that name none.
func (g Git) Objects(ctx context.Context, names []string) ([]Object, error) {
	return g.start(ctx, call{args: checkObjects, stdin: terminated(names, "\n")}).objects()
}

// objects reads the output of checkObjects.
func (p *pipeline) objects() ([]Object, error) {
	var objects []Object
	err := p.eachLine(func(line string) error {
		// The form is "OID TYPE SIZE", or "NAME missing".
		if fields := strings.Fields(line); len(fields) == 3 && IsOID(fields[0]) {
			objects = append(objects, Object{OID: fields[0], Type: fields[1]})
		}
		return nil
	})
	return objects, err
}

// StoredBlobs returns the ids of a commit's blobs that are present in the repository.
// A partial clone lacks some.
func (g Git) StoredBlobs(ctx context.Context, commit string) (map[string]bool, error) {
	// The form is "MODE TYPE OID\tPATH".
	objects, err := g.query(ctx, "ls-tree", "-r", commit).
		through(func(pipe *script.Pipe) *script.Pipe { return pipe.Column(3) }).
		into(checkObjects...).
		objects()
	stored := map[string]bool{}
	for _, object := range objects {
		stored[object.OID] = object.Type == "blob"
	}
	return stored, err
}

// IndexObjects lists the objects that this worktree's index needs. If a commit is
// given, the objects in its tree are left out.
func (g Git) IndexObjects(ctx context.Context, commit string) ([]Object, error) {
	args := []string{"rev-list", "--objects", "--no-object-names", "--missing=allow-any", "--single-worktree", "--indexed-objects"}
	if commit != "" {
		args = append(args, "^"+commit+"^{tree}")
	}
	return g.query(ctx, args...).into(checkObjects...).objects()
}

// Blobs streams the raw content of each named object to visit, with its
// position in names. It skips those that are missing.
func (g Git) Blobs(ctx context.Context, names []string, visit func(i int, content io.Reader) error) error {
	batch := call{args: []string{"cat-file", "--batch", "--buffer", "-z"}, stdin: terminated(names, "\x00")}
	return g.start(ctx, batch).consume(func(r io.Reader) error {
		reader := bufio.NewReaderSize(r, 1<<16)
		for i, name := range names {
			_, size, err := readObjectHeader(reader, name)
			if err != nil {
				return err
			}
			if size == noObject {
				continue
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

// noObject is the size returned for a missing object.
const noObject = -1

// readObjectHeader reads the answer of git cat-file for one name. That is "OID TYPE SIZE", or else
// the name and a word such as "missing". Git repeats the name unquoted, with its spaces and newlines.
func readObjectHeader(reader *bufio.Reader, name string) (found Object, size int64, err error) {
	header, err := reader.ReadString('\n')
	if fields := strings.Fields(header); err == nil && len(fields) == 3 && IsOID(fields[0]) {
		if size, err = strconv.ParseInt(fields[2], 10, 64); err != nil {
			return Object{}, noObject, unexpected("cat-file", header)
		}
		return Object{OID: fields[0], Type: fields[1]}, size, nil
	}
	for lines := strings.Count(name, "\n"); lines > 0 && err == nil; lines-- {
		_, err = reader.ReadString('\n')
	}
	if err != nil {
		return Object{}, noObject, fmt.Errorf("git cat-file stopped early: %w", err)
	}
	return Object{}, noObject, nil
}

// CommitReaching writes a commit from which all the given objects are reachable. It does not
// use commit-tree, because there can be more parents than fit on a command line.
func (g Git) CommitReaching(ctx context.Context, objects []Object, message string, unixTime int64) (string, error) {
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
	who := fmt.Sprintf("%s <%s> %d +0000", standInName, standInEmail, unixTime)
	asCommit := func(tree string) string {
		return fmt.Sprintf("tree %s\n%sauthor %s\ncommitter %[3]s\n\n%s", tree, parents.String(), who, message)
	}
	commit, err := g.start(ctx, call{args: []string{"mktree"}, stdin: entries.String(), writes: true}).
		through(func(pipe *script.Pipe) *script.Pipe { return pipe.FilterLine(asCommit) }).
		into("hash-object", "-t", "commit", "-w", "--stdin").
		text()
	return strings.TrimSpace(commit), err
}

// IsOID reports whether s is a full object id.
func IsOID(s string) bool {
	return (len(s) == 40 || len(s) == 64) && strings.Trim(s, "0123456789abcdef") == ""
}

// IDLength returns the length of the repository's object ids.
func (g Git) IDLength(ctx context.Context) (int, error) {
	id, err := g.read(ctx, "hash-object", "--stdin")
	return len(id), err
}

// newHash returns the hash function of a repository whose ids have this length.
func newHash(idLength int) hash.Hash {
	if idLength == 2*sha256.Size {
		return sha256.New()
	}
	return sha1.New()
}

// BlobID returns the id that some content has as a blob. IDLength is the length of the repository's ids.
func BlobID(content io.Reader, size int64, idLength int) (string, error) {
	hash := newHash(idLength)
	_, _ = fmt.Fprintf(hash, "blob %d\x00", size)
	if _, err := io.Copy(hash, content); err != nil {
		return "", err
	}
	return hex.EncodeToString(hash.Sum(nil)), nil
}

// StoreFiles writes the exact bytes of files as blobs, and returns their ids.
func (g Git) StoreFiles(ctx context.Context, paths []string) ([]string, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	var input strings.Builder
	for _, path := range paths {
		input.WriteString(quotePath(path) + "\n")
	}
	ids, err := g.start(ctx, call{args: []string{"hash-object", "-w", "--no-filters", "--stdin-paths"}, stdin: input.String(), writes: true}).lines()
	if err == nil && len(ids) != len(paths) {
		return nil, unexpected("hash-object", strings.Join(ids, " "))
	}
	return ids, err
}

// ExistingCommits returns the given commits that the repository still has, without duplicates.
func (g Git) ExistingCommits(ctx context.Context, commits []string) ([]string, error) {
	commits = slices.DeleteFunc(slices.Clone(commits), func(commit string) bool { return !IsOID(commit) })
	slices.Sort(commits)
	if len(commits) == 0 {
		return nil, nil
	}
	objects, err := g.Objects(ctx, slices.Compact(commits))
	var existing []string
	for _, object := range objects {
		existing = append(existing, object.OID)
	}
	return existing, err
}

// HasTree reports whether a commit has exactly this tree.
func (g Git) HasTree(ctx context.Context, commit, tree string) (bool, error) {
	found, err := g.Objects(ctx, []string{commit + "^{tree}"})
	return err == nil && slices.Contains(found, Object{OID: tree, Type: "tree"}), err
}
