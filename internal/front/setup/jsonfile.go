package setup

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tailscale/hujson"

	"github.com/activework/activework/internal/sys/jsondoc"
	"github.com/activework/activework/internal/sys/yamldoc"
)

// jsonFile is a user's JSON file, to which values can be added. What was in
// it stays byte for byte, and additions are laid out like their neighbours.
type jsonFile struct {
	// bom is the UTF-8 byte order mark, if the file has one.
	bom  []byte
	tree hujson.Value
	// newline is "\n" or "\r\n".
	newline string
	// indent is one level of indentation.
	indent string
}

type jsonOptions struct{ allowComments bool }

// parseJSONFile reads JSON. An empty file counts as an empty object.
func parseJSONFile(data []byte, opts jsonOptions) (*jsonFile, error) {
	decoded, err := yamldoc.Decode(data)
	if err != nil {
		return nil, err
	}
	if len(bytes.TrimSpace(decoded)) == 0 {
		decoded = []byte("{}\n")
	}
	// Hujson would accept comments and trailing commas.
	if err := jsondoc.Unmarshal(decoded, new(json.RawMessage)); err != nil && !opts.allowComments {
		return nil, err
	}

	file := &jsonFile{newline: "\n", indent: "  "}
	source, hasBOM := bytes.CutPrefix(data, []byte("\ufeff"))
	if len(bytes.TrimSpace(source)) == 0 || !utf8.Valid(source) {
		source = decoded // The file is empty or in UTF-16, and is written anew as UTF-8.
	} else if hasBOM {
		file.bom = []byte("\ufeff")
	}
	if bytes.Contains(source, []byte("\r\n")) {
		file.newline = "\r\n"
	}
	file.tree, err = hujson.Parse(source)
	if err != nil {
		return nil, err
	}
	if object, ok := file.tree.Value.(*hujson.Object); ok && len(object.Members) > 0 {
		last := object.Members[len(object.Members)-1]
		file.indent, _ = indentationAfter(last.Name.BeforeExtra)
	}
	return file, nil
}

// indentationAfter returns what follows the last line break in some white
// space. It reports false if there is no line break.
func indentationAfter(space hujson.Extra) (indentation string, startsLine bool) {
	lineBreak := bytes.LastIndexByte(space, '\n')
	if lineBreak < 0 {
		return "", false
	}
	line := string(space[lineBreak+1:])
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))], true
}

func (f *jsonFile) encode() []byte { return slices.Concat(f.bom, f.tree.Pack()) }

func (f *jsonFile) root() jsonNode {
	return jsonNode{file: f, value: &f.tree, startsLine: true}
}

// jsonNode is a value and its place in a jsonFile.
type jsonNode struct {
	file  *jsonFile
	value *hujson.Value
	// startsLine is set if the value, or its key, is the first thing on its line.
	startsLine bool
	// indentation is the indentation of that line.
	indentation string
}

// child returns the node for a value of n that comes after the given white space.
func (n jsonNode) child(value *hujson.Value, spaceBefore hujson.Extra) jsonNode {
	indentation, startsLine := indentationAfter(spaceBefore)
	return jsonNode{file: n.file, value: value, startsLine: startsLine, indentation: indentation}
}

func (n jsonNode) isNull() bool { return n.value.Value.Kind() == 'n' }

// member returns the value of a key, which it adds as null if it is missing.
// The node must be an object, or null, which becomes an object.
func (n jsonNode) member(key string) (jsonNode, error) {
	if n.isNull() {
		n.value.Value = new(hujson.Object)
	}
	object, ok := n.value.Value.(*hujson.Object)
	if !ok {
		return jsonNode{}, errors.New("expected a JSON object")
	}
	// Of a repeated key, the last one counts.
	for i, member := range slices.Backward(object.Members) {
		name, _ := member.Name.Value.(hujson.Literal) // A key is always a literal.
		if name.String() == key {
			return n.child(&object.Members[i].Value, member.Name.BeforeExtra), nil
		}
	}

	var space hujson.Extra
	if count := len(object.Members); count > 0 {
		space = n.spaceLike(object.Members[count-1].Name.BeforeExtra)
	} else {
		space, object.AfterExtra = n.spaceAroundOnlyItem()
	}
	object.Members = append(object.Members, hujson.ObjectMember{
		Name:  hujson.Value{BeforeExtra: space, Value: hujson.String(key)},
		Value: hujson.Value{BeforeExtra: hujson.Extra(" "), Value: hujson.Literal("null")},
	})
	added := &object.Members[len(object.Members)-1]
	return n.child(&added.Value, space), nil
}

// asList returns the node as a list. Null becomes an empty list.
func (n jsonNode) asList() (*hujson.Array, bool) {
	if n.isNull() {
		n.value.Value = new(hujson.Array)
	}
	list, ok := n.value.Value.(*hujson.Array)
	return list, ok
}

// appendTo adds an item, given as JSON on one line, to the list that n is.
func (n jsonNode) appendTo(list *hujson.Array, item string) error {
	var space hujson.Extra
	if count := len(list.Elements); count > 0 {
		space = n.spaceLike(list.Elements[count-1].BeforeExtra)
	} else {
		space, list.AfterExtra = n.spaceAroundOnlyItem()
	}
	element, err := n.child(nil, space).layOut(item)
	if err != nil {
		return err
	}
	element.BeforeExtra = space
	list.Elements = append(list.Elements, element)
	return nil
}

// spaceLike returns the white space to put before a new item, given the white
// space before the item that it follows.
func (n jsonNode) spaceLike(neighbour hujson.Extra) hujson.Extra {
	indentation, startsLine := indentationAfter(neighbour)
	if !startsLine {
		return hujson.Extra(" ")
	}
	return hujson.Extra(n.file.newline + indentation)
}

// spaceAroundOnlyItem returns the white space to put around the first item of
// an empty object or list. The item gets its own line if n starts a line.
func (n jsonNode) spaceAroundOnlyItem() (before, after hujson.Extra) {
	if !n.startsLine {
		return nil, nil
	}
	margin := n.file.newline + n.indentation
	return hujson.Extra(margin + n.file.indent), hujson.Extra(margin)
}

// set gives the node a value, which is JSON on one line.
func (n jsonNode) set(value string) error {
	parsed, err := n.layOut(value)
	n.value.Value = parsed.Value
	return err
}

// layOut parses JSON for the node's place. It is spread over lines if the node starts one.
func (n jsonNode) layOut(value string) (hujson.Value, error) {
	if n.startsLine {
		var indented bytes.Buffer
		if err := json.Indent(&indented, []byte(value), n.indentation, n.file.indent); err != nil {
			return hujson.Value{}, err
		}
		value = strings.ReplaceAll(indented.String(), "\n", n.file.newline)
	}
	return hujson.Parse([]byte(value))
}
