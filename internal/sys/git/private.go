package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/text"
)

// operationRefs are the refs that a paused operation keeps at the top of a worktree's own git directory.
var operationRefs = []string{
	"CHERRY_PICK_HEAD", "REVERT_HEAD", "REBASE_HEAD", "AUTO_MERGE", "MERGE_AUTOSTASH", "BISECT_EXPECTED_REV", "BISECT_HEAD",
}

// NamedRef is a ref and its value.
type NamedRef struct {
	Name string `json:"name"`
	OID  string `json:"oid"`
}

// OperationRefs returns the refs of whatever is paused in a git directory.
func (r *Repo) OperationRefs(ctx context.Context, admin string) ([]NamedRef, error) {
	return r.refsOf(ctx, admin, operationRefs, "refs/bisect/", "refs/rewritten/")
}

// PrivateRefs returns all refs that belong to one worktree alone, apart from HEAD.
func (r *Repo) PrivateRefs(ctx context.Context, admin string) ([]NamedRef, error) {
	return r.refsOf(ctx, admin, append([]string{"ORIG_HEAD"}, operationRefs...), "refs/bisect/", "refs/rewritten/", "refs/worktree/")
}

func (r *Repo) refsOf(ctx context.Context, admin string, names []string, prefixes ...string) ([]NamedRef, error) {
	var found []NamedRef
	g := r.Admin(admin)
	inDatabase := hasReftable(admin)
	if inDatabase {
		values, err := g.start(ctx, call{args: []string{"cat-file", "--batch-check=%(objectname)"}, stdin: terminated(names, "\n")}).lines()
		if err != nil {
			return nil, err
		}
		for i, value := range values {
			if IsOID(value) {
				found = append(found, NamedRef{names[i], value})
			}
		}
	} else {
		for _, name := range names {
			if value, _ := readLine(filepath.Join(admin, name)); IsOID(value) {
				found = append(found, NamedRef{name, value})
			}
		}
	}
	hasFolder := func(prefix string) bool { return disk.Exists(filepath.Join(admin, prefix)) }
	if !inDatabase && !slices.ContainsFunc(prefixes, hasFolder) {
		return found, nil
	}
	refs, err := g.Refs(ctx, prefixes...)
	for _, name := range slices.Sorted(maps.Keys(refs)) {
		found = append(found, NamedRef{name, refs[name].OID})
	}
	return found, err
}

// ReplaceRefs deletes some of a worktree's own refs and sets others, without running any hook.
func (g Git) ReplaceRefs(ctx context.Context, old, wanted []NamedRef) error {
	var input strings.Builder
	for _, ref := range old {
		if !slices.ContainsFunc(wanted, func(other NamedRef) bool { return other.Name == ref.Name }) {
			fmt.Fprintf(&input, "delete %s\x00\x00", ref.Name)
		}
	}
	for _, ref := range wanted {
		fmt.Fprintf(&input, "update %s\x00%s\x00\x00", ref.Name, ref.OID)
	}
	if input.Len() == 0 {
		return nil
	}
	_, err := g.run(ctx, call{args: []string{"update-ref", "--no-deref", "-z", "--stdin"}, config: []string{noHooks}, stdin: input.String(), writes: true})
	return err
}

// Replay moves a ref through the entries of a reflog, so that it has that reflog
// again. It skips the commits that the repository no longer has.
func (g Git) Replay(ctx context.Context, ref string, log []LogEntry) error {
	if len(log) > 0 && log[0].From != "" { // The entries before it have expired.
		log = slices.Insert(slices.Clone(log), 0, LogEntry{OID: log[0].From})
	}
	var names []string
	for _, entry := range log {
		names = append(names, entry.OID)
	}
	present, err := g.Objects(ctx, names)
	if err != nil {
		return err
	}
	for _, entry := range log {
		if !slices.Contains(present, Object{OID: entry.OID, Type: "commit"}) {
			continue
		}
		message := cmp.Or(entry.Message, "activework: restored")
		if err := g.quietly(ctx, "update-ref", "--no-deref", "--create-reflog", "-m", message, ref, entry.OID); err != nil {
			return err
		}
	}
	return nil
}

