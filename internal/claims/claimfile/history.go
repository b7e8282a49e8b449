package claimfile

import (
	"time"

	"gopkg.in/yaml.v3"

	"github.com/activework/activework/internal/sys/yamldoc"
)

// historyLength is how many releases the file remembers.
const historyLength = 50

// activeOnlyKeys mean nothing once a claim is released.
var activeOnlyKeys = []string{"worktree_path", "session_cwd", "files", "pid", "host", "pid_started", "run", "taken_from"}

// Completion is an entry of the release history.
type Completion struct {
	ID string
	// At is when the claim was released, or zero if that is unknown.
	At time.Time
	// Unlocked is set if the release also removed the git lock. Our releases do, and other tools' releases do not.
	Unlocked bool
}

// Completed returns the release history of every file.
func (f *File) Completed() []Completion {
	var history []Completion
	for _, other := range f.others {
		history = append(history, other.Completed()...)
	}
	_, list := f.section(completedSection)
	if yamldoc.Null(list) {
		return history
	}
	for key, entry := range entries(list) {
		done := Completion{ID: releasedID(key, entry)}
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

// releasedID returns the id of a history entry, as far as it can be read. The
// history protects nothing, so a mistake in it is no error.
func releasedID(key string, entry *yaml.Node) string {
	claim, _ := readClaim(key, entry)
	return claim.ID
}

// Release moves claims, with their comments and unknown keys, to the history.
func (f *File) Release(at time.Time, commit string, claims ...Claim) {
	f.Drop(claims...)
	for _, claim := range lastN(claims, historyLength) {
		entry := claim.entry
		if entry == nil || entry.Kind != yaml.MappingNode {
			entry = &yaml.Node{Kind: yaml.MappingNode}
		}
		setKey(entry, "cc_id", textNode(claim.ID))
		for _, key := range activeOnlyKeys {
			setKey(entry, key, nil)
		}
		setKey(entry, "completed_at", timeNode(at))
		setKey(entry, "commit", textNode(commit))
		setKey(entry, "unlocked", &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!bool", Value: "true"})
		f.released = append(f.released, entry)
		f.changed = true
	}
}

// addToHistory appends entries to the history, and drops the oldest.
func (f *File) addToHistory(released []*yaml.Node) {
	for _, entry := range released {
		list := f.appendEntry(completedSection, releasedID("", entry), entry)
		list.Content = lastN(list.Content, historyLength*nodesPerEntry(list))
	}
}

// lastN returns the last n items, or all of them if there are fewer.
func lastN[T any](items []T, n int) []T { return items[max(0, len(items)-n):] }
