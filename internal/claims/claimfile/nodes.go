package claimfile

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"gopkg.in/yaml.v3"

	"github.com/activework/activework/internal/sys/text"
	"github.com/activework/activework/internal/sys/yamldoc"
)

// blockStyle writes a list or map with one entry to a line.
const blockStyle yaml.Style = 0

// copyNode returns a deep copy with aliases expanded, and without comments or anchors.
func copyNode(node *yaml.Node) *yaml.Node {
	node = yamldoc.Resolve(node)
	clone := &yaml.Node{Kind: node.Kind, Style: node.Style, Tag: node.Tag, Value: node.Value}
	for _, child := range node.Content {
		clone.Content = append(clone.Content, copyNode(child))
	}
	return clone
}

// walk visits node, and then every node below it.
func walk(node *yaml.Node, visit func(*yaml.Node)) {
	visit(node)
	for _, child := range node.Content {
		walk(child, visit)
	}
}

func joinComments(a, b string) string { return strings.Trim(a+"\n"+b, "\n") }

// sameValue compares two values, and ignores their layout.
func sameValue(a, b *yaml.Node) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.Value == b.Value && slices.EqualFunc(a.Content, b.Content, sameValue)
}

// setKey gives a key a value, or removes it for nil. Comments stay.
func setKey(mapping *yaml.Node, key string, value *yaml.Node) {
	i := indexOfKey(mapping, key)
	switch {
	case i < 0 && value == nil:
		return
	case i < 0:
		mapping.Content = append(mapping.Content, textNode(key), value)
	case value == nil:
		removePair(mapping, i)
	default:
		value.LineComment = mapping.Content[i+1].LineComment
		mapping.Content[i+1] = value
	}
}

// indexOfKey returns a key's position in the mapping's Content, or -1. Its
// value comes next.
func indexOfKey(mapping *yaml.Node, key string) int {
	for i := 0; i < len(mapping.Content); i += 2 {
		if yamldoc.Key(mapping.Content[i]) == key {
			return i
		}
	}
	return -1
}

// removePair removes the key at i and its value, and moves their comments
// above the mapping.
func removePair(mapping *yaml.Node, i int) {
	keepComments := func(node *yaml.Node) {
		mapping.HeadComment = joinComments(mapping.HeadComment, comments(node))
	}
	walk(mapping.Content[i], keepComments)
	walk(mapping.Content[i+1], keepComments)
	mapping.Content = slices.Delete(mapping.Content, i, i+2)
}

// comments returns the comments above, beside and below a node.
func comments(node *yaml.Node) string {
	aboveAndBeside := joinComments(node.HeadComment, node.LineComment)
	return joinComments(aboveAndBeside, node.FootComment)
}

var (
	// plainText matches text that needs no quotes, unless it is reserved.
	plainText = text.Regexp(`^[\pL/][\pL\pN _./@*+-]*$`)
	// reserved matches the words that older YAML parsers read as booleans or null.
	reserved = text.Regexp(`^(?i:y|n|yes|no|on|off|true|false|null)$`)
)

// textNode returns the node for a text, or nil for "".
func textNode(s string) *yaml.Node {
	if s == "" {
		return nil
	}
	node := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: strings.ToValidUTF8(s, "\ufffd")}
	if !plainText().MatchString(s) || reserved().MatchString(s) {
		node.Style = yaml.DoubleQuotedStyle
	}
	return node
}

// listNode returns the node for a list on one line, or nil for an empty one.
func listNode(items []string) *yaml.Node {
	if len(items) == 0 {
		return nil
	}
	list := &yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle}
	for _, item := range items {
		list.Content = append(list.Content, textNode(item))
	}
	return list
}

// numberNode returns the node for a number, or nil for 0.
func numberNode(n int) *yaml.Node {
	if n == 0 {
		return nil
	}
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!int", Value: strconv.Itoa(n)}
}

// timeNode returns the node for a time, or nil for the zero time.
func timeNode(t time.Time) *yaml.Node {
	if t.IsZero() {
		return nil
	}
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Style: yaml.SingleQuotedStyle, Value: t.UTC().Format(time.RFC3339)}
}
