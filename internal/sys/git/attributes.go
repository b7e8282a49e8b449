package git

import (
	"context"
	"slices"
	"strings"
)

// Conversion says how git changes a file between the disk and its blob.
type Conversion int

// The kinds of conversion.
const (
	// Verbatim means that no attribute changes the file. See also ConvertsLineEndings.
	Verbatim Conversion = iota
	// Converted means that the blob may not give the file's exact bytes back.
	Converted
	// StoredElsewhere means Git LFS or git-crypt. The blob is a pointer or ciphertext, and the filter gives the exact bytes back.
	StoredElsewhere
)

var convertingAttributes = []string{"text", "crlf", "eol", "filter", "ident", "working-tree-encoding"}

// Conversions returns what the attributes do to each path. A path that is not in the result is Verbatim.
func (g Git) Conversions(ctx context.Context, paths []string) (map[string]Conversion, error) {
	out, err := g.run(ctx, call{args: []string{"check-attr", "--all", "-z", "--stdin"}, stdin: terminated(paths, "\x00")})
	if err != nil {
		return nil, err
	}
	conversions := map[string]Conversion{}
	fields := strings.Split(out, "\x00")
	for ; len(fields) >= 3; fields = fields[3:] {
		switch path, attribute, value := fields[0], fields[1], fields[2]; {
		case attribute == "filter" && isLossless(value):
			conversions[path] = StoredElsewhere
		case value != "unset" && slices.Contains(convertingAttributes, attribute):
			conversions[path] = max(conversions[path], Converted)
		}
	}
	return conversions, nil
}

// ConvertsLineEndings reports whether core.autocrlf may change files that have no attributes.
func (g Git) ConvertsLineEndings(ctx context.Context) (bool, error) {
	settings, err := g.Config(ctx, `^core\.autocrlf$`)
	return !slices.Contains([]string{"", "false", "no", "off", "0"}, strings.ToLower(settings.Get("core.autocrlf"))), err
}
