package config

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/bmatcuk/doublestar/v4"
	"github.com/dustin/go-humanize"
	"gopkg.in/yaml.v3"

	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/glob"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/text"
	"github.com/activework/activework/internal/sys/yamldoc"
)

// Load reads the file at path. Without one, it returns the defaults.
func Load(path string) (Config, error) {
	data, err := yamldoc.ReadFile(path)
	if disk.Absent(err) {
		return Default(), nil
	}
	if err != nil {
		return Config{}, invalid(path, err)
	}
	return Parse(path, data)
}

// Parse reads a configuration. Errors cite it as source.
func Parse(source string, data []byte) (Config, error) {
	doc, err := yamldoc.Parse(data)
	if err != nil {
		return Config{}, invalid(source, err)
	}
	c := Default()
	if doc == nil {
		return c, nil
	}
	err = readKeys(doc.Content[0], readers{
		"worktree_path":      pathTemplate(&c.WorktreePath),
		"branch_prefix":      scalar(&c.BranchPrefix),
		"trunk":              scalar(&c.Trunk),
		"fetch":              boolean(&c.Fetch),
		"protected_branches": patterns(&c.ProtectedBranches),
		"disposable":         patterns(&c.Disposable),
		"rescue_days":        days(&c.RescueDays),
		"keep_size":          size(&c.KeepSize),
		"claims_remote":      matching(&c.ClaimsRemote, remoteName, "the name of a remote, such as origin"),
		"claims_ref":         matching(&c.ClaimsRef, claimsRef, "a ref below refs/activework/ or a branch, such as refs/heads/activework-claims"),
		"protect_main":       boolean(&c.ProtectMain),
		"spares":             spares(&c.Spares),
		"prepare_inputs":     patterns(&c.PrepareInputs),
		"agent":              scalar(&c.Commands.Agent),
		"agent_args":         arguments(&c.AgentArgs),
		"rounds":             rounds(&c.Rounds),
		"commit_message":     commitMessage(&c.CommitMessage),
		"verify":             scalar(&c.Commands.Verify),
		"hooks": section(readers{
			"prepare":      scalar(&c.Commands.Prepare),
			"post_create":  scalar(&c.Commands.PostCreate),
			"pre_remove":   scalar(&c.Commands.PreRemove),
			"on_attention": scalar(&c.Commands.OnAttention),
		}),
	})
	if err != nil {
		return Config{}, invalid(source, err)
	}
	return c, nil
}

func invalid(source string, err error) error {
	return problem.New(problem.Failed, problem.BadConfig, "cannot use %s: %v", source, err)
}

// reader checks the value of one key, and stores it in a Config.
type reader func(value *yaml.Node) error

// readers holds the reader for each key of a mapping.
type readers map[string]reader

// readKeys passes each value of a mapping to the reader for its key. A key
// with no value keeps its default.
// An unknown key is an error, so every clone needs a build that knows a new key before that key is committed.
func readKeys(mapping *yaml.Node, known readers) error {
	names := slices.Sorted(maps.Keys(known))
	if mapping.Kind != yaml.MappingNode {
		return fmt.Errorf("expected the keys %s", strings.Join(names, ", "))
	}
	for key, value := range yamldoc.Pairs(mapping) {
		read, ok := known[key.Value]
		if !ok {
			return yamldoc.At(key, "unknown key %q; the nearest is %q", key.Value, nearest(names, yamldoc.Key(key)))
		}
		if yamldoc.Null(value) {
			continue
		}
		err := read(value)
		if _, hasLine := errors.AsType[*yamldoc.LineError](err); hasLine {
			return err
		}
		if err != nil {
			return yamldoc.At(value, "%s: %v", key.Value, err)
		}
	}
	return nil
}

// nearest returns the name that contains what was typed, or else the one that
// is the fewest edits away from it.
func nearest(names []string, typed string) string {
	distance := func(name string) int {
		if strings.Contains(name, typed) {
			return 0
		}
		return levenshtein.ComputeDistance(name, typed)
	}
	return slices.MinFunc(names, func(a, b string) int { return distance(a) - distance(b) })
}

// section reads a nested mapping.
func section(known readers) reader {
	return func(node *yaml.Node) error { return readKeys(node, known) }
}

// scalar reads plain text.
func scalar(field *string) reader {
	return func(node *yaml.Node) error {
		if node.Kind != yaml.ScalarNode {
			return errors.New("expected text; put the value in quotes")
		}
		*field = yamldoc.Text(node)
		return nil
	}
}

