package claims

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"strconv"
	"strings"
	"time"

	"gopkg.in/yaml.v3"

	"github.com/activework/activework/internal/glob"
	"github.com/activework/activework/internal/text"
	"github.com/activework/activework/internal/yamldoc"
)

// File is the claims file in memory. It keeps the parsed document, so that
// comments and unknown keys survive a rewrite.
type File struct {
	doc    *yaml.Node
	crlf   bool
	claims []Claim
	// released holds the entries that Save adds to the history.
	released []*yaml.Node
	changed  bool
}

// Claims returns the active claims.
func (f *File) Claims() []Claim { return f.claims }

// Changed reports whether there is anything to save.
func (f *File) Changed() bool { return f.changed }

func parse(data []byte) (*File, error) {
	doc, err := yamldoc.Parse(data)
	if doc == nil && err == nil {
		doc, err = yamldoc.Parse(append(commentLines(data), "claims: []\n"...))
	}
	if err != nil {
		return nil, err
	}
	f := &File{doc: doc, crlf: strings.Contains(string(data[:min(len(data), 4096)]), "\r\n")}
	_, list := f.section("claims")
	switch list = yamldoc.Resolve(list); {
	case yamldoc.Null(list):
	case list.Kind == yaml.ScalarNode:
		return nil, yamldoc.At(list, `"claims" must be a list of claims, not %q`, list.Value)
	default:
		for key, entry := range entries(list) {
			if key == "" && yamldoc.Null(entry) {
				continue
			}
			claim, err := readClaim(key, entry)
			if err != nil {
				return nil, err
			}
			claim.ID = cmp.Or(claim.ID, fmt.Sprintf("unnamed-%d", len(f.claims)+1))
			f.claims = append(f.claims, claim)
		}
	}
	return f, nil
}

// commentLines keeps the comments of a file that has nothing else, which the
// parser would drop.
func commentLines(data []byte) []byte {
	data, _ = text.Decode(data)
	var comments []byte
	for line := range strings.Lines(string(data)) {
		if line = strings.TrimSpace(line); strings.HasPrefix(line, "#") {
			comments = append(comments, line+"\n"...)
		}
	}
	return comments
}

// section returns a top-level key and its value, or nils.
func (f *File) section(name string) (key, value *yaml.Node) {
	for key, value := range yamldoc.Pairs(f.doc.Content[0]) {
		if yamldoc.Key(key) == name {
			return key, value
		}
	}
	return nil, nil
}

// entries yields the items of a list, or the values of a map with their keys.
func entries(list *yaml.Node) func(yield func(key string, entry *yaml.Node) bool) {
	return func(yield func(string, *yaml.Node) bool) {
		for i := 0; i < len(list.Content); i++ {
			key := ""
			if list.Kind == yaml.MappingNode {
				key = yamldoc.Text(list.Content[i])
				i++
			}
			if !yield(key, list.Content[i]) {
				return
			}
		}
	}
}

func readClaim(key string, entry *yaml.Node) (Claim, error) {
	claim := Claim{ID: key, entry: entry}
	fields := yamldoc.Resolve(entry)
	switch {
	case fields.Kind == yaml.SequenceNode:
		return claim, yamldoc.At(entry, `a claim must be "key: value" lines, not a list`)
	case fields.Kind == yaml.ScalarNode && key == "":
		claim.ID = yamldoc.Text(fields)
	case fields.Kind == yaml.ScalarNode && isField(key):
		return claim, yamldoc.At(entry, `a claim starts with a dash, as in "- %s: %s"`, key, fields.Value)
	case fields.Kind == yaml.ScalarNode:
		claim.Task = yamldoc.Text(fields)
	}
	hasPlan := false
	for name, value := range yamldoc.Pairs(fields) {
		hasPlan = hasPlan || yamldoc.Key(name) == "plan"
		if err := claim.read(yamldoc.Key(name), value); err != nil {
			return claim, err
		}
	}
	claim.ID = cmp.Or(claim.ID, claim.Branch)
	if claim.ID == "" && claim.Path != "" {
		claim.ID = path.Base(claim.Path)
	}
	if !hasPlan {
		claim.Plan = ImpliedPlan(claim.ID)
	}
	return claim, nil
}

func isField(key string) bool { return new(Claim).textField(key) != nil || key == "plan" }

// textField returns where the claim keeps a key that holds plain text.
func (c *Claim) textField(key string) *string {
	switch key {
	case "cc_id":
		return &c.ID
	case "task":
		return &c.Task
	case "feature":
		return &c.Feature
	case "branch":
		return &c.Branch
	case "worktree_path":
		return &c.Path
	case "session_cwd":
		return &c.SessionCwd
	case "owner":
		return &c.Owner
	case "taken_from":
		return &c.TakenFrom
	case "host":
		return &c.Host
	case "pid_started":
		return &c.Started
	case "run":
		return &c.Run
	}
	return nil
}

var planNumber = regexp.MustCompile(`^(?i:plan)?[\s#_-]*(\d{1,9})(?:\.0+)?$`)

func (c *Claim) read(key string, value *yaml.Node) (err error) {
	content := yamldoc.Text(value)
	switch key {
	case "plan":
		c.Plan = 0
		if match := planNumber.FindStringSubmatch(content); match != nil {
			c.Plan, _ = strconv.Atoi(match[1])
		}
	case "pid":
		c.PID, _ = strconv.Atoi(content)
	case "claimed_at":
		c.ClaimedAt = parseTime(content)
	case "files":
		c.Files, err = yamldoc.Strings(value, glob.Split)
	case "cc_id", "branch", "worktree_path", "session_cwd":
		// These decide what is protected, so a value that we cannot read must not pass as none.
		if value.Kind != yaml.ScalarNode {
			return yamldoc.At(value, "%q must be plain text", key)
		}
		fallthrough
	default:
		if field := c.textField(key); field != nil && content != "" {
			*field = content
		}
	}
	return err
}

// parseTime reads the ISO-like dates that people type, as UTC unless they
// name a zone. Anything else is the zero time.
func parseTime(s string) time.Time {
	if t, err := time.Parse(time.RFC3339, s); err == nil {
		return t.UTC()
	}
	s = strings.NewReplacer(" UTC", "Z", " +", "+", " -", "-", " Z", "Z", " ", "T", "/", "-").Replace(strings.ToUpper(s))
	for _, clock := range []string{"T15:04:05", "T15:04", ""} {
		for _, zone := range []string{"", "Z07:00", "Z0700", "Z07"} {
			if t, err := time.Parse("2006-1-2"+clock+zone, s); err == nil {
				return t.UTC()
			}
		}
	}
	return time.Time{}
}

// Completion is an entry of the release history.
type Completion struct {
	ID string
	At time.Time
	// Unlocked is set when the release lifted the git lock too, as ours do.
	Unlocked bool
}

// Completed returns the release history, oldest first.
func (f *File) Completed() []Completion {
	_, list := f.section("completed")
	if yamldoc.Null(list) {
		return nil
	}
	var history []Completion
	for key, entry := range entries(list) {
		claim, _ := readClaim(key, entry)
		done := Completion{ID: claim.ID}
		for name, value := range yamldoc.Pairs(entry) {
			switch yamldoc.Key(name) {
			case "completed_at":
				done.At = parseTime(yamldoc.Text(value))
			case "unlocked":
				done.Unlocked = yamldoc.Text(value) == "true"
			}
		}
		history = append(history, done)
	}
	return history
}
