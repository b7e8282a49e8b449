// Package lineage knows where a branch comes from. Start reading at Family, in family.go. It
// answers four questions:
//
//   - Which branch is this branch stacked on? (notes.go, stack.go)
//   - What have others pushed to it, or removed from it? (takenin.go, rewritten.go, withdrawn.go)
//   - Which pull request belongs to it? (pulls.go)
//   - Does it have code from a fork that nobody has read? (unread.go, pullcommits.go)
package lineage

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/text"
)

// Notes are what we keep about a branch. They are stored with the branch's settings in git's configuration. So
// they follow a rename, are deleted with the branch, and are restored with it.
type Notes struct {
	// Parent is the branch that this branch is stacked on. Forks are the parents' commits that it
	// has been built on.
	Parent string
	Forks  []string
	// Stack lists the parent, the parent's parent and so on, as of the branch's creation or last sync.
	Stack []Ancestor
	// TakingIn is a commit of the remote branch that sync could not merge, and left to a person.
	TakingIn string

	// Pull is the number of the pull request that the branch was checked out from, or 0. PullHead is the head of
	// that pull request at the last fetch.
	Pull     int
	PullHead string
	// MayBeFromFork marks the pull request's head as possibly a fork's commit. It stays set after --trusted, so ask
	// HasUnread whether the code is still unread.
	MayBeFromFork bool

	// Remote and Merge are git's own settings for the branch's upstream.
	Remote, Merge string
}

// The keys, in the lower case in which git returns them.
const (
	parentKey   = "activeworkparent"
	forksKey    = "activeworkforks"
	stackKey    = "activeworkstack"
	takingInKey = "activeworktakingin"
	pullKey     = "activeworkpull"
	pullHeadKey = "activeworkreviewed"
	fromForkKey = "activeworkunvetted"
)

// ReadNotes returns the notes of every branch that has settings.
func ReadNotes(ctx context.Context, repo *git.Repo) (map[string]Notes, error) {
	byBranch, err := repo.BranchConfig(ctx)
	if err != nil {
		return nil, fmt.Errorf("read the branches' settings: %w", err)
	}
	all := map[string]Notes{}
	for branch, settings := range byBranch {
		pull, _ := strconv.Atoi(settings.Get(pullKey))
		all[branch] = Notes{
			Parent: settings.Get(parentKey), Forks: strings.Fields(settings.Get(forksKey)), Stack: parseStack(settings.Get(stackKey)),
			TakingIn: settings.Get(takingInKey),
			Pull:     pull, PullHead: settings.Get(pullHeadKey), MayBeFromFork: settings.Bool(fromForkKey),
			Remote: settings.Get("remote"), Merge: settings.Get("merge"),
		}
	}
	return all, nil
}

func (n Notes) settings() git.Settings {
	const forksKept = 8
	return git.Settings{
		{Key: fromForkKey, Value: strconv.FormatBool(n.MayBeFromFork)},
		{Key: forksKey, Value: strings.Join(n.Forks[max(0, len(n.Forks)-forksKept):], " ")},
		{Key: stackKey, Value: formatStack(n.Stack)},
		{Key: parentKey, Value: n.Parent},
		{Key: takingInKey, Value: n.TakingIn},
		{Key: pullKey, Value: strconv.Itoa(n.Pull)},
		{Key: pullHeadKey, Value: n.PullHead},
		{Key: "remote", Value: n.Remote},
		{Key: "merge", Value: n.Merge},
	}
}

// formatStack writes each branch as NAME:START. Git allows no space or colon in a name.
func formatStack(stack []Ancestor) string {
	var words []string
	for _, ancestor := range stack {
		words = append(words, ancestor.Name+":"+ancestor.Start)
	}
	return strings.Join(words, " ")
}

func parseStack(value string) []Ancestor {
	var stack []Ancestor
	for word := range strings.FieldsSeq(value) {
		name, start, _ := strings.Cut(word, ":")
		stack = append(stack, Ancestor{Name: name, Start: start})
	}
	return stack
}

// Changes returns the settings to write in order to get from earlier notes to these notes.
func (n Notes) Changes(earlier Notes) git.Settings {
	before := earlier.settings()
	return slices.DeleteFunc(n.settings(), func(setting git.Setting) bool { return slices.Contains(before, setting) })
}

// WithFork returns the notes with a commit added to Forks.
func (n Notes) WithFork(commit string) Notes {
	if !slices.Contains(n.Forks, commit) && commit != "" {
		n.Forks = append(slices.Clone(n.Forks), commit)
	}
	return n
}

var pullWorktreeName = text.Regexp(`^pr-(\d{1,9})$`)

// PullWorktreeName returns the name for the worktree of a pull request.
func PullWorktreeName(number int) string { return "pr-" + strconv.Itoa(number) }

// PullNumberIn returns the pull request that a name like pr-12 stands for, or 0.
func PullNumberIn(name string) int {
	match := pullWorktreeName().FindStringSubmatch(name)
	if match == nil {
		return 0
	}
	number, _ := strconv.Atoi(match[1])
	return number
}
