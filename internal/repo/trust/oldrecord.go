package trust

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/activework/activework/internal/sys/disk"
)

// An old record names a path and no clone. It belongs to the clone at that path
// if the clone was there when the record was written.

// adoptOldRecord reports whether the old record at path belongs to the clone at
// commonDir. If so, it also tries to write the clone's id into the record.
func adoptOldRecord(path, commonDir string) bool {
	written, err := os.Stat(path)
	if err != nil {
		return false
	}
	if !hasEntryBefore(commonDir, written.ModTime()) && !reflogBeginsBefore(commonDir, written.ModTime()) {
		return false
	}

	turn, err := lockClone(commonDir)
	if err != nil { // The git directory is read-only, so the record stays as it is.
		return true
	}
	defer turn.End()
	if old, found, _ := allowanceFormat.Load(path); found && old.Clone == "" {
		_ = save(path, commonDir, old.Hashes) // If this fails, the next trust check saves it.
	}
	return true
}

// hasEntryBefore reports whether something in a git directory was last changed
// before a time. Git writes some entries only once, such as "description".
func hasEntryBefore(commonDir string, at time.Time) bool {
	entries, _ := os.ReadDir(commonDir) // What cannot be read proves nothing.
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		info, err := entry.Info()
		return err == nil && info.ModTime().Before(at)
	})
}

// reflogBeginsBefore reports whether HEAD first moved before a time. This still
// shows in a clone that was restored without the times of its files.
func reflogBeginsBefore(commonDir string, at time.Time) bool {
	reflog, _ := disk.ReadRegular(filepath.Join(commonDir, "logs", "HEAD")) // A bare clone has none.
	// The form is "OLD NEW NAME <EMAIL> TIME ZONE\tMESSAGE".
	first, _, _ := strings.Cut(string(reflog), "\n")
	first, _, _ = strings.Cut(first, "\t")
	fields := strings.Fields(first)
	if len(fields) < 4 {
		return false
	}
	seconds, err := strconv.ParseInt(fields[len(fields)-2], 10, 64)
	return err == nil && seconds < at.Unix()
}
