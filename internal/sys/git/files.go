package git

import (
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"strings"

	"github.com/activework/activework/internal/sys/text"
)

// The modes of files in trees and in the index.
const (
	ModeFile       = "100644"
	ModeExecutable = "100755"
	ModeLink       = "120000"
)

// Untracked lists the files that git neither tracks nor ignores. A repository
// among them is listed with a slash at its end, as is a folder that cannot be read.
func (g Git) Untracked(ctx context.Context) ([]string, error) {
	list := g.start(ctx, call{args: []string{"ls-files", "--others", "--exclude-standard", "-z"}, config: trustNoCache})
	out, err := list.text()
	if err != nil {
		return nil, err
	}
	paths := records(out, "\x00")
	for _, match := range unreadableFolder().FindAllStringSubmatch(list.warnings, -1) {
		paths = append(paths, match[1]+"/")
	}
	return paths, nil
}

var unreadableFolder = text.Regexp(`could not open directory '(?s:(.*?))/?': `)

// Ignored returns those of the paths that git's ignore rules match, whether or not they are tracked.
func (g Git) Ignored(ctx context.Context, paths []string) ([]string, error) {
	var input strings.Builder
	for _, path := range paths {
		input.WriteString("./" + path + "\x00") // A name that starts with a colon is no pathspec magic.
	}
	out, err := g.run(ctx, call{args: []string{"check-ignore", "--no-index", "-z", "--stdin"}, stdin: input.String()})
	if err != nil && !saidNo(err) {
		return nil, err
	}
	ignored := records(out, "\x00")
	for i, path := range ignored {
		ignored[i] = strings.TrimPrefix(path, "./")
	}
	return ignored, nil
}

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

// BlobID returns the id that some content has as a blob. IDLength is the length of the repository's ids.
func BlobID(content io.Reader, size int64, idLength int) (string, error) {
	hash := sha1.New()
	if idLength == 2*sha256.Size {
		hash = sha256.New()
	}
	_, _ = fmt.Fprintf(hash, "blob %d\x00", size)
	if _, err := io.Copy(hash, content); err != nil {
		return "", err
	}
	return hex.EncodeToString(hash.Sum(nil)), nil
}

// IDLength returns the length of the repository's object ids.
func (g Git) IDLength(ctx context.Context) (int, error) {
	id, err := g.read(ctx, "hash-object", "--stdin")
	return len(id), err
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

// IntentsToAdd lists the paths that were added with "git add -N".
func (g Git) IntentsToAdd(ctx context.Context) ([]string, error) {
	out, err := g.run(ctx, call{args: []string{"diff-files", "--name-only", "--diff-filter=A", "--ignore-submodules", "-z"}, config: trustNoCache})
	return records(out, "\x00"), err
}

// ReplaceIndexEntries takes some paths out of the index, with all their stages,
// and puts entries in. The files stay as they are, but those that are only meant to be added must exist.
func (g Git) ReplaceIndexEntries(ctx context.Context, paths []string, entries []IndexEntry, idLength int) error {
	var info strings.Builder
	for _, path := range paths {
		fmt.Fprintf(&info, "0 %s\t%s\x00", strings.Repeat("0", idLength), path)
	}
	var assumed, skipped, intended []string
	for _, entry := range entries {
		if entry.IntentToAdd {
			intended = append(intended, entry.Path)
		} else {
			fmt.Fprintf(&info, "%s %s %d\t%s\x00", entry.Mode, entry.OID, entry.Stage, entry.Path)
		}
		if entry.AssumeUnchanged {
			assumed = append(assumed, entry.Path)
		}
		if entry.SkipWorktree {
			skipped = append(skipped, entry.Path)
		}
	}
	for _, step := range []call{
		{args: []string{"update-index", "-z", "--index-info"}, stdin: info.String()},
		{args: []string{"add", "--intent-to-add", "--force", "--sparse", "--pathspec-from-file=-", "--pathspec-file-nul"}, stdin: terminated(intended, "\x00")},
		{args: []string{"update-index", "-z", "--assume-unchanged", "--stdin"}, stdin: terminated(assumed, "\x00")},
		{args: []string{"update-index", "-z", "--skip-worktree", "--stdin"}, stdin: terminated(skipped, "\x00")},
	} {
		if step.stdin == "" {
			continue
		}
		step.config = []string{noHooks}
		step.writes = true
		if _, err := g.with("GIT_LITERAL_PATHSPECS=1").run(ctx, step); err != nil {
			return err
		}
	}
	return nil
}

// WriteCheckedOut writes a blob to out as a checkout would write it to path. A filter may fetch.
func (g Git) WriteCheckedOut(ctx context.Context, oid, path string, out io.Writer) error {
	return g.query(ctx, "cat-file", "--filters", "--path="+path, oid).copyTo(out)
}

// SmudgeLFS writes the content that an LFS pointer stands for to out, fetching it if need be.
func (g Git) SmudgeLFS(ctx context.Context, pointer []byte, out io.Writer) error {
	return g.with("GIT_LFS_SKIP_SMUDGE=0").start(ctx, call{args: []string{"lfs", "smudge"}, stdin: string(pointer)}).copyTo(out)
}
