package migrate

import (
	"slices"
	"strconv"
	"strings"

	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/work/spec"
)

// Format 1 kept these keys among a branch's settings, besides state.ParentKey.
const (
	forksKey    = "activeworkforks"
	stackKey    = "activeworkstack"
	takingInKey = "activeworktakingin"
	pullKey     = "activeworkpull"
	pullHeadKey = "activeworkreviewed"
	fromForkKey = "activeworkunvetted"
)

var oldBranchKeys = []string{forksKey, stackKey, takingInKey, pullKey, pullHeadKey, fromForkKey}

func isOldBranchKey(setting git.Setting) bool { return slices.Contains(oldBranchKeys, setting.Key) }

// Format 1 also read these parts of reflog messages.
const (
	taskMark     = " for the task "
	takingInMark = ", taking in "
	undoMessage  = "activework: undo"
)

// oldBranch is a branch's entry in the ledger of format 1.
type oldBranch struct {
	Base string `json:"base,omitempty"`
	Fork string `json:"fork,omitempty"`
}

// branchFacts is all that format 1 knew about one branch.
type branchFacts struct {
	// entry is nil if activework did not create the branch.
	entry    *oldBranch
	settings git.Settings
	reflog   []git.LogEntry
}

// oldAncestor is a branch that another was stacked on. Start is the commit that it was created from, or "".
type oldAncestor struct{ name, start string }

// record returns the branch's record, apart from its id and its parent.
func (b branchFacts) record() state.Branch {
	var record state.Branch
	if b.entry != nil {
		record = state.Branch{Created: true, Base: b.entry.Base, Fork: b.entry.Fork}
	}
	for _, move := range b.reflog {
		if from, isCreation := move.CreatedFrom(); isCreation && strings.Contains(from, taskMark) {
			_, task, _ := strings.Cut(from, taskMark)
			record.Task = spec.UsableID(task)
		}
	}
	if number, _ := strconv.Atoi(b.settings.Get(pullKey)); number != 0 {
		record.Review = state.Review{Number: number, MayBeFromFork: b.settings.Bool(fromForkKey)}
		for _, head := range append(strings.Fields(b.settings.Get(forksKey)), b.settings.Get(pullHeadKey)) {
			record.Footing.MoveTo(head)
		}
	}
	return record
}

// ancestors lists the branches that the settings name as parents, nearest first.
func (b branchFacts) ancestors() []oldAncestor {
	parent := b.settings.Get(state.ParentKey)
	var stack []oldAncestor
	for word := range strings.FieldsSeq(b.settings.Get(stackKey)) {
		name, start, _ := strings.Cut(word, ":")
		stack = append(stack, oldAncestor{name: name, start: start})
	}
	if at := slices.IndexFunc(stack, func(below oldAncestor) bool { return below.name == parent }); at >= 0 {
		return stack[at:]
	}
	if parent == "" {
		return nil
	}
	return []oldAncestor{{name: parent}}
}

// forks lists the parents' commits that the branch has been built on, oldest first.
func (b branchFacts) forks() []string {
	forks := strings.Fields(b.settings.Get(forksKey))
	if b.entry != nil && b.entry.Fork != "" {
		forks = slices.Insert(forks, 0, b.entry.Fork)
	}
	return forks
}

// seen returns what the reflog and the settings say that the branch has taken in from its remote.
func (b branchFacts) seen() state.Seen {
	seen := state.Seen{Resolving: b.settings.Get(takingInKey)}
	var standing []git.LogEntry // The moves that no undo has taken back.
	for _, move := range b.reflog {
		back := slices.IndexFunc(standing, func(earlier git.LogEntry) bool { return earlier.OID == move.OID })
		if move.Message == undoMessage && back >= 0 {
			standing = standing[:back+1]
			seen.LocalTip = move.OID
		} else {
			standing = append(standing, move)
		}
	}
	for _, move := range standing {
		if _, takenIn, found := strings.Cut(move.Message, takingInMark); found && git.IsOID(takenIn) {
			seen.Tip = takenIn
		}
	}
	return seen
}
