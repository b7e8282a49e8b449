// Package yamldoc reads YAML that people have written, with limits on its
// size and errors that name the line.
package yamldoc

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"gopkg.in/yaml.v3"

	"github.com/activework/activework/internal/text"
)

const (
	maxBytes = 16 << 20
	// maxAliased bounds the nodes that aliases may add, against alias bombs.
	maxAliased = 1 << 20
)

// ReadFile returns a file's bytes, unless it is too large or no regular file.
func ReadFile(path string) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a regular file")
	case info.Size() > maxBytes:
		return nil, errors.New("it is too large: the limit is 16 MiB")
	}
	return os.ReadFile(path)
}

// Parse returns the document node, which holds one mapping. It returns nil
// for a document with no content.
func Parse(data []byte) (*yaml.Node, error) {
	data, err := text.Decode(data)
	if err != nil {
		return nil, err
	}
	if err := checkLines(data); err != nil {
		return nil, err
	}
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	var doc *yaml.Node
	for {
		next := new(yaml.Node)
		switch err := decoder.Decode(next); {
		case errors.Is(err, io.EOF):
			return doc, check(doc)
		case err != nil:
			return nil, withLine(err)
		case Null(next.Content[0]):
		case doc != nil:
			return nil, At(next, "a second YAML document starts here")
		default:
			doc = next
		}
	}
}

// At returns an error that names a node's line.
func At(node *yaml.Node, format string, args ...any) error {
	return fmt.Errorf("line %d: %s", node.Line, fmt.Sprintf(format, args...))
}

var (
	hasLine        = regexp.MustCompile(`line \d+`)
	keyThenNoBreak = regexp.MustCompile(`^[ -]*\w+:\x{a0}`)
)

func withLine(err error) error {
	message := strings.TrimPrefix(err.Error(), "yaml: ")
	if !hasLine.MatchString(message) && !strings.Contains(message, "anchor") {
		message = "line 1: " + message // The parser leaves out the first line's number.
	}
	if strings.HasSuffix(message, "cannot start any token") {
		message += " (such as a tab in the indentation, a backtick or an @)"
	}
	return errors.New(message)
}

func checkLines(data []byte) error {
	number := 0
	for line := range bytes.Lines(data) {
		number++
		switch {
		case bytes.HasPrefix(line, []byte("<<<<<<<")), bytes.HasPrefix(line, []byte(">>>>>>>")):
			return fmt.Errorf("line %d: unresolved merge conflict markers (%s)", number, line[:7])
		case bytes.Contains(line, []byte(":\u00a0")) && keyThenNoBreak.Match(line):
			return fmt.Errorf("line %d: a no-break space follows the colon; use an ordinary one", number)
		case !utf8.Valid(line):
			return fmt.Errorf("line %d: the text is not UTF-8; save the file as UTF-8", number)
		case bytes.ContainsFunc(line, func(r rune) bool { return unicode.IsControl(r) && !unicode.IsSpace(r) }):
			return fmt.Errorf("line %d: control characters are not allowed", number)
		}
	}
	return nil
}

func check(doc *yaml.Node) error {
	if doc == nil {
		return nil
	}
	if doc.Content[0].Kind != yaml.MappingNode {
		return At(doc.Content[0], `expected "key: value" lines at the top level`)
	}
	_, err := (&checker{sizes: map[*yaml.Node]int{}}).size(doc)
	return err
}

// checker measures a document as if its aliases were expanded.
type checker struct {
	sizes   map[*yaml.Node]int
	aliased int
}

func (c *checker) size(node *yaml.Node) (int, error) {
	if node.Kind == yaml.AliasNode {
		size, done := c.sizes[node.Alias]
		if c.aliased += size; !done || c.aliased > maxAliased {
			return 0, At(node, "the alias *%s expands without bound (an alias bomb)", node.Value)
		}
		return size, nil
	}
	if err := uniqueKeys(node); err != nil {
		return 0, err
	}
	total := 1
	for _, child := range node.Content {
		size, err := c.size(child)
		if err != nil {
			return 0, err
		}
		total += size
	}
	if node.Anchor != "" {
		c.sizes[node] = total
	}
	return total, nil
}

func uniqueKeys(node *yaml.Node) error {
	if node.Kind != yaml.MappingNode {
		return nil
	}
	seen := map[string]int{}
	for i := 0; i < len(node.Content); i += 2 {
		key := node.Content[i]
		if first, repeated := seen[key.Value]; repeated && key.Kind == yaml.ScalarNode {
			return At(key, "the key %q is already on line %d", key.Value, first)
		}
		seen[key.Value] = key.Line
	}
	return nil
}

// Resolve follows an alias.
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

// Key is a mapping key in its usual spelling, whatever its case and separators.
func Key(node *yaml.Node) string {
	return strings.ReplaceAll(strings.ReplaceAll(strings.ToLower(Text(node)), "-", "_"), " ", "_")
}

// Pairs yields a mapping's keys and values. Those merged in with "<<" come
// first, so that a later pair overrides an earlier one.
func Pairs(mapping *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) { pairs(Resolve(mapping), yield) }
}

func pairs(node *yaml.Node, yield func(key, value *yaml.Node) bool) bool {
	if node.Kind == yaml.SequenceNode {
		for i := len(node.Content) - 1; i >= 0; i-- {
			if !pairs(Resolve(node.Content[i]), yield) {
				return false
			}
		}
		return true
	}
	for i := 0; i+1 < len(node.Content); i += 2 {
		if node.Content[i].Tag == "!!merge" && !pairs(Resolve(node.Content[i+1]), yield) {
			return false
		}
	}
	for i := 0; i+1 < len(node.Content); i += 2 {
		if node.Content[i].Tag != "!!merge" && !yield(node.Content[i], Resolve(node.Content[i+1])) {
			return false
		}
	}
	return true
}

// Strings reads a list of scalars, or one scalar, which split divides.
func Strings(node *yaml.Node, split func(string) []string) ([]string, error) {
	switch node = Resolve(node); {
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
