package api

import "github.com/activework/activework/internal/sys/git"

// Diff is the answer of diff.
type Diff struct {
	Name string `json:"name"`
	// Base is the parent's name, or the id of the checkpoint.
	Base  string        `json:"base"`
	Files []ChangedFile `json:"files"`
	Failure
}

// ChangedFile counts the lines that a file has gained and lost. Both are nil for a binary file.
type ChangedFile struct {
	Path    string `json:"path"`
	Added   *int   `json:"added"`
	Deleted *int   `json:"deleted"`
}

// NewChangedFile describes one file of a diff.
func NewChangedFile(count git.LineCount) ChangedFile {
	if count.Binary {
		return ChangedFile{Path: count.Path}
	}
	return ChangedFile{Path: count.Path, Added: &count.Added, Deleted: &count.Deleted}
}
