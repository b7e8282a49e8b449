package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/activework/activework/internal/sys/disk"
)

// LogEntry is one move of a ref.
type LogEntry struct {
	// From is the commit before the move, or "" if unknown. OID is the commit after the move.
	From    string `json:"from,omitempty"`
	OID     string `json:"oid"`
	Message string `json:"message,omitempty"`
}

// Reflog returns the moves of a branch, oldest first.
func (r *Repo) Reflog(ctx context.Context, branch string) ([]LogEntry, error) {
	return r.reflog(ctx, r.Common, Heads+branch)
}

// TrackingLog returns the moves of a remote-tracking branch, oldest first. Ref is its full name.
func (r *Repo) TrackingLog(ctx context.Context, ref string) ([]LogEntry, error) {
	return r.reflog(ctx, r.Common, ref)
}

// HeadLog returns the moves of a worktree's HEAD, oldest first.
func (r *Repo) HeadLog(ctx context.Context, admin string) ([]LogEntry, error) {
	return r.reflog(ctx, admin, "HEAD")
}

func (r *Repo) reflog(ctx context.Context, gitDir, ref string) ([]LogEntry, error) {
	var entries []LogEntry
	if onlyGitReadsRefs(gitDir) {
		lines, err := r.InGitDir(gitDir).query(ctx, "log", "--walk-reflogs", "--ignore-missing", "--no-show-signature", "--format=%H %gs", ref, "--").lines()
		for _, line := range slices.Backward(lines) {
			oid, message, _ := strings.Cut(line, " ")
			entries = append(entries, LogEntry{OID: oid, Message: message})
		}
		return entries, err
	}
	data, err := disk.Read(filepath.Join(gitDir, "logs", ref))
	if err != nil && !disk.Absent(err) {
		return nil, fmt.Errorf("read the reflog of %s: %w", ref, err)
	}
	return parseReflog(string(data)), nil
}

// parseReflog reads a reflog file. It passes over a line that is too damaged to
// say where the ref moved to.
func parseReflog(content string) []LogEntry {
	var entries []LogEntry
	for _, line := range records(content, "\n") {
		head, message, _ := strings.Cut(line, "\t")
		fields := strings.SplitN(head, " ", 3)
		if len(fields) < 3 || !IsOID(fields[1]) {
			continue
		}
		entry := LogEntry{OID: fields[1], Message: message}
		if IsOID(fields[0]) {
			entry.From = fields[0]
		}
		entries = append(entries, entry)
	}
	return entries
}

// Committed reports whether the move made a new commit.
func (e LogEntry) Committed() bool {
	action, _, _ := strings.Cut(strings.Replace(e.Message, ":", " ", 1), " ")
	return slices.Contains([]string{"commit", "cherry-pick", "revert", "am"}, action) || strings.Contains(e.Message, ": Merge made by")
}

// CreatedFrom returns the revision that a branch was created from, if this entry records the branch's creation.
func (e LogEntry) CreatedFrom() (string, bool) {
	return strings.CutPrefix(e.Message, "branch: Created from ")
}

// LastMoved returns when HEAD last moved by a commit, checkout, reset or the
// like. It is zero if that has not happened since the worktree was made.
// In a reftable repository it returns when the worktree's refs last changed, so creating the worktree counts too.
func (w Worktree) LastMoved() time.Time {
	if info, err := os.Stat(filepath.Join(w.Admin, "reftable")); err == nil {
		return info.ModTime()
	}
	data, _ := disk.Read(filepath.Join(w.Admin, "logs", "HEAD"))
	return lastMove(string(data))
}

// lastMove is LastMoved for the content of a reflog file.
func lastMove(reflog string) time.Time {
	entries := records(reflog, "\n")
	if len(entries) == 0 {
		return time.Time{}
	}
	// The form is "OLD NEW NAME <EMAIL> TIME ZONE\tMESSAGE".
	head, message, _ := strings.Cut(entries[len(entries)-1], "\t")
	fields := strings.Fields(head)
	if len(fields) < 4 || message == "" || fields[0] == fields[1] && len(entries) <= 2 {
		return time.Time{}
	}
	seconds, err := strconv.ParseInt(fields[len(fields)-2], 10, 64)
	if err != nil || seconds <= 0 {
		return time.Time{}
	}
	return time.Unix(seconds, 0)
}

// FormerNames returns the names that a branch with this reflog has had, newest first.
func FormerNames(reflog []LogEntry) []string {
	var names []string
	for _, entry := range slices.Backward(reflog) {
		if rest, renamed := strings.CutPrefix(entry.Message, "Branch: renamed "+Heads); renamed {
			name, _, _ := strings.Cut(rest, " ")
			names = append(names, name)
		}
	}
	return names
}

// RebuildReflog rebuilds a reflog by moving a ref through the log's entries. It skips the
// commits that the repository no longer has.
func (g Git) RebuildReflog(ctx context.Context, ref string, log []LogEntry) error {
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
		if err := g.writeOwnRefs(ctx, "update-ref", "--no-deref", "--create-reflog", "-m", message, ref, entry.OID); err != nil {
			return err
		}
	}
	return nil
}

// CreateBranchWithLog creates a branch at tip, with the given reflog. The reflog is built
// on a temporary branch, so nobody sees the new branch at an earlier commit.
func (r *Repo) CreateBranchWithLog(ctx context.Context, branch, tip string, log []LogEntry) error {
	const tempBranch = "activework-restoring"
	if err := r.writeOwnRefs(ctx, "update-ref", "--no-deref", "-d", Heads+tempBranch); err != nil {
		return err
	}
	if err := r.RebuildReflog(ctx, Heads+tempBranch, log); err != nil {
		return err
	}
	if err := r.writeOwnRefs(ctx, "update-ref", "--no-deref", "--create-reflog", "-m", "activework: restored", Heads+tempBranch, tip); err != nil {
		return err
	}
	if err := r.writeOwnRefs(ctx, "branch", "--move", "--", tempBranch, branch); err != nil {
		return errors.Join(err, r.writeOwnRefs(ctx, "update-ref", "--no-deref", "-d", Heads+tempBranch))
	}
	return nil
}
