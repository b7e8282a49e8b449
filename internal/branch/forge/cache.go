package forge

import (
	"path/filepath"
	"time"

	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/sys/record"
)

// Cache is what the forge last said of our branches.
type Cache struct {
	At time.Time `json:"at"`
	// Pulls has the one that counts for each local branch.
	Pulls map[string]Pull `json:"pulls"`
}

var cacheFormat = record.Format[Cache]{Version: 1, Volatile: true}

func cachePath(store state.Store) string { return filepath.Join(store.Dir, "cache", "pulls.json") }

// LoadCache returns the cache. One that cannot be read is empty, which only keeps a branch.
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
		return err
	}
	return cacheFormat.Save(cachePath(store), c)
}
