package claimfile

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/activework/activework/internal/sys/text"
	"github.com/activework/activework/internal/sys/yamldoc"
)

func parse(data []byte) (*File, error) {
	doc, err := parseDocument(data)
	if err != nil {
		return nil, err
	}
	opening := data[:min(len(data), 4096)]
	f := &File{doc: doc, crlf: bytes.Contains(opening, []byte("\r\n"))}
	_, list := f.section(claimsSection)
	f.claims, err = readClaims(yamldoc.Resolve(list))
	if err != nil {
		return nil, err
	}
	f.claims = append(f.claims, f.readMisplaced()...)
	for i := range f.claims {
		f.claims[i].file = f
		f.claims[i].ID = cmp.Or(f.claims[i].ID, fmt.Sprintf("unnamed-%d", i+1))
	}
	return f, nil
}

// parseDocument parses the YAML. For a file with no content, it returns a
// document with no claims that keeps the file's comments.
func parseDocument(data []byte) (*yaml.Node, error) {
	doc, err := yamldoc.Parse(data)
	if err != nil {
		return nil, err
	}
	if doc != nil {
		return doc, nil
	}
	decoded, err := text.Decode(data)
	if err != nil {
		return nil, err
	}
	var kept strings.Builder
	for line := range strings.Lines(string(decoded)) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "#") {
			kept.WriteString(line + "\n")
		}
	}
	return yamldoc.Parse([]byte(kept.String() + "claims: []\n"))
}

// readClaims reads the section of active claims.
func readClaims(list *yaml.Node) ([]Claim, error) {
	if yamldoc.Null(list) {
		return nil, nil
	}
	if list.Kind == yaml.ScalarNode {
		return nil, yamldoc.At(list, `"claims" must be a list of claims, not %q`, list.Value)
	}
	var claims []Claim
	for key, entry := range entries(list) {
		if key == "" && yamldoc.Null(entry) {
			continue // A dash with nothing after it.
		}
		claim, err := readClaim(key, entry)
		if err != nil {
			return nil, err
		}
		claims = append(claims, claim)
	}
	return claims, nil
}

// readClaim reads one entry, whose key is "" in a list. With an error, it
// returns as much of the claim as it had read.
func readClaim(key string, entry *yaml.Node) (Claim, error) {
	claim := Claim{ID: key, entry: entry}
	content := yamldoc.Resolve(entry)
	switch {
	case content.Kind == yaml.SequenceNode:
		return claim, yamldoc.At(entry, `a claim must be "key: value" lines, not a list`)
	case content.Kind == yaml.ScalarNode && key == "": // "- login"
		claim.ID = yamldoc.Text(content)
	case content.Kind == yaml.ScalarNode && isFieldName(key): // "cc_id: login"
		return claim, yamldoc.At(entry, `a claim starts with a dash, as in "- %s: %s"`, key, content.Value)
	case content.Kind == yaml.ScalarNode: // "login: Fix the form"
		claim.Task = yamldoc.Text(content)
	}

	hasPlan := false
	for nameNode, value := range yamldoc.Pairs(content) {
		name := yamldoc.Key(nameNode)
		if name == "plan" {
			hasPlan = true
		}
		if err := claim.readField(name, value); err != nil {
			return claim, err
		}
	}

	hasPlan = claim.readNearMisses(content) || hasPlan
	if claim.ID == "" {
		claim.ID = claim.Branch
	}
	if claim.ID == "" && claim.Path != "" {
		claim.ID = path.Base(claim.Path)
	}
	claim.doubtID(content)
	if !hasPlan {
		claim.Plan = ImpliedPlan(claim.ID)
	}
	return claim, nil
}
