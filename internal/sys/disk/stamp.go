package disk

import (
	"io/fs"
	"time"
)

// Stamp is what the system says about a file without reading it. It changes whenever the file does.
type Stamp struct {
	Mode  fs.FileMode
	Size  int64
	Inode uint64
	// Modified and Changed are the times of the content and of the inode, in nanoseconds.
	Modified, Changed int64
}

// StampOf returns the stamp for the result of os.Lstat.
func StampOf(info fs.FileInfo) Stamp {
	stamp := Stamp{Mode: info.Mode().Type() | info.Mode().Perm(), Size: info.Size(), Modified: info.ModTime().UnixNano()}
	stamp.Inode, stamp.Changed = inodeOf(info)
	return stamp
}

// IsReliableAt reports whether the stamp was old enough at a time to show every later change.
// Two changes within one tick of the filesystem's clock can give the same stamp.
func (s Stamp) IsReliableAt(at time.Time) bool {
	tick := 50 * time.Millisecond
	if s.Changed%int64(time.Second) == 0 { // The filesystem counts in seconds, or in pairs of them.
		tick = 2 * time.Second
	}
	return time.Unix(0, s.Changed).Before(at.Add(-tick))
}
