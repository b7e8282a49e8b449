package claimfile

import (
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/activework/activework/internal/sys/yamldoc"
)

// The YAML encoder writes some values so that they read back differently. These functions give such a
// value a style that reads back the same.

// lineBreaks are the characters that YAML takes for the end of a line.
const lineBreaks = "\n\r\u0085\u2028\u2029"

// isLongText reports whether a node is a block of text, or text of several lines.
func isLongText(node *yaml.Node) bool {
	isBlock := node.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0
	return isBlock || strings.ContainsAny(node.Value, lineBreaks)
}

// restyleLongText gives long text the first style that keeps its value: its
// own, a literal block, or double quotes.
func restyleLongText(node *yaml.Node) {
	if !isLongText(node) || survivesEncoding(node) {
		return
	}
	tagged := node.Style & yaml.TaggedStyle
	node.Style = tagged | yaml.LiteralStyle
	if !survivesEncoding(node) {
		node.Style = tagged | yaml.DoubleQuotedStyle
	}
}

// quoteLongText puts long text in double quotes, which keep any value anywhere.
func quoteLongText(node *yaml.Node) {
	if isLongText(node) {
		node.Style = node.Style&yaml.TaggedStyle | yaml.DoubleQuotedStyle
	}
}

// survivesEncoding reports whether a scalar reads back the same from a list in a mapping.
func survivesEncoding(scalar *yaml.Node) bool {
	list := &yaml.Node{Kind: yaml.SequenceNode, Content: []*yaml.Node{copyNode(scalar)}}
	mapping := &yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{textNode("key"), list}}
	_, err := encodeVerified(&yaml.Node{Kind: yaml.DocumentNode, Content: []*yaml.Node{mapping}})
	return err == nil
}

// keepTypesOfChildren stops the encoder from turning nulls and times into strings. The encoder would
// quote an empty null in brackets or in a key, and would quote a time in brackets.
func keepTypesOfChildren(parent *yaml.Node) {
	inBrackets := parent.Style&yaml.FlowStyle != 0
	for i, child := range parent.Content {
		isKey := parent.Kind == yaml.MappingNode && i%2 == 0
		switch {
		case child.Kind != yaml.ScalarNode:
			if inBrackets && child.Kind != yaml.AliasNode {
				child.Style |= yaml.FlowStyle // It may have been made as a block.
			}
		case (inBrackets || isKey) && child.Value == "" && yamldoc.Null(child):
			child.Value = "null"
		case inBrackets && child.Tag == "!!timestamp" && strings.Contains(child.Value, ":"):
			child.Style |= yaml.TaggedStyle
		}
	}
}

// firstChange returns the first node that reads back with another value or type, or nil.
func firstChange(written, read *yaml.Node) *yaml.Node {
	isMergeKey := written.Tag == "" && read.Tag == "!!merge" // Its tag is cleared for encoding.
	same := written.Kind == read.Kind &&
		(isMergeKey || written.ShortTag() == read.ShortTag()) &&
		valueOf(written) == valueOf(read) &&
		len(written.Content) == len(read.Content)
	if !same {
		return written
	}
	for i, child := range written.Content {
		if changed := firstChange(child, read.Content[i]); changed != nil {
			return changed
		}
	}
	return nil
}

// valueOf returns a node's text, which is "" for every spelling of null.
func valueOf(node *yaml.Node) string {
	if node.Tag == "!!null" {
		return ""
	}
	return node.Value
}
