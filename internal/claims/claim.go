// Package claims reads and writes active-work.yaml, and is the only package
// that knows where claims are stored.
package claims

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"gopkg.in/yaml.v3"

	"github.com/activework/activework/internal/glob"
	"github.com/activework/activework/internal/occupancy"
)

// Claim says that someone is working on something. Its JSON form is the one
// kept in a worktree's git lock.
type Claim struct {
	ID      string   `json:"cc_id"`
	Task    string   `json:"task,omitempty"`
	Plan    int      `json:"plan,omitempty"`
	Feature string   `json:"feature,omitempty"`
	Files   []string `json:"files,omitempty"`
	Owner   string   `json:"owner,omitempty"`
	// TakenFrom is the owner who lost this claim to a forced takeover.
	TakenFrom string `json:"taken_from,omitempty"`
	// ClaimedAt is zero when the age is unknown.
	ClaimedAt time.Time `json:"claimed_at,omitzero"`
	// Run is the id of the task run that made the claim.
	Run string `json:"run,omitempty"`
	occupancy.Identity

	Branch string `json:"-"`
	// Path and SessionCwd are as written: they may be relative.
	Path       string `json:"-"`
	SessionCwd string `json:"-"`

	// entry is the claim's place in the file.
	entry *yaml.Node
}

// InFile is false for a claim that survives only in its worktree's lock.
func (c Claim) InFile() bool { return c.entry != nil }

var planName = regexp.MustCompile(`^(?i:plan)[-_](\d{1,9})(?:$|[-_/.])`)

// ImpliedPlan returns 29 for a name like plan-29 or plan-29-install, else 0.
func ImpliedPlan(name string) int {
	match := planName.FindStringSubmatch(name)
	if match == nil {
		return 0
	}
	plan, _ := strconv.Atoi(match[1])
	return plan
}

// Conflict says what two claims both want, or is "" if they can coexist.
func (c Claim) Conflict(other Claim) string {
	switch {
	case c.ID == other.ID:
		return "The name " + c.ID
	case c.Plan != 0 && c.Plan == other.Plan:
		return fmt.Sprintf("Plan %d", c.Plan)
	case c.Feature != "" && strings.EqualFold(c.Feature, other.Feature) && !strings.EqualFold(c.Feature, "shared"):
		return "Feature " + c.Feature
	}
	if ours, theirs, found := glob.Overlap(c.Files, other.Files); found {
		return fmt.Sprintf("%s overlaps %s, which", ours, theirs)
	}
	return ""
}

// lockPrefix marks a git worktree lock as ours.
const lockPrefix = "activework claim "

type lock struct {
	Claim
	LockedAt time.Time `json:"locked_at"`
}

// LockReason is the text of the git lock that mirrors the claim. It holds
// enough to rebuild the claim if the file is lost.
func (c Claim) LockReason(now time.Time) string {
	data, _ := json.Marshal(lock{c, now.UTC().Truncate(time.Second)})
	return lockPrefix + string(data)
}

// FromLock reads a lock's reason. It reports false for someone else's lock.
func FromLock(reason string) (claim Claim, lockedAt time.Time, ours bool) {
	data, ours := strings.CutPrefix(reason, lockPrefix)
	var l lock
	if !ours || json.Unmarshal([]byte(data), &l) != nil || l.ID == "" {
		return Claim{}, time.Time{}, false
	}
	return l.Claim, l.LockedAt, true
}
