package claims

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"gopkg.in/yaml.v3"

	"github.com/activework/activework/internal/yamldoc"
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

// Drop removes a claim and leaves no history of it.
func (f *File) Drop(claim Claim) {
	i := f.index(claim)
	if i < 0 {
		return
	}
	f.changed = true
	f.claims = slices.Delete(slices.Clone(f.claims), i, i+1)
	f.expandAliases()
	key, list := f.section("claims")
	end := slices.Index(list.Content, claim.entry) + 1
	start := end - 1
	if list.Kind == yaml.MappingNode {
		start--
		claim.entry.HeadComment = list.Content[start].HeadComment
	}
	// A comment below a claim belongs to the file, not to the claim.
	for _, node := range list.Content[start:end] {
		walk(node, func(n *yaml.Node) {
			key.FootComment, n.FootComment = joinComments(n.FootComment, key.FootComment), ""
		})
	}
	list.Content = slices.Delete(list.Content, start, end)
}

// Release moves a claim, with its comments and unknown keys, to the history.
func (f *File) Release(claim Claim, at time.Time, commit string) {
	f.Drop(claim)
	f.changed = true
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
	f.released = append(f.released, entry)
}

// remember appends entries to the history and forgets the oldest.
func (f *File) remember(released []*yaml.Node) {
	for _, entry := range released {
		claim, _ := readClaim("", entry)
		list, width := f.add("completed", claim.ID, entry), 1
		if list.Kind == yaml.MappingNode {
			width = 2
		}
		list.Content = list.Content[max(0, len(list.Content)-historyLength*width):]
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

func copyNode(node *yaml.Node) *yaml.Node {
	node = yamldoc.Resolve(node)
	clone := &yaml.Node{Kind: node.Kind, Style: node.Style, Tag: node.Tag, Value: node.Value}
	for _, child := range node.Content {
		clone.Content = append(clone.Content, copyNode(child))
	}
	return clone
}

func walk(node *yaml.Node, visit func(*yaml.Node)) {
	visit(node)
	for _, child := range node.Content {
		walk(child, visit)
	}
}

func joinComments(a, b string) string { return strings.Trim(a+"\n"+b, "\n") }

// field is a key of a claim. A nil value leaves the key out.
type field struct {
	key   string
	value *yaml.Node
}

func (c Claim) fields() []field {
	plan := numberNode(c.Plan)
	if plan == nil && ImpliedPlan(c.ID) != 0 {
		plan = &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null", Value: "null"}
	}
	var files *yaml.Node
	if len(c.Files) > 0 {
		files = &yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle}
		for _, pattern := range c.Files {
			files.Content = append(files.Content, textNode(pattern))
		}
	}
	return []field{
		{"cc_id", textNode(c.ID)}, {"task", textNode(c.Task)}, {"plan", plan}, {"feature", textNode(c.Feature)},
		{"files", files}, {"branch", textNode(c.Branch)}, {"worktree_path", textNode(c.Path)},
		{"session_cwd", textNode(c.SessionCwd)}, {"owner", textNode(c.Owner)}, {"taken_from", textNode(c.TakenFrom)},
		{"claimed_at", timeNode(c.ClaimedAt)}, {"pid", numberNode(c.PID)}, {"host", textNode(c.Host)},
		{"pid_started", textNode(c.Started)}, {"run", textNode(c.Run)},
	}
}

func sameValue(a, b *yaml.Node) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.Value == b.Value && slices.EqualFunc(a.Content, b.Content, sameValue)
}

// set gives a key a value, or removes it for nil. Comments stay.
func set(mapping *yaml.Node, key string, value *yaml.Node) {
	for i := 0; i < len(mapping.Content); i += 2 {
		if yamldoc.Key(mapping.Content[i]) != key {
			continue
		}
		if value == nil {
			for _, node := range mapping.Content[i : i+2] {
				walk(node, func(n *yaml.Node) { mapping.HeadComment = joinComments(mapping.HeadComment, comments(n)) })
			}
			mapping.Content = slices.Delete(mapping.Content, i, i+2)
			return
		}
		value.LineComment = mapping.Content[i+1].LineComment
		mapping.Content[i+1] = value
		return
	}
	if value != nil {
		mapping.Content = append(mapping.Content, textNode(key), value)
	}
}

func comments(node *yaml.Node) string {
	return joinComments(joinComments(node.HeadComment, node.LineComment), node.FootComment)
}

var (
	plainText = regexp.MustCompile(`^[\pL/][\pL\pN _./@*+-]*$`)
	// Older YAML parsers read these words as booleans or null.
	reserved = regexp.MustCompile(`^(?i:y|n|yes|no|on|off|true|false|null)$`)
)

func textNode(s string) *yaml.Node {
	if s == "" {
		return nil
	}
	node := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: strings.ToValidUTF8(s, "\ufffd")}
	if !plainText.MatchString(s) || reserved.MatchString(s) {
		node.Style = yaml.DoubleQuotedStyle
	}
	return node
}

func numberNode(n int) *yaml.Node {
	if n == 0 {
		return nil
	}
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!int", Value: strconv.Itoa(n)}
}

func timeNode(t time.Time) *yaml.Node {
	if t.IsZero() {
		return nil
	}
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Style: yaml.SingleQuotedStyle, Value: t.UTC().Format(time.RFC3339)}
}
