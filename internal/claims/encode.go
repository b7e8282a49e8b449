package claims

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/activework/activework/internal/yamldoc"
)

func (f *File) encode() ([]byte, error) {
	for _, name := range []string{"claims", "completed"} {
		placeLineComment(f.section(name))
	}
	delicate := false
	walk(f.doc.Content[0], func(node *yaml.Node) {
		if node.Tag == "!!merge" {
			node.Tag = "" // The encoder would spell the tag out.
			delicate = true
		}
		delicate = delicate || node.LineComment != "" || node.FootComment != "" || node.Anchor != "" ||
			node.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0
	})
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	err := encoder.Encode(f.doc)
	if err == nil {
		err = encoder.Close()
	}
	if err == nil && delicate {
		err = f.readsBack(out.Bytes())
	}
	if err != nil {
		return nil, fmt.Errorf("the file's layout cannot be rewritten safely: %w", err)
	}
	if f.crlf {
		return bytes.ReplaceAll(out.Bytes(), []byte("\n"), []byte("\r\n")), nil
	}
	return out.Bytes(), nil
}

// readsBack guards against the encoder misplacing a comment so that the
// claims change.
func (f *File) readsBack(data []byte) error {
	again, err := parse(data)
	if err == nil && len(again.claims) != len(f.claims) {
		return fmt.Errorf("%d claims would read back as %d", len(f.claims), len(again.claims))
	}
	return err
}

// placeLineComment puts a section's trailing comment where the encoder handles
// it: on the value of "claims: []", and on the key of a block.
func placeLineComment(key, list *yaml.Node) {
	if key == nil || list.Kind == yaml.ScalarNode {
		return
	}
	comment := strings.TrimSpace(key.LineComment + " " + list.LineComment)
	if len(list.Content) == 0 {
		list.Style = yaml.FlowStyle
	}
	if list.Style == yaml.FlowStyle {
		key.LineComment, list.LineComment = "", comment
	} else {
		key.LineComment, list.LineComment = comment, ""
	}
}

// saysTheSame reports whether two files differ in nothing but layout.
func (f *File) saysTheSame(other *File) bool {
	return len(f.claims) == len(other.claims) && slices.Equal(f.substance(), other.substance())
}

// substance lists the file's values in order, and then its comments. An empty
// section counts the same as an absent one.
func (f *File) substance() []string {
	var values, notes []string
	for key, value := range yamldoc.Pairs(f.doc.Content[0]) {
		if len(value.Content) > 0 || yamldoc.Text(value) != "" {
			values = append(values, key.Value)
			walk(copyNode(value), func(node *yaml.Node) { values = append(values, node.Value) })
		}
	}
	walk(f.doc, func(node *yaml.Node) { notes = append(notes, strings.Fields(comments(node))...) })
	slices.Sort(notes)
	return append(values, notes...)
}
