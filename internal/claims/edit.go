package claims

import (
	"slices"
	"strconv"
	"time"

	"gopkg.in/yaml.v3"
)

// historyLength is how many releases the file remembers.
const historyLength = 50

// Put adds a claim, or updates the one from this file that it is a copy of.
func (f *File) Put(claim Claim) Claim {
	f.changed = true
	var old Claim
	if i := f.index(claim); i >= 0 {
		old, f.claims[i] = f.claims[i], claim
		f.expandAliases()
		if claim.entry.Kind != yaml.MappingNode {
			*claim.entry = yaml.Node{Kind: yaml.MappingNode, HeadComment: claim.entry.HeadComment, FootComment: claim.entry.FootComment}
			old = Claim{}
		}
	} else {
		claim.entry = &yaml.Node{Kind: yaml.MappingNode}
		f.add("claims", claim.ID, claim.entry)
		f.claims = append(f.claims, claim)
	}
	// Only what changed is written, so the rest keeps its author's spelling.
	before := old.fields()
	for i, field := range claim.fields() {
		if old.ID == "" || !sameValue(field.value, before[i].value) {
			set(claim.entry, field.key, field.value)
		}
	}
	return claim
}

func (f *File) index(claim Claim) int {
	return slices.IndexFunc(f.claims, func(c Claim) bool { return c.entry == claim.entry })
}

// Drop removes claims and leaves no history of them.
func (f *File) Drop(claims ...Claim) {
	dropped := map[*yaml.Node]bool{}
	for _, claim := range claims {
		if claim.InFile() {
			dropped[claim.entry] = true
		}
	}
	if len(dropped) == 0 {
		return
	}
	f.changed = true
	f.claims = slices.DeleteFunc(slices.Clone(f.claims), func(c Claim) bool { return dropped[c.entry] })
	f.expandAliases()
	key, list := f.section("claims")
	var kept []*yaml.Node
	for nodes := range slices.Chunk(list.Content, entryWidth(list)) {
		entry := nodes[len(nodes)-1]
		if !dropped[entry] {
			kept = append(kept, nodes...)
			continue
		}
		entry.HeadComment = nodes[0].HeadComment
		// A comment below a claim belongs to the file, not to the claim.
		for _, node := range nodes {
			walk(node, func(n *yaml.Node) { key.FootComment, n.FootComment = joinComments(n.FootComment, key.FootComment), "" })
		}
	}
	list.Content = kept
}

// entryWidth is the number of nodes that one entry takes: in a map it has a key.
func entryWidth(list *yaml.Node) int {
	if list.Kind == yaml.MappingNode {
		return 2
	}
	return 1
}

// Release moves claims, with their comments and unknown keys, to the history.
func (f *File) Release(at time.Time, commit string, claims ...Claim) {
	f.Drop(claims...)
	for _, claim := range claims[max(0, len(claims)-historyLength):] {
		entry := claim.entry
		if entry == nil || entry.Kind != yaml.MappingNode {
			entry = &yaml.Node{Kind: yaml.MappingNode}
		}
		set(entry, "cc_id", textNode(claim.ID))
		for _, key := range []string{"worktree_path", "session_cwd", "files", "pid", "host", "pid_started", "run", "taken_from"} {
			set(entry, key, nil)
		}
		set(entry, "completed_at", timeNode(at))
		set(entry, "commit", textNode(commit))
		set(entry, "unlocked", &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!bool", Value: "true"})
		f.released, f.changed = append(f.released, entry), true
	}
}

// remember appends entries to the history and forgets the oldest.
func (f *File) remember(released []*yaml.Node) {
	for _, entry := range released {
		claim, _ := readClaim("", entry)
		list := f.add("completed", claim.ID, entry)
		list.Content = list.Content[max(0, len(list.Content)-historyLength*entryWidth(list)):]
	}
}

// add appends an entry to a section, in the shape that the section has.
func (f *File) add(section, id string, entry *yaml.Node) (list *yaml.Node) {
	_, list = f.section(section)
	if list == nil {
		list = new(yaml.Node)
		f.doc.Content[0].Content = append(f.doc.Content[0].Content, textNode(section), list)
	}
	if list.Kind == yaml.MappingNode {
		for i := 0; i < len(list.Content); i += 2 {
			if list.Content[i].Value == id {
				id += "-" + strconv.FormatInt(time.Now().UnixNano(), 36) // The entry's cc_id still holds the id.
			}
		}
		list.Content = append(list.Content, textNode(id))
	} else {
		list.Kind, list.Tag, list.Value = yaml.SequenceNode, "!!seq", ""
	}
	list.Style = 0
	list.Content = append(list.Content, entry)
	return list
}

// expandAliases replaces each alias with a copy of its target, so that a
// change to one claim cannot alter or break another.
func (f *File) expandAliases() {
	walk(f.doc, func(node *yaml.Node) {
		node.Anchor = ""
		if node.Kind == yaml.AliasNode {
			head, line, foot := node.HeadComment, node.LineComment, node.FootComment
			*node = *copyNode(node.Alias)
			node.HeadComment, node.FootComment = joinComments(head, line), foot
		}
	})
}
