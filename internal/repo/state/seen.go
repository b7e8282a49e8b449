package state

import (
	"context"
	"path/filepath"
	"reflect"
	"slices"

	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/record"
)

// Print recognises a commit after a rebase, and after git has pruned the commit. It holds only digests.
type Print struct {
	ID string `json:"id"`
	// Identity is a digest of the author, the author date and the subject.
	Identity string `json:"identity"`
	// Patch and Message are those of git.Fingerprint.
	Patch   string `json:"patch,omitempty"`
	Message string `json:"message"`
	// Merge is set for a merge commit with edits of its own. Other merge commits get no print.
	Merge bool `json:"merge,omitempty"`
}

// IsCopyOf reports whether two commits differ at most as a plain rebase makes them differ.
func (p Print) IsCopyOf(other Print) bool {
	return p.ID == other.ID || p.Patch == other.Patch && p.Message == other.Message
}

// IsVersionOf reports whether one commit may have come from the other by a rebase, an amendment or a new message.
func (p Print) IsVersionOf(other Print) bool {
	return p.Identity == other.Identity || p.Patch == other.Patch && p.Patch != ""
}

// Position is one state of a remote-tracking branch.
type Position struct {
	Tip string `json:"tip,omitempty"`
	// Moves is how many entries its reflog had then. A branch may be at the same commit twice.
	Moves int `json:"moves,omitempty"`
}

// Seen is the remote branch as a local branch last pushed it or took it in. A fetch never changes it.
type Seen struct {
	// Ref is the remote-tracking branch.
	Ref string `json:"ref"`
	Position
	// Commits are the branch's own commits up to Tip, oldest first. If there are none, they may not have been listed yet.
	Commits []SeenCommit `json:"commits,omitempty"`
	// Partial is set if an undo has taken some of Tip's commits out of Commits, so that they count as new again.
	Partial bool `json:"partial,omitempty"`
	// LocalTip is where the local branch was when Tip was recorded. Only its later moves can show that it took in more.
	LocalTip string `json:"local_tip,omitempty"`
	// LastPush is the commit that this clone last pushed.
	LastPush string `json:"last_push,omitempty"`
	// Replaced lists the commits that our pushes took off the remote branch, so that they are known if they come back.
	Replaced []Print `json:"replaced,omitempty"`
	// Resolving is a tip of the remote branch whose commits sync has left to a person, after a conflict.
	Resolving string `json:"resolving,omitempty"`
}

// SeenCommit is one commit of the remote branch.
type SeenCommit struct {
	Print
	// MadeHere is set if the commit, or an earlier version of it, reached the remote by a push from this clone.
	MadeHere bool `json:"made_here,omitempty"`
	// Copy is the local commit that sync has made of it. Emptied is set instead if the new base had its change already.
	Copy    string `json:"copy,omitempty"`
	Emptied bool   `json:"emptied,omitempty"`
}

// Undone returns what is seen after an undo has taken the local branch back to localTip, when it had seen earlier.
// What the branch has taken in since counts as new again. What this clone has pushed is not forgotten.
func (s Seen) Undone(earlier Seen, localTip string) Seen {
	if s.Ref == "" {
		return s
	}
	if s.LastPush == earlier.LastPush {
		earlier.LocalTip = localTip
		return earlier
	}
	pushed := s.Commits
	s.Commits = nil
	for _, commit := range pushed {
		wasSeen := slices.ContainsFunc(earlier.Commits, func(old SeenCommit) bool { return old.IsCopyOf(commit.Print) })
		if commit.MadeHere || wasSeen {
			s.Commits = append(s.Commits, SeenCommit{Print: commit.Print, MadeHere: commit.MadeHere})
		}
	}
	s.Partial = s.Partial || len(s.Commits) < len(pushed)
	s.LocalTip = localTip
	s.Resolving = ""
	return s
}

// Dropped lists the commits that someone else's push has taken off a remote branch. Any of them may hold a secret.
// The list belongs to the repository, so a mark holds under every branch's name, and undo does not touch it.
type Dropped struct {
	// Trunk is where the remote's trunk was when it was last checked for dropped commits.
	Trunk   Position        `json:"trunk,omitzero"`
	Commits []DroppedCommit `json:"commits,omitempty"`
}

// DroppedCommit is one such commit, or a copy that sync has made of one.
type DroppedCommit struct {
	Print
	// From is the remote-tracking branch that had it.
	From string `json:"from"`
	// Amended is set if that branch has another version of it now.
	Amended bool `json:"amended,omitempty"`
}

var droppedFormat = record.Format[Dropped]{Version: 1}

func (s Store) droppedPath() string { return filepath.Join(s.Dir, "dropped.json") }

// Dropped reads the list.
func (s Store) Dropped() (Dropped, error) {
	dropped, _, err := droppedFormat.Load(s.droppedPath())
	if record.IsDamaged(err) {
		return dropped, Damaged(problem.StateDamaged, err)
	}
	return dropped, err
}

// UpdateDropped changes the list. It reads the list afresh, so it keeps what other processes have added.
func (s Store) UpdateDropped(ctx context.Context, change func(*Dropped)) error {
	turn, err := s.WaitTurn(ctx, RecordsQueue, nil)
	if err != nil {
		return err
	}
	defer turn.End()
	before, err := s.Dropped()
	if err != nil {
		return err
	}
	after := Dropped{Trunk: before.Trunk, Commits: slices.Clone(before.Commits)}
	change(&after)
	if reflect.DeepEqual(before, after) {
		return nil
	}
	return droppedFormat.Save(s.droppedPath(), after)
}
