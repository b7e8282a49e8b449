package checkpoint

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/git"
)

// storeObjects writes the blobs that git lacks, and returns all the objects that the delta needs.
func (o *OpenSeries) storeObjects(ctx context.Context, present *Reading, d *delta) ([]git.Object, error) {
	objects, err := present.git.Objects(ctx, append(d.objectNames(), present.named...))
	if err != nil {
		return nil, err
	}
	stored := map[string]bool{}
	for _, object := range objects {
		stored[object.OID] = true
	}
	// Git would follow a link, so it is given a file with the link's target.
	scratch := o.file("links")
	defer os.RemoveAll(scratch)
	var unstored []*File
	var sources []string
	add := func(files []File, dir string) error {
		for i, file := range files {
			if stored[file.OID] || file.Filtered {
				continue
			}
			source := filepath.Join(dir, filepath.FromSlash(string(file.Path)))
			if file.Mode == fs.ModeSymlink {
				if source, err = writeLinkTarget(source, filepath.Join(scratch, strconv.Itoa(len(sources)))); err != nil {
					return err
				}
			}
			unstored = append(unstored, &files[i])
			sources = append(sources, source)
		}
		return nil
	}
	if err := errors.Join(add(d.Files, o.checkout.Path), add(d.Paused.Files, o.checkout.Admin)); err != nil {
		return nil, err
	}
	oids, err := present.git.StoreFiles(ctx, sources)
	if err != nil && slices.ContainsFunc(sources, func(source string) bool { return !disk.Exists(source) }) {
		return nil, errChanging
	}
	if err != nil {
		return nil, err
	}
	for i, oid := range oids {
		// A file that is being written, such as a log, is saved as it is now, and not as it was read.
		present.setID(unstored[i], oid)
		objects = append(objects, git.Object{OID: oid, Type: "blob"})
	}
	return objects, nil
}

// writeLinkTarget writes a link's target into a file, and returns that file.
func writeLinkTarget(link, file string) (string, error) {
	target, err := os.Readlink(link)
	if err != nil {
		return "", errChanging
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return "", err
	}
	return file, os.WriteFile(file, []byte(target), 0o600)
}

// setID corrects the id of a file in the delta, and of the same file in the reading.
func (r *Reading) setID(file *File, oid string) {
	if file.OID == oid {
		return
	}
	if i := slices.Index(r.Files, *file); i >= 0 {
		r.Files[i].OID = oid
	}
	file.OID = oid
}
