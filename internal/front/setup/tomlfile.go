package setup

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// tomlFile is a user's TOML file, to which values can be added. What was in it stays byte for byte.
type tomlFile struct {
	// bom is the UTF-8 byte order mark, if the file has one, and source is the rest.
	bom, source []byte
	values      map[string]any
	pairs       []tomlPair
}

// tomlPair is the position of one key and value in a file.
type tomlPair struct {
	// table is the path of the header or the inline table that contains the pair. path is the full path of the value.
	table, path []string
	inline      bool
	// valueStart and valueEnd are offsets in the source.
	valueStart, valueEnd int
}

func parseTOMLFile(data []byte) (*tomlFile, error) {
	if !utf8.Valid(data) {
		return nil, errors.New("it is not in UTF-8, as TOML must be")
	}
	source := bytes.TrimPrefix(data, []byte("\ufeff"))
	file := &tomlFile{bom: data[:len(data)-len(source)]}
	if err := file.load(source); err != nil {
		return nil, err
	}
	return file, nil
}

// load makes source the file's content, unless that is not valid TOML.
func (f *tomlFile) load(source []byte) error {
	var values map[string]any
	err := toml.Unmarshal(source, &values)
	if located, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := located.Position()
		return fmt.Errorf("line %d: %w", line, err)
	}
	if err != nil {
		return err
	}
	f.source, f.values, f.pairs = source, values, nil

	var parser unstable.Parser
	parser.Reset(source)
	var table []string
	for parser.NextExpression() {
		if node := parser.Expression(); node.Kind == unstable.KeyValue {
			f.notePair(node, tomlPair{table: table})
		} else {
			table, _ = keyOf(node)
		}
	}
	return parser.Error()
}

// notePair fills in and records a pair, and then the pairs inside its value, if the value is an inline table.
func (f *tomlFile) notePair(node *unstable.Node, pair tomlPair) {
	key, keyEnd := keyOf(node)
	pair.path = slices.Concat(pair.table, key)
	pair.valueStart = len(f.source) - len(bytes.TrimLeft(f.source[keyEnd:], " \t="))
	pair.valueEnd = int(node.Raw.Offset + node.Raw.Length)
	f.pairs = append(f.pairs, pair)
	if node.Value().Kind != unstable.InlineTable {
		return
	}
	for members := node.Value().Children(); members.Next(); {
		f.notePair(members.Node(), tomlPair{table: pair.path, inline: true})
	}
}

// keyOf returns the parts of the key of a header or a pair, and the offset of its end.
func keyOf(node *unstable.Node) (key []string, end int) {
	for parts := node.Key(); parts.Next(); {
		part := parts.Node()
		key = append(key, string(part.Data))
		end = int(part.Raw.Offset + part.Raw.Length)
	}
	return key, end
}

func (f *tomlFile) encode() []byte { return slices.Concat(f.bom, f.source) }

// get returns the value at a path, or nil.
func (f *tomlFile) get(path ...string) any {
	var value any = f.values
	for _, key := range path {
		table, _ := value.(map[string]any)
		value = table[key]
	}
	return value
}

// add gives a key a value, which is TOML on one line. The key must be new, and its path must need no quotes.
func (f *tomlFile) add(path []string, value string) error {
	parent := path[:len(path)-1]
	pairIn := func(table []string) string { return strings.Join(path[len(table):], ".") + " = " + value }

	// The new key goes after the last key of its table, in the same form: dotted, inline or under a header.
	for _, pair := range slices.Backward(f.pairs) {
		if !isBelow(pair.path, parent) || isBelow(pair.table, parent) {
			continue
		}
		if pair.inline {
			return f.insert(pair.valueEnd, ", "+pairIn(pair.table))
		}
		return f.insert(f.endOfLine(pair.valueEnd), f.withLineEndings("\n"+pairIn(pair.table)))
	}
	// No header can add to an inline table, so the key goes into the innermost inline table on its path.
	for _, pair := range slices.Backward(f.pairs) {
		if !isBelow(path, pair.path) {
			continue
		}
		table, isTable := f.get(pair.path...).(map[string]any)
		if !isTable {
			return fmt.Errorf("%s is not a table", strings.Join(pair.path, "."))
		}
		if len(table) == 0 {
			return f.insert(pair.valueStart+1, pairIn(pair.path))
		}
		return f.insert(pair.valueStart+1, pairIn(pair.path)+", ")
	}
	withTable := appendParagraph(f.source, "["+strings.Join(parent, ".")+"]\n"+pairIn(parent)+"\n")
	return f.insert(len(f.source), f.withLineEndings(string(withTable[len(f.source):])))
}

// prepend puts items, which are TOML on one line, at the start of the array at a path.
func (f *tomlFile) prepend(path []string, items string) error {
	array, isArray := f.get(path...).([]any)
	at := slices.IndexFunc(f.pairs, func(pair tomlPair) bool { return slices.Equal(pair.path, path) })
	if !isArray || at < 0 {
		return fmt.Errorf("%s is not a list", strings.Join(path, "."))
	}
	if len(array) > 0 {
		items += ", "
	}
	return f.insert(f.pairs[at].valueStart+1, items)
}

// isBelow reports whether a path leads to something inside a table.
func isBelow(path, table []string) bool {
	return len(path) > len(table) && slices.Equal(path[:len(table)], table)
}

func (f *tomlFile) insert(offset int, text string) error {
	return f.load(slices.Concat(f.source[:offset], []byte(text), f.source[offset:]))
}

func (f *tomlFile) endOfLine(offset int) int {
	if length := bytes.IndexAny(f.source[offset:], "\r\n"); length >= 0 {
		return offset + length
	}
	return len(f.source)
}

// withLineEndings gives new text the line endings of the file.
func (f *tomlFile) withLineEndings(text string) string {
	if bytes.Contains(f.source, []byte("\r\n")) {
		return strings.ReplaceAll(text, "\n", "\r\n")
	}
	return text
}
