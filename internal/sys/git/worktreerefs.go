package git

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/activework/activework/internal/sys/disk"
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
	g := r.InGitDir(admin)
	inDatabase := onlyGitReadsRefs(admin)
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

// PointHead attaches HEAD to a branch, or for "" detaches it at a commit. The index and the files stay.
func (g Git) PointHead(ctx context.Context, branch, commit, reason string) error {
	if branch == "" {
		return g.writeOwnRefs(ctx, "update-ref", "--no-deref", "-m", reason, "HEAD", commit)
	}
	return g.writeOwnRefs(ctx, "symbolic-ref", "-m", reason, "HEAD", Heads+branch)
}

// SameRefFormat reports whether a saved admin directory stores refs as the repository does now.
func (r *Repo) SameRefFormat(admin string) bool { return hasReftable(admin) == r.usesReftable() }

// ResetRefStorage deletes the refs and reflogs in a saved admin directory, and
// prepares the directory for the repository's ref format. It is safe to repeat.
func (r *Repo) ResetRefStorage(admin, head string) error {
	for _, name := range slices.Concat([]string{"refs", "logs", "reftable", "ORIG_HEAD"}, operationRefs) {
		if err := disk.RemoveTree(filepath.Join(admin, name)); err != nil {
			return err
		}
	}
	if !r.usesReftable() {
		return writeFiles(admin, []file{{"HEAD", head + "\n"}})
	}
	return writeFiles(admin, []file{
		{"HEAD", "ref: " + Heads + ".invalid\n"}, {"refs/heads", "this repository uses the reftable format\n"}, {"reftable/tables.list", ""},
	})
}

func hasReftable(gitDir string) bool { return disk.Exists(filepath.Join(gitDir, "reftable")) }

// onlyGitReadsRefs reports whether a git directory lacks the plain files of refs and reflogs. They are
// then in a reftable, or outside the git directory. In both cases git leaves a placeholder in HEAD.
func onlyGitReadsRefs(gitDir string) bool {
	head, _ := readLine(filepath.Join(gitDir, "HEAD"))
	return head == "ref: "+Heads+".invalid" || hasReftable(gitDir)
}
