package claimfile

import (
	"fmt"
	"slices"

	"gopkg.in/yaml.v3"

	"github.com/activework/activework/internal/sys/text"
	"github.com/activework/activework/internal/sys/yamldoc"
)

// similarToClaims matches the top-level keys that someone may have meant as "claims".
var similarToClaims = text.Regexp(`^(active|current|open)?_?(claims?|cl[ai]+me?s|claimed|work|worktrees)?$`)

// readMisplaced reads the claims that stand outside the section for them: under a
// similar key, or at the top level.
func (f *File) readMisplaced() []Claim {
	var misplaced []Claim
	add := func(key string, entry, section, at *yaml.Node, why string) {
		claim, err := readClaim(key, entry)
		if err != nil {
			claim.Mentions = words(entry)
		}
		claim.Doubt = yamldoc.At(at, "%s", why).Error()
		claim.misplacedIn = section
		misplaced = append(misplaced, claim)
	}
	for key, section := range yamldoc.Pairs(f.top()) {
		name := yamldoc.Key(key)
		if name == claimsSection || !similarToClaims().MatchString(name) || section.Kind == yaml.ScalarNode {
			continue
		}
		why := fmt.Sprintf("%q is taken for %q", key.Value, claimsSection)
		if namesAClaim(section) {
			add("", section, f.top(), key, why)
			continue
		}
		for id, entry := range entries(section) {
			if !yamldoc.Null(entry) && !hasKey(entry, "completed_at") {
				add(id, entry, section, key, why)
			}
		}
	}
	if namesAClaim(f.top()) {
		entry := &yaml.Node{Kind: yaml.MappingNode, Line: f.top().Line}
		for pair := range slices.Chunk(f.top().Content, 2) {
			if name := yamldoc.Key(pair[0]); isFieldName(name) || slices.Contains(otherKeys, name) {
				entry.Content = append(entry.Content, pair...)
			}
		}
		add("", entry, f.top(), entry, `a claim belongs in the list under "claims"`)
	}
	return misplaced
}

// namesAClaim reports whether a node is a mapping with the keys of a single claim.
func namesAClaim(node *yaml.Node) bool {
	return node.Kind == yaml.MappingNode && (hasKey(node, "cc_id") || hasKey(node, "worktree_path"))
}

// moveToClaimsSection moves a misplaced claim's entry under "claims", where it can be changed.
func (f *File) moveToClaimsSection(claim Claim) Claim {
	if claim.misplacedIn == nil {
		return claim
	}
	section := claim.misplacedIn
	var kept []*yaml.Node
	for nodes := range slices.Chunk(section.Content, nodesPerEntry(section)) {
		last := nodes[len(nodes)-1]
		if last != claim.entry && !slices.Contains(claim.entry.Content, last) {
			kept = append(kept, nodes...)
		}
	}
	section.Content = kept
	f.appendEntry(claimsSection, claim.ID, claim.entry)
	claim.misplacedIn = nil
	return claim
}
