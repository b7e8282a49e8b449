package claimfile

import (
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/activework/activework/internal/sys/yamldoc"
)

// saysTheSame reports whether two files differ in nothing but layout.
func (f *File) saysTheSame(other *File) bool {
	return len(f.claims) == len(other.claims) &&
		slices.Equal(f.values(), other.values()) &&
		slices.Equal(f.commentWords(), other.commentWords())
}

// values lists the file's keys and values in order. An empty section counts
// the same as an absent one.
func (f *File) values() []string {
	var values []string
	for key, section := range yamldoc.Pairs(f.top()) {
		if len(section.Content) == 0 && yamldoc.Text(section) == "" {
			continue
		}
		values = append(values, key.Value)
		walk(copyNode(section), func(node *yaml.Node) {
			values = append(values, valueOf(node))
		})
	}
	return values
}

// commentWords lists the words of all comments. They are sorted, because an
// edit may move a comment.
func (f *File) commentWords() []string {
	var words []string
	walk(f.doc, func(node *yaml.Node) {
		words = append(words, strings.Fields(comments(node))...)
	})
	slices.Sort(words)
	return words
}

// hasClaimsNotIn reports whether the file has a claim that text lacks, or that differs there. Text is
// another version of the file.
func (f *File) hasClaimsNotIn(text []byte) bool {
	other, err := parse(text)
	if err != nil {
		return len(f.claims) > 0
	}
	entries := map[string]*yaml.Node{}
	for _, claim := range other.claims {
		entries[claim.ID] = copyNode(claim.entry)
	}
	return slices.ContainsFunc(f.claims, func(claim Claim) bool { return !sameValue(copyNode(claim.entry), entries[claim.ID]) })
}
