package landed

import (
	"context"
	"hash/crc32"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/record"
)

// cache remembers the result of the search for each tip. An entry is checked against the current graph before it
// is used. It survives new commits on trunk, but not a rewrite of trunk.
type cache struct {
	entries map[string]cacheEntry
	// stillMissing lists the work that still has no match, although trunk has moved. Its entries
	// are saved again, with trunk's new tips.
	stillMissing []*branchWork
}

// cacheEntry is the result of one search: a match or a miss.
type cacheEntry struct {
	// Base is the trunk commit that the change was measured from.
	Base string `json:"base"`
	// A match is the run of Length commits from First to Last.
	First  string `json:"first,omitempty"`
	Last   string `json:"last,omitempty"`
	Length int    `json:"length,omitempty"`
	// For a miss, Seen lists the trunk tips that were searched, with spaces between them. The miss stays valid
	// until a newer commit touches a path whose checksum is in Paths.
	Seen  string   `json:"seen,omitempty"`
	Paths []uint32 `json:"paths,omitempty"`
	// Day is when the entry was written, in days since 1970.
	Day int64 `json:"day"`
}

// CacheName is the file name for Judge.Cache. Change it whenever the search changes, so that no build trusts
// results that were found by other rules.
const CacheName = "landed-2.json"

// cacheDays is how long an entry is kept. Without a limit, the entries of deleted branches would pile up.
const cacheDays = 30

var cacheFormat = record.Format[map[string]cacheEntry]{Version: 1, Volatile: true}

// loadCache reads the cache at path. A missing or unreadable file gives an empty cache.
func loadCache(path string) *cache {
	entries, _, err := cacheFormat.Load(path)
	if err != nil || entries == nil {
		entries = map[string]cacheEntry{}
	}
	return &cache{entries: entries}
}

// checksums returns a checksum of each path. Unlike a pathID, a checksum is the same in every process.
func (s *diffStore) checksums(paths map[pathID]bool) []uint32 {
	var sums []uint32
	for p := range paths {
		sums = append(sums, crc32.ChecksumIEEE([]byte(s.paths[p])))
	}
	return sums
}

// applyTo applies the cached results that are still valid. It returns the work that has to be searched for.
func (c *cache) applyTo(ctx context.Context, h *history, works []*branchWork) (toSearch []*branchWork, err error) {
	missesBySeen := map[string][]*branchWork{}
	for _, w := range works {
		entry := c.entries[w.tip.OID]
		oldest := h.indexOf(entry.First)
		newest := h.indexOf(entry.Last)
		switch {
		case entry.Base != w.base:
			toSearch = append(toSearch, w)
		case oldest != notLoaded && newest != notLoaded && !w.contained.has(oldest):
			w.match = &run{oldest: oldest, newest: newest, length: entry.Length}
		case entry.Seen != "" && h.allLoaded(strings.Fields(entry.Seen)):
			w.pathChecksums = entry.Paths
			missesBySeen[entry.Seen] = append(missesBySeen[entry.Seen], w)
		default:
			toSearch = append(toSearch, w)
		}
	}

	for seen, misses := range missesBySeen {
		newCommits := h.trunkSpansAfter(strings.Fields(seen))
		if len(newCommits) == 0 {
			continue
		}
		touched, err := h.touchedChecksums(ctx, newCommits)
		if err != nil {
			return nil, err
		}
		for _, w := range misses {
			if slices.ContainsFunc(w.pathChecksums, func(sum uint32) bool { return touched[sum] }) {
				toSearch = append(toSearch, w)
			} else {
				c.stillMissing = append(c.stillMissing, w)
			}
		}
	}
	return toSearch, nil
}

func (g *graph) allLoaded(commits []string) bool {
	for _, oid := range commits {
		if g.indexOf(oid) == notLoaded {
			return false
		}
	}
	return true
}

// trunkSpansAfter returns the span of each trunk commit that tips do not contain.
func (g *graph) trunkSpansAfter(tips []string) []git.Span {
	contained := g.ancestryOf(tips)
	var spans []git.Span
	for i := range g.trunk {
		if !contained.has(i) {
			spans = append(spans, spanOf(&g.trunk[i]))
		}
	}
	return spans
}

// touchedChecksums returns the checksums of the paths that the spans change.
func (s *diffStore) touchedChecksums(ctx context.Context, spans []git.Span) (map[uint32]bool, error) {
	if err := s.loadDiffs(ctx, spans); err != nil {
		return nil, err
	}
	paths := map[pathID]bool{}
	for _, span := range spans {
		for _, c := range s.diffs[span].changes {
			paths[c.path] = true
		}
	}
	touched := map[uint32]bool{}
	for _, sum := range s.checksums(paths) {
		touched[sum] = true
	}
	return touched, nil
}

// save adds the works that were searched. A cache that cannot be written costs only time.
func (c *cache) save(path string, h *history, trunkTips []string, searched []*branchWork) {
	works := slices.Concat(searched, c.stillMissing)
	if len(works) == 0 {
		return
	}
	const secondsPerDay = 24 * 60 * 60
	today := time.Now().Unix() / secondsPerDay
	maps.DeleteFunc(c.entries, func(_ string, entry cacheEntry) bool { return today-entry.Day > cacheDays })

	// Leave out a tip that is older than every fork: no commit was searched up to it.
	seenTips := slices.DeleteFunc(slices.Clone(trunkTips), func(tip string) bool { return h.indexOf(tip) == notLoaded })
	seen := strings.Join(seenTips, " ")
	for _, w := range works {
		entry := cacheEntry{Base: w.base, Day: today}
		switch {
		case w.match != nil:
			entry.First = h.trunk[w.match.oldest].OID
			entry.Last = h.trunk[w.match.newest].OID
			entry.Length = w.match.length
		case w.err != nil:
			continue // A search that failed is no miss.
		default:
			entry.Seen = seen
			entry.Paths = w.pathChecksums
		}
		c.entries[w.tip.OID] = entry
	}

	if err := state.MakeDir(filepath.Dir(path), 0o777); err != nil {
		return
	}
	_ = cacheFormat.Save(path, c.entries)
}
