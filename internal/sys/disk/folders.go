package disk

import (
	"os"
	"path/filepath"
	"strings"
)

// RealFolders checks that paths below a root pass through real folders only, and not through a link.
type RealFolders struct {
	root  string
	known map[string]bool
}

// NewRealFolders returns a checker that remembers its answers. It is for one goroutine.
func NewRealFolders(root string) *RealFolders { return &RealFolders{root, map[string]bool{"": true}} }

// LeadTo reports whether every folder above a slash-separated path is a real folder, and not a link.
func (f *RealFolders) LeadTo(rel string) bool {
	dir := rel[:max(strings.LastIndexByte(rel, '/'), 0)]
	isReal, asked := f.known[dir]
	if !asked {
		info, err := os.Lstat(filepath.Join(f.root, dir))
		isReal = err == nil && info.IsDir() && f.LeadTo(dir)
		f.known[dir] = isReal
	}
	return isReal
}
