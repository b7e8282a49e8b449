package git

import (
	"bytes"
	"context"
	"io"
	"strings"
)

// Filtered lists the index entries that have a clean filter other than Git LFS or
// git-crypt. Such a filter may drop part of a file.
func (g Git) Filtered(ctx context.Context) ([]IndexEntry, error) {
	settings, err := g.Config(ctx, `^filter\.[A-Za-z0-9_-]+\.(clean|process)$`)
	if err != nil {
		return nil, err
	}
	var specs []string
	for _, setting := range settings {
		if name := strings.Split(setting.Key, ".")[1]; !isLossless(name) {
			specs = append(specs, ":(attr:filter="+name+")")
		}
	}
	if len(specs) == 0 {
		return nil, nil
	}
	return g.index(ctx, specs)
}

// isLossless reports whether a filter is Git LFS or git-crypt, which give a file's exact bytes back.
func isLossless(filter string) bool { return filter == "lfs" || strings.HasPrefix(filter, "git-crypt") }

// CheckedOut returns a blob as a checkout would write it to path.
func (g Git) CheckedOut(ctx context.Context, oid, path string) ([]byte, error) {
	var content bytes.Buffer
	err := g.WriteCheckedOut(ctx, oid, path, &content)
	return content.Bytes(), err
}

// WriteCheckedOut writes a blob to out as a checkout would write it to path. A filter may fetch.
func (g Git) WriteCheckedOut(ctx context.Context, oid, path string, out io.Writer) error {
	return g.query(ctx, "cat-file", "--filters", "--path="+path, oid).copyTo(out)
}

// SmudgeLFS writes the content that an LFS pointer stands for to out, fetching it if need be.
func (g Git) SmudgeLFS(ctx context.Context, pointer []byte, out io.Writer) error {
	return g.with("GIT_LFS_SKIP_SMUDGE=0").start(ctx, call{args: []string{"lfs", "smudge"}, stdin: string(pointer)}).copyTo(out)
}
