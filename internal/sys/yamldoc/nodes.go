package yamldoc

import (
	"iter"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// Resolve returns the node that an alias stands for, and any other node as it is.
func Resolve(node *yaml.Node) *yaml.Node {
	if node != nil && node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

// Null reports whether a node is absent or holds no value.
func Null(node *yaml.Node) bool { return node == nil || Resolve(node).Tag == "!!null" }

// Text returns a scalar as it was written, or "" for anything else.
func Text(node *yaml.Node) string {
	if Null(node) {
		return ""
	}
	return strings.TrimSpace(Resolve(node).Value)
}

// Key returns a mapping key in lower case with underscores, so that
// "Depends-On" and "depends on" both read as "depends_on".
func Key(node *yaml.Node) string {
	key := strings.ToLower(Text(node))
	key = strings.ReplaceAll(key, "-", "_")
	return strings.ReplaceAll(key, " ", "_")
}

// Pairs yields a mapping's keys and values. Pairs that are merged in with "<<" come
// first, so the mapping's own pairs override them in a caller that keeps the last value.
func Pairs(mapping *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		yieldPairs(Resolve(mapping), yield)
	}
}

// yieldPairs yields the pairs of a mapping, or of a list of mappings to merge.
// It returns false once yield has asked to stop.
func yieldPairs(node *yaml.Node, yield func(key, value *yaml.Node) bool) bool {
	if node.Kind == yaml.SequenceNode {
		// In "<<: [*a, *b]" the first mapping wins, so it is yielded last.
		for _, mapping := range slices.Backward(node.Content) {
			if !yieldPairs(Resolve(mapping), yield) {
				return false
			}
		}
		return true
	}
	for i := 0; i+1 < len(node.Content); i += 2 {
		key, value := node.Content[i], node.Content[i+1]
		if key.Tag == "!!merge" && !yieldPairs(Resolve(value), yield) {
			return false
		}
	}
	for i := 0; i+1 < len(node.Content); i += 2 {
		key, value := node.Content[i], node.Content[i+1]
		if key.Tag != "!!merge" && !yield(key, Resolve(value)) {
			return false
		}
	}
	return true
}

// Strings reads a list of scalars, and leaves out the empty ones. It also
// accepts one scalar, which split divides into items.
func Strings(node *yaml.Node, split func(string) []string) ([]string, error) {
	node = Resolve(node)
	switch {
	case Null(node):
		return nil, nil
	case node.Kind == yaml.ScalarNode:
		return split(Text(node)), nil
	case node.Kind != yaml.SequenceNode:
		return nil, At(node, "expected a list")
	}
	var items []string
	for _, item := range node.Content {
		if Resolve(item).Kind != yaml.ScalarNode {
			return nil, At(item, "expected plain text in this list; put the item in quotes")
		}
		if value := Text(item); value != "" {
			items = append(items, value)
		}
	}
	return items, nil
}
