package git

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/activework/activework/internal/sys/disk"
)

// Status is what git reports about a work tree, whatever the user's settings hide.
type Status struct {
	// Head is "" on a branch with no commits.
	Head string
	// Staged paths differ between HEAD and the index. Edited paths differ between
	// the index and the disk. Deleted paths are in the index, and not on the disk.
	Staged, Edited, Deleted []string
	// Unindexed are in HEAD and not in the index. They count as staged too.
	Unindexed []string
	// Unmerged are in conflict. They count as staged too.
	Unmerged []string
	// A path that ends in a slash is a whole folder.
	Untracked, Ignored []string
	// Unnormalised files have exactly the bytes that the index has. Git calls them
	// modified only because its attributes would now store them differently.
	Unnormalised []string
}

// StatusOptions select the parts of a Status that cost extra.
type StatusOptions struct {
	Ignored bool
	// Submodules is git's --ignore-submodules: "none", "dirty" or "all".
	Submodules string
	// OneThread keeps git to one thread, for a caller that runs many calls at once.
	OneThread bool
	// SkipUnreadable passes over a folder that cannot be opened, which is otherwise an error.
	SkipUnreadable bool
}

// noStatCaches are the settings that make git look at every file, and trust no cache.
var noStatCaches = []string{"core.fsmonitor=false", "core.untrackedCache=false", "core.checkStat=default", "core.trustctime=true"}

// Status reads the work tree's state without taking any lock.
func (g Git) Status(ctx context.Context, opts StatusOptions) (Status, error) {
	args := []string{"status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames",
		"--untracked-files=all", "--ignore-submodules=" + opts.Submodules}
	if opts.Ignored {
		args = append(args, "--ignored=matching")
	}
	config := noStatCaches
	if opts.OneThread {
		config = append([]string{"core.preloadIndex=false", "index.threads=1"}, config...)
	}
	status := g.start(ctx, call{args: args, config: config})
	out, err := status.text()
	if err != nil {
		return Status{}, err
	}
	// Git exits 0 after skipping a folder that it could not read.
	for line := range strings.Lines(status.warnings) {
		if strings.Contains(line, "could not open directory") && !opts.SkipUnreadable {
			return Status{}, fmt.Errorf("git status: %s", strings.TrimSpace(line))
		}
	}
	return g.parseStatus(out)
}

func (g Git) parseStatus(out string) (Status, error) {
	var status Status
	if !strings.Contains(out, "# branch.oid ") {
		return status, unexpected("status", out)
	}
	for _, record := range records(out, "\x00") {
		switch kind, rest, _ := strings.Cut(record, " "); kind {
		case "#":
			if oid, ok := strings.CutPrefix(rest, "branch.oid "); ok && IsOID(oid) {
				status.Head = oid
			}
		case "?":
			status.Untracked = append(status.Untracked, rest)
		case "!":
			status.Ignored = append(status.Ignored, rest)
		case "1", "u":
			count := 8
			if kind == "u" {
				count = 10
			}
			fields := strings.SplitN(rest, " ", count)
			if len(fields) != count || len(fields[0]) != 2 {
				return status, unexpected("status", record)
			}
			code, path := fields[0], fields[count-1]
			// The fields are XY, submodule, the modes of HEAD, index and file, and the ids of HEAD and index.
			if kind == "1" && code[1] == 'M' && fields[3] == fields[4] && g.fileMatchesBlob(path, fields[6]) {
				status.Unnormalised = append(status.Unnormalised, path)
				code = code[:1] + "."
			}
			status.add(code, path)
			if kind == "u" {
				status.Unmerged = append(status.Unmerged, path)
			}
		default:
			return status, unexpected("status", record)
		}
	}
	return status, nil
}

// IsVerbatim reports whether an entry's file is a regular file with exactly the entry's bytes and mode.
// An error counts as no. It starts no process.
func (g Git) IsVerbatim(entry IndexEntry) bool {
	info, err := os.Lstat(filepath.Join(g.dir, entry.Path))
	if err != nil {
		return false
	}
	mode := ModeFile
	if info.Mode()&0o100 != 0 {
		mode = ModeExecutable
	}
	return mode == entry.Mode && g.fileMatchesBlob(entry.Path, entry.OID)
}

// largestCompared bounds the time that fileMatchesBlob takes.
const largestCompared = 50 << 20

// fileMatchesBlob reports whether a file has exactly a blob's bytes. An error or a huge file counts as no.
func (g Git) fileMatchesBlob(rel, oid string) bool {
	path := filepath.Join(g.dir, rel)
	info, err := os.Lstat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() > largestCompared {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	found, err := BlobID(file, info.Size(), len(oid))
	return err == nil && found == oid
}

func (s *Status) add(code, path string) {
	if code[0] != '.' {
		s.Staged = append(s.Staged, path)
	}
	if code == "D." {
		s.Unindexed = append(s.Unindexed, path)
	}
	switch code[1] {
	case '.':
	case 'D':
		s.Deleted = append(s.Deleted, path)
	default:
		s.Edited = append(s.Edited, path)
	}
}

// StagedSince lists the paths where the index differs from a commit.
func (g Git) StagedSince(ctx context.Context, commit string) ([]string, error) {
	out, err := g.read(ctx, "diff-index", "--cached", "--name-only", "--no-renames", "--ignore-submodules=none", "-z", commit, "--")
	return records(out, "\x00"), err
}

// Paths lists everything that is changed or untracked, in order.
func (s Status) Paths() []string {
	paths := slices.Concat(s.Staged, s.Edited, s.Deleted, s.Untracked)
	slices.Sort(paths)
	return slices.Compact(paths)
}

// IsChanged reports whether git status lists a path.
func (g Git) IsChanged(ctx context.Context, path string) (bool, error) {
	out, err := g.with("GIT_LITERAL_PATHSPECS=1").read(ctx, "status", "--porcelain", "--untracked-files=all", "--", path)
	return out != "", err
}

// PathsToCommit lists the paths that a commit would change. During a merge, it lists
// only the paths that differ from every parent.
func (g Git) PathsToCommit(ctx context.Context, admin string) ([]string, error) {
	head, err := g.ResolveCommit(ctx, "HEAD")
	if err != nil {
		return nil, err
	}
	if head == "" {
		out, err := g.read(ctx, "ls-files", "-z")
		return records(out, "\x00"), err
	}
	paths, err := g.StagedSince(ctx, head)
	if err != nil {
		return nil, err
	}
	merging, err := disk.Read(filepath.Join(admin, "MERGE_HEAD"))
	if err != nil && !disk.Absent(err) {
		return nil, err
	}
	for parent := range strings.FieldsSeq(string(merging)) {
		differing, err := g.StagedSince(ctx, parent)
		if err != nil {
			return nil, err
		}
		slices.Sort(differing)
		paths = slices.DeleteFunc(paths, func(path string) bool {
			_, differs := slices.BinarySearch(differing, path)
			return !differs
		})
	}
	return paths, nil
}
