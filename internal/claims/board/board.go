// Package board defines the board: the list of claims and finished tasks that clones share through one
// ref of their remote. It also stores this clone's last copy of the board.
//
// Start reading at Board. The package share fetches and pushes it.
package board

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"gopkg.in/yaml.v3"

	"github.com/activework/activework/internal/claims/claimfile"
	"github.com/activework/activework/internal/sys/yamldoc"
)

// Version is the format that this build writes, and the highest that it reads.
const Version = 1

// FileName is the only file in each commit of the ref.
const FileName = "active-work.yaml"

// MaxSize bounds that file.
const MaxSize = 8 << 20

// Board is the content of the file.
type Board struct {
	Version int     `yaml:"version" json:"version"`
	Claims  []Entry `yaml:"claims" json:"claims"`
	// Released has the ended claims whose work is unfinished, so that the next claim of that name can
	// inherit their task and scope.
	Released []Entry `yaml:"released,omitempty" json:"released,omitempty"`
	// Taken has the claims that another clone ended by force. Each stays listed until its own clone has released it.
	Taken []Taken `yaml:"taken,omitempty" json:"taken,omitempty"`
	Tasks []Task  `yaml:"tasks,omitempty" json:"tasks,omitempty"`
}

// Holder identifies a clone by its id. The machine's name is only for messages.
type Holder struct {
	Clone   string `yaml:"clone" json:"clone"`
	Machine string `yaml:"machine,omitempty" json:"machine,omitempty"`
}

// Entry is one claim on the board. It has no path and no process, since those mean nothing on another machine.
type Entry struct {
	ID        string    `yaml:"cc_id" json:"cc_id"`
	Task      string    `yaml:"task,omitempty" json:"task,omitempty"`
	Plan      int       `yaml:"plan,omitempty" json:"plan,omitempty"`
	Feature   string    `yaml:"feature,omitempty" json:"feature,omitempty"`
	Files     []string  `yaml:"files,omitempty,flow" json:"files,omitempty"`
	Branch    string    `yaml:"branch,omitempty" json:"branch,omitempty"`
	Owner     string    `yaml:"owner,omitempty" json:"owner,omitempty"`
	ClaimedAt time.Time `yaml:"claimed_at,omitempty" json:"claimed_at,omitzero"`
	// Run is the task run that holds it, or "".
	Run    string `yaml:"run,omitempty" json:"run,omitempty"`
	Holder `yaml:",inline"`
}

// Taken says who has ended a clone's claim by force.
type Taken struct {
	ID        string    `yaml:"cc_id" json:"cc_id"`
	Clone     string    `yaml:"clone" json:"clone"`
	ClaimedAt time.Time `yaml:"claimed_at,omitempty" json:"claimed_at,omitzero"`
	By        string    `yaml:"by" json:"by"`
}

// These limit the lists, so that the file stays small. The oldest entries are dropped first.
const (
	maxReleased = 200
	maxTaken    = 200
	maxTasks    = 5000
)

// NewEntry returns a claim as it is published.
func NewEntry(claim claimfile.Claim, holder Holder) Entry {
	valid := func(text string) string { return strings.ToValidUTF8(text, "\ufffd") }
	entry := Entry{
		ID: valid(claim.ID), Task: valid(claim.Task), Plan: claim.Plan, Feature: valid(claim.Feature), Branch: valid(claim.Branch),
		Owner: valid(claim.Owner), ClaimedAt: claim.ClaimedAt.UTC(), Run: claim.Run, Holder: holder,
	}
	for _, pattern := range claim.Files {
		entry.Files = append(entry.Files, valid(pattern))
	}
	return entry
}

// Claim returns the entry as a claim that has no worktree here.
func (e Entry) Claim() claimfile.Claim {
	return claimfile.Claim{
		ID: e.ID, Task: e.Task, Plan: e.Plan, Feature: e.Feature, Files: e.Files, Branch: e.Branch,
		Owner: e.Owner, ClaimedAt: e.ClaimedAt, Run: e.Run, Machine: cmp.Or(e.Machine, "another machine"),
	}
}

// SameScope reports whether two entries claim the same things.
func (e Entry) SameScope(other Entry) bool {
	return e.ID == other.ID && e.Plan == other.Plan && e.Feature == other.Feature && slices.Equal(e.Files, other.Files)
}