var (
	placeholder = text.Regexp(`\{[^}]*\}`)
	home        = text.Regexp(`^(~|\$HOME|\$\{HOME\})/`)
	// expansion matches what a shell would replace.
	expansion = text.Regexp(`^~[^/]*|\$[{(]?\w+[})]?|%\w+%`)
)

// pathTemplate reads a path that has {name} in it, and may have {repo}.
func pathTemplate(field *string) reader {
	readText := scalar(field)
	return func(node *yaml.Node) error {
		if err := readText(node); err != nil {
			return err
		}
		belowHome := home().ReplaceAllString(*field, "")
		if found := expansion().FindString(belowHome); found != "" {
			return fmt.Errorf("%s is not expanded; only a leading ~/ or $HOME/ is", found)
		}
		for _, found := range placeholder().FindAllString(belowHome, -1) {
			if found != "{name}" && found != "{repo}" {
				return fmt.Errorf("unknown placeholder %s; use {name} and {repo}", found)
			}
		}
		if !strings.Contains(*field, "{name}") {
			return errors.New("the path must contain {name}, as in worktrees/{name}")
		}
		return nil
	}
}

var (
	remoteName = text.Regexp(`^(\w[\w.-]*)?$`)
	claimsRef  = text.Regexp(`^refs(/\w[\w-]*(\.\w+)*){2,}$`)
	// reservedRefs mean something to git or to a forge.
	reservedRefs = text.Regexp(`^refs/(tags|remotes|replace|notes|pull|merge-requests)/`)
)

// matching reads text that must have a form, which expected describes.
func matching(field *string, form func() *regexp.Regexp, expected string) reader {
	readText := scalar(field)
	return func(node *yaml.Node) error {
		if err := readText(node); err != nil {
			return err
		}
		if !form().MatchString(*field) || reservedRefs().MatchString(*field) {
			return fmt.Errorf("expected %s, not %q", expected, *field)
		}
		return nil
	}
}

// boolean reads true, yes or on, or false, no or off, in any case and with or
// without quotes.
func boolean(field *bool) reader {
	return func(node *yaml.Node) error {
		word := strings.ToLower(yamldoc.Text(node))
		unquoted := yaml.Node{Kind: yaml.ScalarNode, Value: word}
		var value *bool // It stays nil for a word that means null.
		err := unquoted.Decode(&value)
		abbreviated := word == "y" || word == "n"
		if err != nil || value == nil || abbreviated {
			return fmt.Errorf("expected true or false, not %q", word)
		}
		*field = *value
		return nil
	}
}

// maxDays keeps a number of days within what a time.Duration can hold.
const maxDays = 100_000

// days reads a whole number of days.
func days(field *int) reader {
	return func(node *yaml.Node) error {
		count, err := strconv.Atoi(yamldoc.Text(node))
		if err != nil || count < 0 || count > maxDays {
			return fmt.Errorf("expected a whole number of days, not %q", node.Value)
		}
		*field = count
		return nil
	}
}

// sizeWithUnit requires a unit, because a bare 2 is more likely meant as gigabytes than as bytes.
var sizeWithUnit = text.Regexp(`(?i)^(0|\d+(\.\d+)? ?([kmgt]i?b?|b))$`)

// size reads a number of bytes, such as 2GB.
func size(field *int64) reader {
	return func(node *yaml.Node) error {
		written := yamldoc.Text(node)
		count, err := humanize.ParseBytes(written)
		if err != nil || count > math.MaxInt64 || !sizeWithUnit().MatchString(written) {
			return fmt.Errorf("expected a size such as 500MB or 2GB, not %q", node.Value)
		}
		*field = int64(count)
		return nil
	}
}

// patterns reads a list of globs.
func patterns(field *[]string) reader {
	return func(node *yaml.Node) error {
		items, err := yamldoc.Strings(node, glob.Split)
		if err != nil {
			return err
		}
		for _, item := range items {
			if !doublestar.ValidatePattern(item) {
				return fmt.Errorf("%q is not a valid pattern", item)
			}
		}
		*field = items
		return nil
	}
}

// maxSpares keeps a slip of the finger from filling the disk in the background.
const maxSpares = 64

// spares reads a number of checkouts.
func spares(field *int) reader {
	return func(node *yaml.Node) error {
		count, err := strconv.Atoi(yamldoc.Text(node))
		if err != nil || count < 0 || count > maxSpares {
			return fmt.Errorf("expected a whole number from 0 to %d, not %q", maxSpares, node.Value)
		}
		*field = count
		return nil
	}
}
