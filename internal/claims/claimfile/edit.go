package claimfile

import (
	"slices"
	"strconv"
	"time"

	"gopkg.in/yaml.v3"
)

// Put adds a claim, or updates its entry if the claim was read from this file. It returns the claim as
// the file now has it.
func (f *File) Put(claim Claim) Claim {
	if claim.InWorktreeFile() { // Move the claim into this file, with its unknown keys.
		f.Drop(claim)
		claim.file = f
		claim.Doubt = ""
		f.appendEntry(claimsSection, claim.ID, claim.entry)
		f.claims = append(f.claims, claim)
		claim.writeAllFields()
	}
	if claim.file != f && slices.Contains(f.others, claim.file) {
		return claim.file.Put(claim)
	}
	claim = f.moveToClaimsSection(claim)
	claim.file = f
	f.changed = true
	i := slices.IndexFunc(f.claims, func(c Claim) bool { return c.entry == claim.entry })
	if i < 0 {
		claim.entry = &yaml.Node{Kind: yaml.MappingNode}
		f.appendEntry(claimsSection, claim.ID, claim.entry)
		f.claims = append(f.claims, claim)
		claim.writeAllFields()
		return claim
	}

	old := f.claims[i]
	f.claims[i] = claim
	f.expandAliases()
	if claim.entry.Kind == yaml.MappingNode && old.Doubt == "" {
		claim.writeChangedFields(old)
		return claim
	}
	if claim.entry.Kind != yaml.MappingNode { // Plain text has no room for fields.
		*claim.entry = yaml.Node{Kind: yaml.MappingNode, HeadComment: claim.entry.HeadComment, FootComment: claim.entry.FootComment}
	}
	claim.writeAllFields()
	return claim
}

func (c Claim) writeAllFields() {
	for _, field := range c.fields() {
		setKey(c.entry, field.key, field.value)
	}
}

// writeChangedFields writes only what differs from old, so that the rest
// keeps its author's spelling.
func (c Claim) writeChangedFields(old Claim) {
	oldFields := old.fields()
	for i, field := range c.fields() {
		if !sameValue(field.value, oldFields[i].value) {
			setKey(c.entry, field.key, field.value)
		}
	}
}

// Drop removes claims and leaves no history of them.
func (f *File) Drop(claims ...Claim) {
	for _, other := range f.others {
		other.Drop(claims...)
	}
	dropped := map[*yaml.Node]bool{}
	for _, claim := range claims {
		if claim.file == f {
			dropped[f.moveToClaimsSection(claim).entry] = true
		}
	}
	if len(dropped) == 0 {
		return
	}
	f.changed = true
	// Callers may still hold the slice that Claims returned.
	f.claims = slices.DeleteFunc(slices.Clone(f.claims), func(c Claim) bool { return dropped[c.entry] })
	if f.ofWorktree {
		return
	}
	f.expandAliases()
	sectionKey, list := f.section(claimsSection)
	var kept []*yaml.Node
	for nodes := range slices.Chunk(list.Content, nodesPerEntry(list)) {
		entry := nodes[len(nodes)-1]
		if !dropped[entry] {
			kept = append(kept, nodes...)
			continue
		}
		// In a map, the comment above a claim is attached to its key.
		entry.HeadComment = nodes[0].HeadComment
		// A comment below a claim belongs to the file, not to the claim.
		for _, node := range nodes {
			moveFootComments(node, sectionKey)
		}
	}
	list.Content = kept
}

// moveFootComments moves the comments below from, and below any node in it, to another node.
func moveFootComments(from, to *yaml.Node) {
	walk(from, func(node *yaml.Node) {
		to.FootComment = joinComments(node.FootComment, to.FootComment)
		node.FootComment = ""
	})
}

// appendEntry adds an entry to a section, which stays a map if it is one and
// is otherwise a list. It returns the section.
func (f *File) appendEntry(section, id string, entry *yaml.Node) (list *yaml.Node) {
	_, list = f.section(section)
	if list == nil {
		list = new(yaml.Node)
		f.top().Content = append(f.top().Content, textNode(section), list)
	}
	if list.Kind == yaml.MappingNode {
		list.Content = append(list.Content, textNode(unusedKey(list, id)))
	} else {
		list.Kind = yaml.SequenceNode
		list.Tag = "!!seq"
		list.Value = ""
	}
	list.Style = blockStyle
	list.Content = append(list.Content, entry)
	return list
}

// unusedKey returns id, with a suffix if the mapping has that key already. The
// entry's cc_id still holds the id itself.
func unusedKey(mapping *yaml.Node, id string) string {
	for i := 0; i < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == id {
			return id + "-" + strconv.FormatInt(time.Now().UnixNano(), 36)
		}
	}
	return id
}

// expandAliases replaces each alias with a copy of its target, so that a
// change to one claim cannot alter or break another.
func (f *File) expandAliases() {
	walk(f.doc, func(node *yaml.Node) {
		node.Anchor = ""
		if node.Kind != yaml.AliasNode {
			return
		}
		expanded := copyNode(node.Alias)
		expanded.HeadComment = joinComments(node.HeadComment, node.LineComment)
		expanded.FootComment = node.FootComment
		*node = *expanded
	})
}
