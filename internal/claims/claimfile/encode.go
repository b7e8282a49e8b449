package claimfile

import (
	"bytes"
	"fmt"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/activework/activework/internal/sys/yamldoc"
)

// encode returns the file's text, with the line ends that it was read with.
func (f *File) encode() ([]byte, error) {
	data, err := f.encodeChecked()
	if err != nil {
		return nil, fmt.Errorf("the file's layout cannot be rewritten safely: %w", err)
	}
	if f.crlf {
		data = bytes.ReplaceAll(data, []byte("\n"), []byte("\r\n"))
	}
	if err := yamldoc.CheckSize(data); err != nil {
		return nil, fmt.Errorf("the file could not be read again: %w", err)
	}
	return data, nil
}

// encodeChecked encodes the document. If it has a layout that the encoder may
// get wrong, the result is parsed again to see that no value has changed.
func (f *File) encodeChecked() ([]byte, error) {
	placeLineComment(f.section(claimsSection))
	placeLineComment(f.section(completedSection))
	needsCheck := false
	walk(f.top(), func(node *yaml.Node) {
		keepTypesOfChildren(node)
		if mayEncodeWrongly(node) {
			needsCheck = true
		}
		if node.Tag == "!!merge" {
			node.Tag = "" // The encoder would spell the tag out.
		}
	})
	if !needsCheck {
		return encodeNode(f.doc)
	}

	data, err := encodeVerified(f.doc)
	// Try the gentler remedy first, since the second changes more of the author's layout.
	for _, remedy := range []func(*yaml.Node){restyleLongText, quoteLongText} {
		if err == nil {
			break
		}
		walk(f.doc, remedy)
		data, err = encodeVerified(f.doc)
	}
	return data, err
}

// mayEncodeWrongly reports whether the encoder could write a node, or misplace
// its comment, in a way that changes a value.
func mayEncodeWrongly(node *yaml.Node) bool {
	hasComment := node.LineComment != "" || node.FootComment != ""
	isShared := node.Anchor != "" || node.Tag == "!!merge"
	isTagged := node.Style&yaml.TaggedStyle != 0
	return hasComment || isShared || isTagged || isLongText(node)
}

func encodeNode(doc *yaml.Node) ([]byte, error) {
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	if err := encoder.Encode(doc); err != nil {
		return nil, err
	}
	if err := encoder.Close(); err != nil {
		return nil, err
	}
	return out.Bytes(), nil
}

// encodeVerified is encodeNode, and fails unless the text reads back as doc.
func encodeVerified(doc *yaml.Node) ([]byte, error) {
	data, err := encodeNode(doc)
	if err != nil {
		return nil, err
	}
	again, err := parseDocument(data)
	if err != nil {
		return nil, err
	}
	if changed := firstChange(doc.Content[0], again.Content[0]); changed != nil {
		return nil, fmt.Errorf("the value on line %d would change", changed.Line)
	}
	return data, nil
}

// placeLineComment puts a section's trailing comment where the encoder handles
// it: on the value of "claims: []", and on the key of a block.
func placeLineComment(key, list *yaml.Node) {
	if key == nil || list.Kind == yaml.ScalarNode {
		return
	}
	comment := strings.TrimSpace(key.LineComment + " " + list.LineComment)
	key.LineComment = ""
	list.LineComment = ""
	if len(list.Content) == 0 {
		list.Style = yaml.FlowStyle
	}
	if list.Style == yaml.FlowStyle {
		list.LineComment = comment
	} else {
		key.LineComment = comment
	}
}
