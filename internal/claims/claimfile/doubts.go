package claimfile

import (
	"slices"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"
	"gopkg.in/yaml.v3"

	"github.com/activework/activework/internal/sys/yamldoc"
)

// A claim that was typed by hand may have a small mistake, such as a misspelled key. Ignoring the
// claim would leave someone's work unprotected, so we read what it probably means, and tell the user.

// scopeKeys say what a claim protects, each with the other words that people use for it.
var scopeKeys = []struct {
	key      string
	synonyms []string
}{
	{"cc_id", []string{"id", "name", "claim", "claimid"}},
	{"worktree_path", []string{"worktree", "path", "dir", "directory", "folder", "cwd"}},
	{"branch", []string{"branchname"}},
	{"plan", []string{"plannumber", "planid"}},
	{"feature", nil},
	{"files", []string{"paths", "globs"}},
}

// resembledKey returns the key that an unknown key was probably meant to be, or "".
func resembledKey(unknown string) string {
	bare := strings.ReplaceAll(unknown, "_", "")
	for _, scope := range scopeKeys {
		proper := strings.ReplaceAll(scope.key, "_", "")
		similarLength := len(bare) >= len(proper)-1 && len(bare) <= len(proper)+1
		if slices.Contains(scope.synonyms, bare) || similarLength && levenshtein.ComputeDistance(bare, proper) <= 1 {
			return scope.key
		}
	}
	return ""
}

// readNearMisses reads each misspelled key as the key that it resembles, unless the entry has that key
// too. It reports whether it has read a plan.
func (c *Claim) readNearMisses(entry *yaml.Node) (hasPlan bool) {
	for nameNode, value := range yamldoc.Pairs(entry) {
		name := yamldoc.Key(nameNode)
		if isFieldName(name) || slices.Contains(otherKeys, name) {
			continue
		}
		meant := resembledKey(name)
		if meant == "" || hasKey(entry, meant) || meant == "cc_id" && c.ID != "" {
			continue
		}
		c.doubt(nameNode, "%q is taken for %q", nameNode.Value, meant)
		if meant == "worktree_path" || meant == "branch" {
			c.Mentions = append(c.Mentions, words(value)...)
		} else if err := c.readField(meant, value); err == nil && meant == "plan" {
			hasPlan = true
		}
	}
	return hasPlan
}

// otherKeys are the keys that we write, apart from those that isFieldName knows.
var otherKeys = []string{"files", "pid", "claimed_at", "completed_at", "commit", "unlocked"}

func hasKey(mapping *yaml.Node, wanted string) bool {
	for key := range yamldoc.Pairs(mapping) {
		if yamldoc.Key(key) == wanted {
			return true
		}
	}
	return false
}

// doubtID sets Doubt if the entry has no id, or if its id looks like "key:value" with the space missing.
func (c *Claim) doubtID(entry *yaml.Node) {
	key, _, hasColon := strings.Cut(c.ID, ":")
	switch {
	case c.ID == "":
		c.doubt(entry, `it has no "cc_id"`)
	case hasColon && entry.Kind == yaml.ScalarNode && (isFieldName(key) || resembledKey(key) != ""):
		c.doubt(entry, "a space must follow the colon after %q", key)
	default:
		return
	}
	c.Mentions = append(c.Mentions, words(entry)...)
}

func (c *Claim) doubt(at *yaml.Node, format string, args ...any) {
	if c.Doubt == "" {
		c.Doubt = yamldoc.At(at, format, args...).Error()
	}
}

// words lists the words of every key and value in a node.
func words(node *yaml.Node) []string {
	var found []string
	walk(copyNode(node), func(each *yaml.Node) {
		found = append(found, strings.FieldsFunc(each.Value, func(r rune) bool { return unicode.IsSpace(r) || r == ':' || r == ',' })...)
	})
	return found
}
