package spare

import (
	"context"
	"path/filepath"

	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/record"
)

// Trouble is what went wrong when a spare was last made. It is stored because
// that is usually in the background, where nobody sees it.
type Trouble struct {
	Message string `json:"message"`
	// Unmovable is the prepare command, if the trouble is that its result cannot be moved.
	Unmovable string `json:"unmovable"`
	Commit    string `json:"commit"`
}

var troubleFormat = record.Format[Trouble]{Version: 1, Volatile: true}

func (p Pool) troubleFile() string { return filepath.Join(p.State.Dir, "spares-trouble.json") }

// Trouble returns the stored trouble. Its Message is "" if there is none that can be read.
func (p Pool) Trouble() Trouble {
	trouble, found, _ := troubleFormat.Load(p.troubleFile())
	if !found {
		return Trouble{}
	}
	return trouble
}

// NoteTrouble replaces the stored trouble.
func (p Pool) NoteTrouble(trouble Trouble) error { return troubleFormat.Save(p.troubleFile(), trouble) }

// ForgetTrouble deletes the stored trouble.
func (p Pool) ForgetTrouble() error { return disk.Remove(p.troubleFile()) }

// KnownUnmovable reports whether a command is known to make, at a commit, what cannot be moved.
func (p Pool) KnownUnmovable(ctx context.Context, command, commit string) bool {
	trouble := p.Trouble()
	if command == "" || trouble.Unmovable != command {
		return false
	}
	changes, err := p.Repo.Changes(ctx, trouble.Commit, commit)
	return err == nil && !p.changesInput(changes, command)
}
