package yamldoc

import "gopkg.in/yaml.v3"

// maxAliasedNodes bounds the nodes that aliases may add, against alias bombs.
const maxAliasedNodes = 1 << 20

// maxEntries bounds one list or mapping, since each entry may become a whole claim.
const maxEntries = 100_000

// checkStructure requires a mapping at the top, no repeated keys, and aliases
// that expand to a bounded size.
func checkStructure(doc *yaml.Node) error {
	top := doc.Content[0]
	if top.Kind != yaml.MappingNode {
		return At(top, `expected "key: value" lines at the top level`)
	}
	checker := treeChecker{anchorSizes: map[*yaml.Node]int{}}
	_, err := checker.check(doc)
	return err
}

// treeChecker walks a document and measures it as if its aliases were expanded.
type treeChecker struct {
	// anchorSizes holds the size of each anchored node that has been walked in full.
	anchorSizes map[*yaml.Node]int
	// aliasedNodes counts the nodes that the aliases so far would add.
	aliasedNodes int
}

// check checks node and all below it, and returns how many nodes they expand to.
func (c *treeChecker) check(node *yaml.Node) (size int, err error) {
	if node.Kind == yaml.AliasNode {
		return c.checkAlias(node)
	}
	entries := len(node.Content)
	if node.Kind == yaml.MappingNode {
		entries /= 2
		if err := checkUniqueKeys(node); err != nil {
			return 0, err
		}
	}
	if entries > maxEntries {
		return 0, At(node, "this list or mapping is too large: the limit is 100,000 entries")
	}
	size = 1
	for _, child := range node.Content {
		childSize, err := c.check(child)
		if err != nil {
			return 0, err
		}
		size += childSize
	}
	if node.Anchor != "" {
		c.anchorSizes[node] = size
	}
	return size, nil
}

func (c *treeChecker) checkAlias(alias *yaml.Node) (size int, err error) {
	// If the target has not been measured yet, the alias is inside its own target.
	size, measured := c.anchorSizes[alias.Alias]
	c.aliasedNodes += size
	if !measured || c.aliasedNodes > maxAliasedNodes {
		return 0, At(alias, "the alias *%s expands without bound (an alias bomb)", alias.Value)
	}
	return size, nil
}

func checkUniqueKeys(mapping *yaml.Node) error {
	lineOf := map[string]int{}
	for i := 0; i < len(mapping.Content); i += 2 {
		key := mapping.Content[i]
		earlierLine, repeated := lineOf[key.Value]
		if repeated && key.Kind == yaml.ScalarNode {
			return At(key, "the key %q is already on line %d", key.Value, earlierLine)
		}
		lineOf[key.Value] = key.Line
	}
	return nil
}
