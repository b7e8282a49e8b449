package claimfile

import (
	"iter"
	"slices"

	"gopkg.in/yaml.v3"

	"github.com/activework/activework/internal/sys/yamldoc"
)

// The top-level keys of the file. Each holds a list of entries, or a map of
// entries by id.
const (
	claimsSection    = "claims"
	completedSection = "completed"
)

// File is the claims file in memory. It keeps the parsed document, so that
// comments and unknown keys survive a rewrite.
type File struct {
	path string
	doc  *yaml.Node
	// crlf is set for a file with Windows line ends.
	crlf   bool
	claims []Claim
	// released has the entries that Save adds to the history.
	released []*yaml.Node
	changed  bool
	// others are the other files with claims. New claims never go into them.
	others []*File
	// ofWorktree is set for a worktree's .claim.yaml. That file has one claim, and we delete it but never rewrite it.
	ofWorktree bool
}

// Claims returns the active claims, those of the other files included.
func (f *File) Claims() []Claim {
	all := slices.Clip(f.claims)
	for _, other := range f.others {
		all = append(all, other.claims...)
	}
	return all
}

// Changed reports whether there is anything to save.
func (f *File) Changed() bool { return f.changed || slices.ContainsFunc(f.others, (*File).Changed) }

// top returns the mapping at the top level.
func (f *File) top() *yaml.Node { return f.doc.Content[0] }

// section returns a top-level key and its value, or nils.
func (f *File) section(name string) (key, value *yaml.Node) {
	for key, value := range yamldoc.Pairs(f.top()) {
		if yamldoc.Key(key) == name {
			return key, value
		}
	}
	return nil, nil
}

// nodesPerEntry is 1 for a list, and 2 for a map, where each entry has a key.
func nodesPerEntry(list *yaml.Node) int {
	if list.Kind == yaml.MappingNode {
		return 2
	}
	return 1
}

// entries yields the entries of a section with their keys, which are "" in a list.
func entries(list *yaml.Node) iter.Seq2[string, *yaml.Node] {
	return func(yield func(key string, entry *yaml.Node) bool) {
		width := nodesPerEntry(list)
		for i := 0; i < len(list.Content); i += width {
			key := ""
			if list.Kind == yaml.MappingNode {
				key = yamldoc.Text(list.Content[i])
			}
			if !yield(key, list.Content[i+width-1]) {
				return
			}
		}
	}
}

// Empty returns a file with no claims.
func Empty() *File {
	file, _ := parse(nil)
	return file
}
