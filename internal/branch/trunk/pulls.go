package trunk

import (
	"time"

	"github.com/activework/activework/internal/branch/forge"
)

// Pulls returns the branches' pull requests, as the forge last reported them.
func (b *Branches) Pulls() forge.Cache {
	b.readPulls.Do(func() { b.pulls = forge.LoadCache(b.w.State) })
	return b.pulls
}

// KnowPull sets a branch's pull request for this command alone. A pull request with no number means that there is none.
func (b *Branches) KnowPull(branch string, pull forge.Pull) {
	if pull.Number == 0 {
		delete(b.Pulls().Pulls, branch)
		return
	}
	b.Pulls().Pulls[branch] = pull
}

// NotePull remembers a branch's pull request.
func (b *Branches) NotePull(branch string, pull forge.Pull) error {
	cache := b.Pulls()
	cache.Pulls[branch] = pull
	if cache.At.IsZero() {
		cache.At = time.Now().UTC()
	}
	return cache.Save(b.w.State)
}

// SetPulls replaces all that is remembered of pull requests.
func (b *Branches) SetPulls(pulls map[string]forge.Pull) error {
	b.Pulls()
	b.pulls = forge.Cache{At: time.Now().UTC(), Pulls: pulls}
	return b.pulls.Save(b.w.State)
}
