package spare

import (
	"context"
	"path/filepath"

	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/record"
)

// Failure is what went wrong the last time a spare was made. It is stored because spares are usually
// made in the background, where nobody sees an error.
type Failure struct {
	Message string `json:"message"`
	// Unmovable is the prepare command, if the failure is that its result cannot be moved.
	Unmovable string `json:"unmovable"`
	Commit    string `json:"commit"`
}

var failureFormat = record.Format[Failure]{Version: 1, Volatile: true}

func (p Pool) failureFile() string { return filepath.Join(p.State.Dir, "spares-trouble.json") }

// LastFailure returns the stored failure. Its Message is "" if there is none that can be read.
func (p Pool) LastFailure() Failure {
	failure, found, _ := failureFormat.Load(p.failureFile())
	if !found {
		return Failure{}
	}
	return failure
}

// SaveFailure replaces the stored failure.
func (p Pool) SaveFailure(failure Failure) error { return failureFormat.Save(p.failureFile(), failure) }

// ForgetFailure deletes the stored failure.
func (p Pool) ForgetFailure() error { return disk.Remove(p.failureFile()) }

// KnownUnmovable reports whether a prepare command has already made something unmovable, and none of
// its inputs differ at commit.
func (p Pool) KnownUnmovable(ctx context.Context, command, commit string) bool {
	failure := p.LastFailure()
	if command == "" || failure.Unmovable != command {
		return false
	}
	changes, err := p.Repo.Changes(ctx, failure.Commit, commit)
	return err == nil && !p.changesInput(changes, command)
}
