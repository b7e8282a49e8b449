package forge

import (
	"fmt"
	"path/filepath"
	"time"

	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/sys/record"
)

// Cache has our branches' pull requests, as the forge last reported them.
type Cache struct {
	At time.Time `json:"at"`
	// Pulls has each local branch's open pull request, or else its newest.
	Pulls map[string]Pull `json:"pulls"`
}

var cacheFormat = record.Format[Cache]{Version: 1, Volatile: true}

func cachePath(store state.Store) string { return filepath.Join(store.Dir, "cache", "pulls.json") }

// LoadCache returns the cache. An unreadable file gives an empty cache, which at worst keeps a branch longer.
func LoadCache(store state.Store) Cache {
	cache, _, _ := cacheFormat.Load(cachePath(store))
	if cache.Pulls == nil {
		cache.Pulls = map[string]Pull{}
	}
	return cache
}

// Save replaces the cache.
func (c Cache) Save(store state.Store) error {
	if err := state.MakeDir(filepath.Dir(cachePath(store)), 0o777); err != nil {
		return fmt.Errorf("make the folder for the cache of pull requests: %w", err)
	}
	return cacheFormat.Save(cachePath(store), c)
}
