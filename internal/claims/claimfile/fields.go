package claimfile

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"gopkg.in/yaml.v3"

	"github.com/activework/activework/internal/sys/glob"
	"github.com/activework/activework/internal/sys/text"
	"github.com/activework/activework/internal/sys/yamldoc"
)

// field is a key of a claim in the file. A nil value leaves the key out.
type field struct {
	key   string
	value *yaml.Node
}

// fields returns every key of the claim, in the order in which they are written.
func (c Claim) fields() []field {
	plan := numberNode(c.Plan)
	if plan == nil && ImpliedPlan(c.ID) != 0 {
		// Without the key, the plan would be read back from the id.
		plan = &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null", Value: "null"}
	}
	return []field{
		{"cc_id", textNode(c.ID)},
		{"task", textNode(c.Task)},
		{"plan", plan},
		{"feature", textNode(c.Feature)},
		{"files", listNode(c.Files)},
		{"branch", textNode(c.Branch)},
		{"worktree_path", textNode(c.Path)},
		{"session_cwd", textNode(c.SessionCwd)},
		{"owner", textNode(c.Owner)},
		{"taken_from", textNode(c.TakenFrom)},
		{"claimed_at", timeNode(c.ClaimedAt)},
		{"pid", numberNode(c.PID)},
		{"host", textNode(c.Host)},
		{"pid_started", textNode(c.Started)},
		{"run", textNode(c.Run)},
	}
}

// readField stores the value of one key. It ignores unknown keys.
func (c *Claim) readField(key string, value *yaml.Node) error {
	content := yamldoc.Text(value)
	switch key {
	case "plan":
		c.Plan = matchedNumber(planValue(), content)
	case "pid":
		c.PID, _ = strconv.Atoi(content) // If it is not a number, the claim has no process.
	case "claimed_at":
		c.ClaimedAt = parseTime(content)
	case "files":
		files, err := yamldoc.Strings(value, glob.Split)
		if err != nil {
			return err
		}
		c.Files = files
	default:
		if decidesProtection(key) && value.Kind != yaml.ScalarNode {
			return yamldoc.At(value, "%q must be plain text", key)
		}
		if field := c.textField(key); field != nil && content != "" {
			*field = content
		}
	}
	return nil
}

// decidesProtection reports whether a key says what the claim protects. An unreadable value of such a
// key is an error, because treating it as empty would leave work unprotected.
func decidesProtection(key string) bool {
	return key == "cc_id" || key == "branch" || key == "worktree_path" || key == "session_cwd"
}

// isFieldName reports whether a map's key is a field of a claim, and so is not
// meant as a claim's id.
func isFieldName(key string) bool {
	return key == "plan" || new(Claim).textField(key) != nil
}

// textField returns where the claim keeps a key that holds plain text, or nil.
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

// planValue matches the ways to write a plan: 29, 29.0, #29, plan-29 and the like.
var planValue = text.Regexp(`^(?i:plan)?[\s#_-]*(\d{1,9})(?:\.0+)?$`)

// matchedNumber returns the number in a pattern's first group, or 0 if s does not match.
func matchedNumber(pattern *regexp.Regexp, s string) int {
	match := pattern.FindStringSubmatch(s)
	if match == nil {
		return 0
	}
	number, _ := strconv.Atoi(match[1]) // The patterns admit at most nine digits.
	return number
}

// isoSpelling brings a date such as "2026/01/14 23:00 UTC" closer to ISO 8601.
var isoSpelling = strings.NewReplacer(" UTC", "Z", " +", "+", " -", "-", " Z", "Z", " ", "T", "/", "-")

// parseTime reads the ISO-like dates that people type, as UTC unless they
// name a zone. Anything else is the zero time.
func parseTime(s string) time.Time {
	if t, err := time.Parse(time.RFC3339, s); err == nil {
		return t.UTC()
	}
	s = isoSpelling.Replace(strings.ToUpper(s))
	for _, clock := range []string{"T15:04:05", "T15:04", ""} {
		for _, zone := range []string{"", "Z07:00", "Z0700", "Z07"} {
			if t, err := time.Parse("2006-1-2"+clock+zone, s); err == nil {
				return t.UTC()
			}
		}
	}
	return time.Time{}
}
