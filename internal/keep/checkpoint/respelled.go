package checkpoint

import (
	"cmp"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/activework/activework/internal/sys/git"
)

// withoutRespelled leaves out the entries that are tracked under another spelling. Some
// filesystems ignore the case of a name, or the way that its accents are encoded.
func (w *walker) withoutRespelled(found listing, entries []fs.DirEntry) []other {
	listed := map[string]bool{}
	for _, entry := range entries {
		listed[entry.Name()] = true
	}
	var respelled []fs.FileInfo
	for _, name := range w.trackedNamesIn(found.Path) {
		if listed[name] {
			continue
		}
		if info, err := os.Lstat(w.abs(found.Path + "/" + Path(name))); err == nil {
			respelled = append(respelled, info)
		}
	}
	if len(respelled) == 0 {
		return found.others
	}
	return slices.DeleteFunc(found.others, func(entry other) bool {
		info, err := os.Lstat(w.abs(entry.path))
		return err == nil && slices.ContainsFunc(respelled, func(tracked fs.FileInfo) bool { return os.SameFile(tracked, info) })
	})
}

func (w *walker) trackedNamesIn(folder Path) []string {
	prefix := strings.TrimPrefix(string(folder)+"/", "/")
	start, _ := slices.BinarySearchFunc(w.Index, prefix, func(entry git.IndexEntry, path string) int { return cmp.Compare(entry.Path, path) })
	var names []string
	for _, entry := range w.Index[start:] {
		below, isBelow := strings.CutPrefix(entry.Path, prefix)
		if !isBelow {
			break
		}
		name, _, _ := strings.Cut(below, "/")
		names = append(names, name)
	}
	return slices.Compact(names)
}
