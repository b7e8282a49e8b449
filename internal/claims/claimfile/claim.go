// Package claimfile reads and writes active-work.yaml, and is the only package that knows where claims
// are stored. People edit that file by hand, so a rewrite keeps their comments and unknown keys.
//
// Start reading at Claim, and then at Store.Load, File.Put, File.Release and Store.Save. tracked.go is
// about a claims file that is committed, and doubts.go about claims with typing mistakes.
package claimfile

import (
	"fmt"
	"strings"
	"time"

	"gopkg.in/yaml.v3"

	"github.com/activework/activework/internal/sys/glob"
	"github.com/activework/activework/internal/sys/occupancy"
	"github.com/activework/activework/internal/sys/text"
)

// Claim says that someone is working on something. Its JSON form is the one
// kept in a worktree's git lock.
type Claim struct {
	// ID is the claim's name, which is usually its worktree's.
	ID string `json:"cc_id"`
	// Task describes the work.
	Task string `json:"task,omitempty"`
	// Plan is a number that only one claim may have, or 0.
	Plan int `json:"plan,omitempty"`
	// Feature is a name that only one claim may have, unless it is "shared".
	Feature string `json:"feature,omitempty"`
	// Files are patterns. No other claim may have a pattern that overlaps them.
	Files []string `json:"files,omitempty"`
	Owner string   `json:"owner,omitempty"`
	// TakenFrom is the owner who lost this claim to a forced takeover.
	TakenFrom string `json:"taken_from,omitempty"`
	// ClaimedAt is zero when the age is unknown.
	ClaimedAt time.Time `json:"claimed_at,omitzero"`
	// Run is the id of the task run that made the claim.
	Run string `json:"run,omitempty"`
	// Identity is the process that the claim is tied to, if any.
	occupancy.Identity

	Branch string `json:"-"`
	// Path and SessionCwd are exactly as the file has them, so they may be relative.
	Path       string `json:"-"`
	SessionCwd string `json:"-"`

	// Machine is where the claim was taken, if that was in another clone.
	Machine string `json:"-"`

	// Doubt says what could not be understood in the claim's entry, or is "". Mentions then lists the
	// words of the entry, and the claim protects every worktree that one of them names.
	Doubt    string   `json:"-"`
	Mentions []string `json:"-"`

	// entry is the claim's place in file.
	entry *yaml.Node
	file  *File
	// misplacedIn is the section that has the entry, if the entry is not under "claims".
	misplacedIn *yaml.Node
}

// InFile is false for a claim that survives only in its worktree's lock.
func (c Claim) InFile() bool { return c.entry != nil }

// InWorktreeFile reports whether the claim comes from an older toolkit's .claim.yaml. Such a claim
// gets no git lock, because that toolkit releases by deleting the file and would leave the lock
// behind.
func (c Claim) InWorktreeFile() bool { return c.file != nil && c.file.ofWorktree }

// Source is the file that holds the claim, or "".
func (c Claim) Source() string {
	if c.file == nil {
		return ""
	}
	return c.file.path
}

// InPlaceOf returns a copy of the claim that Put will write over the earlier claim's entry.
func (c Claim) InPlaceOf(earlier Claim) Claim {
	c.entry = earlier.entry
	c.file = earlier.file
	c.misplacedIn = earlier.misplacedIn
	return c
}

// Renamed returns the claim under another id. A plan that only the old id implied gives way to the new id's.
func (c Claim) Renamed(id string) Claim {
	if c.Plan == ImpliedPlan(c.ID) {
		c.Plan = ImpliedPlan(id)
	}
	c.ID = id
	return c
}

var planName = text.Regexp(`^(?i:plan)[-_](\d{1,9})(?:$|[-_/.])`)

// ImpliedPlan returns 29 for a name like plan-29 or plan-29-install, else 0.
func ImpliedPlan(name string) int { return matchedNumber(planName(), name) }

// Conflict names what two claims both want, as the subject of a sentence. It
// returns "" if they can coexist.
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

// InheritScope fills in the plan, the feature and the files that the claim lacks from an earlier claim.
// isFree is asked about each of the three, so that nothing is inherited that someone else has claimed since.
func (c *Claim) InheritScope(earlier Claim, isFree func(part Claim) bool) {
	if c.Plan == 0 && isFree(Claim{Plan: earlier.Plan}) {
		c.Plan = earlier.Plan
	}
	if c.Feature == "" && isFree(Claim{Feature: earlier.Feature}) {
		c.Feature = earlier.Feature
	}
	if len(c.Files) == 0 && isFree(Claim{Files: earlier.Files}) {
		c.Files = earlier.Files
	}
}
