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
