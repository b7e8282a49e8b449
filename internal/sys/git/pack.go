package git

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/bitfield/script"
)

// ObjectRange selects the objects that are reachable from the commits in From, and not from those in Not.
type ObjectRange struct {
	From []string
	// Not may list commits that no longer exist.
	Not []string
	// NotRemotes also leaves out what the remote-tracking branches have.
	NotRemotes bool
}

// listObjects starts a pipeline that lists the objects in reach. It skips objects that a partial clone never fetched.
func (g Git) listObjects(ctx context.Context, reach ObjectRange, options ...string) *pipeline {
	revisions := slices.Clone(reach.From)
	for _, commit := range reach.Not {
		revisions = append(revisions, "^"+commit)
	}
	args := slices.Concat([]string{"rev-list", "--objects", "--missing=allow-promisor", "--ignore-missing"}, options, []string{"--stdin"})
	if reach.NotRemotes {
		args = append(args, "--not", "--remotes")
	}
	return g.start(ctx, call{args: args, stdin: terminated(revisions, "\n")})
}

// WritePack writes the objects in reach to out, as a pack that stands on its own.
func (g Git) WritePack(ctx context.Context, reach ObjectRange, out io.Writer) error {
	return g.listObjects(ctx, reach).into("pack-objects", "--stdout", "--quiet", "--delta-base-offset").copyTo(out)
}

// VerifyPack checks that a pack file is sound, and has every object in reach.
func (g Git) VerifyPack(ctx context.Context, path string, reach ObjectRange) error {
	index := path + ".idx"
	defer os.Remove(index)
	if _, err := g.read(ctx, "index-pack", "--no-rev-index", "-o", index, path); err != nil {
		return err
	}
	table, err := os.ReadFile(index)
	if err != nil {
		return err
	}
	// The form is "OFFSET OID (CRC)".
	packed, err := g.start(ctx, call{args: []string{"show-index"}, stdin: string(table)}).
		through(func(pipe *script.Pipe) *script.Pipe { return pipe.Column(2) }).
		lines()
	if err != nil {
		return err
	}
	return g.listObjects(ctx, reach, "--no-object-names").eachLine(func(oid string) error {
		if _, found := slices.BinarySearch(packed, oid); !found {
			return fmt.Errorf("%s lacks the object %s", path, oid)
		}
		return nil
	})
}

// ImportPack adds a pack's objects to the repository.
func (g Git) ImportPack(ctx context.Context, pack io.Reader) error {
	_, err := g.run(ctx, call{args: []string{"index-pack", "--stdin"}, input: pack, writes: true})
	return err
}

// HasWholeCommit reports whether the repository has a commit and everything that it needs.
func (g Git) HasWholeCommit(ctx context.Context, commit string) (bool, error) {
	// Newer versions of git skip a missing commit silently. With ^{commit} they fail.
	_, err := g.read(ctx, "rev-list", "--quiet", "--objects", "--missing=allow-promisor", commit+"^{commit}", "--not", "--all")
	if died(err) {
		return false, nil
	}
	return err == nil, err
}

// SmallBlobs calls visit with the content of each blob in reach that is smaller than size.
func (g Git) SmallBlobs(ctx context.Context, reach ObjectRange, size int, visit func(content []byte)) error {
	objects, err := g.listObjects(ctx, reach, "--no-object-names", "--filter=blob:limit="+strconv.Itoa(size)).into(checkObjects...).objects()
	if err != nil {
		return err
	}
	var blobs []string
	for _, object := range objects {
		if object.Type == "blob" {
			blobs = append(blobs, object.OID)
		}
	}
	return g.Blobs(ctx, blobs, func(_ int, content io.Reader) error {
		data, err := io.ReadAll(content)
		visit(data)
		return err
	})
}

// DiskUsage returns the size on disk of the objects that these commits need and no ref reaches.
func (g Git) DiskUsage(ctx context.Context, commits []string) (int64, error) {
	usage := call{
		args:  []string{"rev-list", "--objects", "--disk-usage", "--missing=allow-any", "--ignore-missing", "--stdin", "--not", "--all"},
		stdin: terminated(commits, "\n"),
	}
	out, err := g.run(ctx, usage)
	if err != nil {
		return 0, err
	}
	return strconv.ParseInt(strings.TrimSpace(out), 10, 64)
}
