// Package lineage knows where a branch comes from: which branch it is stacked on,
// which of its commits are its own, and which of its remote's it has taken in.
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

// Notes are what we keep about a branch. They are among its settings in git's
// configuration, so they follow a rename, end with the branch, and are restored with it.
type Notes struct {
	// Parent is the branch that it is stacked on. Forks are commits of its parents that it has stood on.
	Parent string
	Forks  []string
	// Stack is the parent and the branches below that, as they were when it was created or last synced.
	Stack []Ancestor
	// TakingIn is a commit of its remote that a person was left to merge.
	TakingIn string

	// Pull is the pull request that it is a checkout of, or 0, and Reviewed that one's head when it was last fetched.
	Pull     int
	Reviewed string
	// Unvetted is set if Reviewed may be a stranger's. HoldsUnread knows whether it has been read since.
	Unvetted bool

	// Remote and Merge are git's own settings for what it follows.
	Remote, Merge string
}

// The keys, in the lower case in which git returns them.
const (
	parentKey   = "activeworkparent"
	forksKey    = "activeworkforks"
	stackKey    = "activeworkstack"
	takingInKey = "activeworktakingin"
	pullKey     = "activeworkpull"
	reviewedKey = "activeworkreviewed"
	unvettedKey = "activeworkunvetted"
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
			Pull:     pull, Reviewed: settings.Get(reviewedKey), Unvetted: settings.Bool(unvettedKey),
			Remote: settings.Get("remote"), Merge: settings.Get("merge"),
		}
	}
	return all, nil
}

func (n Notes) settings() git.Settings {
	const forksKept = 8
	return git.Settings{
		{Key: unvettedKey, Value: strconv.FormatBool(n.Unvetted)},
		{Key: forksKey, Value: strings.Join(n.Forks[max(0, len(n.Forks)-forksKept):], " ")},
		{Key: stackKey, Value: formatStack(n.Stack)},
		{Key: parentKey, Value: n.Parent},
		{Key: takingInKey, Value: n.TakingIn},
		{Key: pullKey, Value: strconv.Itoa(n.Pull)},
		{Key: reviewedKey, Value: n.Reviewed},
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

// Changes returns the settings that turn some earlier notes into these.
func (n Notes) Changes(earlier Notes) git.Settings {
	before := earlier.settings()
	return slices.DeleteFunc(n.settings(), func(setting git.Setting) bool { return slices.Contains(before, setting) })
}

// WithFork returns the notes with one more commit that the branch stands on, or is about to.
func (n Notes) WithFork(commit string) Notes {
	if !slices.Contains(n.Forks, commit) && commit != "" {
		n.Forks = append(slices.Clone(n.Forks), commit)
	}
	return n
}

var reviewName = text.Regexp(`^pr-(\d{1,9})$`)

// ReviewName is what the checkout of a pull request is called.
func ReviewName(number int) string { return "pr-" + strconv.Itoa(number) }

// NumberIn returns the pull request that a name like pr-12 stands for, or 0.
func NumberIn(name string) int {
	match := reviewName().FindStringSubmatch(name)
	if match == nil {
		return 0
	}
	number, _ := strconv.Atoi(match[1])
	return number
}