// Same reports whether there is no difference that is worth a push.
func (e Entry) Same(other Entry) bool {
	return e.SameScope(other) && e.Task == other.Task && e.Owner == other.Owner && e.ClaimedAt.Equal(other.ClaimedAt)
}

// Duplicate returns a copy whose lists can be changed.
func (b Board) Duplicate() Board {
	return Board{Version: Version, Claims: slices.Clone(b.Claims), Released: slices.Clone(b.Released), Taken: slices.Clone(b.Taken), Tasks: slices.Clone(b.Tasks)}
}

// Same reports whether there is no difference that is worth a push.
func (b Board) Same(other Board) bool {
	sameTaken := func(x, y Taken) bool { return x.ID == y.ID && x.Clone == y.Clone && x.ClaimedAt.Equal(y.ClaimedAt) }
	return slices.EqualFunc(b.Claims, other.Claims, Entry.Same) && slices.EqualFunc(b.Taken, other.Taken, sameTaken) && slices.EqualFunc(b.Tasks, other.Tasks, Task.same)
}

// Find returns the index in Claims of a clone's claim, or -1.
func (b Board) Find(clone, id string) int {
	return slices.IndexFunc(b.Claims, func(entry Entry) bool { return entry.Clone == clone && entry.ID == id })
}

// Put adds a claim, or replaces the claim with the same clone and name.
func (b *Board) Put(entry Entry) {
	if i := b.Find(entry.Clone, entry.ID); i >= 0 {
		b.Claims[i] = entry
	} else {
		b.Claims = append(b.Claims, entry)
	}
}

// Rivals returns the claims of other clones that conflict with an entry.
func (b Board) Rivals(entry Entry) []Entry {
	var rivals []Entry
	for _, other := range b.Claims {
		if other.Clone != entry.Clone && entry.Claim().Conflict(other.Claim()) != "" {
			rivals = append(rivals, other)
		}
	}
	return rivals
}

// TakerOf returns who has ended a claim by force, or "".
func (b Board) TakerOf(entry Entry) string {
	for _, taken := range b.Taken {
		if taken.Is(entry) {
			return taken.By
		}
	}
	return ""
}

// Is reports whether the takeover ended exactly this claim, and not another claim of the same name.
func (t Taken) Is(entry Entry) bool {
	return t.Clone == entry.Clone && t.ID == entry.ID && t.ClaimedAt.Equal(entry.ClaimedAt)
}

// Encode returns the file.
func (b Board) Encode() ([]byte, error) {
	b.Released = b.Released[max(0, len(b.Released)-maxReleased):]
	b.Taken = b.Taken[max(0, len(b.Taken)-maxTaken):]
	b.Tasks = b.Tasks[max(0, len(b.Tasks)-maxTasks):]
	var document yaml.Node
	if err := document.Encode(b); err != nil {
		return nil, err
	}
	quoteLineBreaks(&document)
	data, err := yaml.Marshal(&document)
	if err != nil {
		return nil, err
	}
	if _, err := Parse(data); err != nil { // An unreadable board would stop every clone.
		return nil, fmt.Errorf("the shared claims could not be read back: %w", err)
	}
	return data, nil
}

// quoteLineBreaks keeps the encoder from writing text as a block, which does not always read back the same.
func quoteLineBreaks(node *yaml.Node) {
	if node.Style&yaml.LiteralStyle != 0 {
		node.Style = yaml.DoubleQuotedStyle
	}
	for _, child := range node.Content {
		quoteLineBreaks(child)
	}
}

// Parse reads the file. Keys that this build does not know, such as a path, have no effect.
func Parse(data []byte) (Board, error) {
	if len(data) > MaxSize {
		return Board{}, fmt.Errorf("it is over %d MiB", MaxSize>>20)
	}
	document, err := yamldoc.Parse(data)
	if err != nil {
		return Board{}, err
	}
	if document == nil {
		return Board{}, errors.New("it is empty")
	}
	var b Board
	err = document.Decode(&b)
	switch {
	case b.Version > Version:
		return Board{}, fmt.Errorf("it has format version %d, and this build reads up to %d: upgrade activework", b.Version, Version)
	case err != nil:
		return Board{}, err
	case b.Version < 1:
		return Board{}, errors.New("it has no format version, so activework did not write it")
	case slices.ContainsFunc(b.Claims, func(entry Entry) bool { return entry.ID == "" }):
		return Board{}, errors.New(`a claim has no "cc_id"`)
	}
	return b, nil
}