// CreateBranchWithLog makes a branch at tip that has a reflog. The reflog is
// built under another name, so the branch is never at an earlier commit.
func (r *Repo) CreateBranchWithLog(ctx context.Context, branch, tip string, log []LogEntry) error {
	const building = "activework-restoring"
	if err := r.quietly(ctx, "update-ref", "--no-deref", "-d", Heads+building); err != nil {
		return err
	}
	if err := r.Replay(ctx, Heads+building, log); err != nil {
		return err
	}
	if err := r.quietly(ctx, "update-ref", "--no-deref", "--create-reflog", "-m", "activework: restored", Heads+building, tip); err != nil {
		return err
	}
	if err := r.quietly(ctx, "branch", "--move", "--", building, branch); err != nil {
		return errors.Join(err, r.quietly(ctx, "update-ref", "--no-deref", "-d", Heads+building))
	}
	return nil
}

// PointHead attaches HEAD to a branch, or for "" detaches it at a commit. The index and the files stay.
func (g Git) PointHead(ctx context.Context, branch, commit, reason string) error {
	if branch == "" {
		return g.quietly(ctx, "update-ref", "--no-deref", "-m", reason, "HEAD", commit)
	}
	return g.quietly(ctx, "symbolic-ref", "-m", reason, "HEAD", Heads+branch)
}

// SameRefFormat reports whether a saved admin directory stores refs as the repository does now.
func (r *Repo) SameRefFormat(admin string) bool { return hasReftable(admin) == r.Reftable() }

// ResetRefStorage empties a saved admin directory of refs and reflogs, and
// readies it for the repository's ref format. It can be repeated.
func (r *Repo) ResetRefStorage(admin, head string) error {
	for _, name := range slices.Concat([]string{"refs", "logs", "reftable", "ORIG_HEAD"}, operationRefs) {
		if err := disk.RemoveTree(filepath.Join(admin, name)); err != nil {
			return err
		}
	}
	if !r.Reftable() {
		return writeFiles(admin, []file{{"HEAD", head + "\n"}})
	}
	return writeFiles(admin, []file{
		{"HEAD", "ref: " + Heads + ".invalid\n"}, {"refs/heads", "this repository uses the reftable format\n"}, {"reftable/tables.list", ""},
	})
}

func hasReftable(gitDir string) bool { return disk.Exists(filepath.Join(gitDir, "reftable")) }

// operationFiles are the files and folders in which a paused operation keeps its state.
var operationFiles = []string{
	"rebase-merge", "rebase-apply", "sequencer", "MERGE_HEAD", "MERGE_MSG", "MERGE_MODE", "MERGE_RR", "SQUASH_MSG",
	"BISECT_START", "BISECT_LOG", "BISECT_TERMS", "BISECT_NAMES", "BISECT_ANCESTORS_OK", "BISECT_FIRST_PARENT",
}

// OperationFiles lists the files of whatever is paused in a git directory, relative to it.
func OperationFiles(admin string) ([]string, error) {
	var files []string
	for _, name := range operationFiles {
		err := filepath.WalkDir(filepath.Join(admin, name), func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() {
				rel, _ := disk.Below(admin, path)
				files = append(files, filepath.ToSlash(rel))
			}
			return err
		})
		if err != nil && !disk.Absent(err) {
			return nil, err
		}
	}
	return files, nil
}

// RemoveOperationFiles deletes them.
func RemoveOperationFiles(admin string) error {
	for _, name := range operationFiles {
		if err := disk.RemoveTree(filepath.Join(admin, name)); err != nil {
			return err
		}
	}
	return nil
}

var hexWord = text.Regexp(`\b[0-9a-f]{4,64}\b`)

// ObjectsNamedIn returns the object ids in one of git's own text files. A to-do list abbreviates them.
func ObjectsNamedIn(name string, content []byte) []string {
	abbreviated := strings.Contains(filepath.Base(name), "todo")
	return slices.DeleteFunc(hexWord().FindAllString(string(content), -1), func(word string) bool { return !abbreviated && !IsOID(word) })
}
