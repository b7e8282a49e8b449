package landed

import (
	"context"
	"hash/crc32"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/activework/activework/internal/git"
	"github.com/activework/activework/internal/record"
)

// cache remembers searches by tip. Every entry is checked against the current
// graph before use, so a rewritten trunk voids it and a new commit does not.
type cache struct {
	entries map[string]memo
	// carried are the misses that still hold, though trunk has moved.
	carried []*line
}

// memo is the result of one search from Base.
type memo struct {
	Base string `json:"base"`
	// A match is the run of Length commits from First to Last.
	First  string `json:"first,omitempty"`
	Last   string `json:"last,omitempty"`
	Length int    `json:"length,omitempty"`
	// A miss holds up to the trunk tips in Seen, and after them until a commit touches one of Paths.
	Seen  string   `json:"seen,omitempty"`
	Paths []uint32 `json:"paths,omitempty"`
	// Day is when it was written, in days since 1970.
	Day int64 `json:"day"`
}

// memoDays is how long an entry is kept, so that those of deleted branches go.
const memoDays = 30

var cacheFormat = record.Format[map[string]memo]{Version: 1, Volatile: true}

func loadCache(path string) *cache {
	entries, _, _ := cacheFormat.Load(path)
	if entries == nil {
		entries = map[string]memo{}
	}
	return &cache{entries: entries}
}

func (lib *library) pathSums(paths iter.Seq[pathID]) []uint32 {
	var sums []uint32
	for p := range paths {
		sums = append(sums, crc32.ChecksumIEEE([]byte(lib.paths[p])))
	}
	return sums
}

// recall settles the lines that it knows about, and returns the others.
func (c *cache) recall(ctx context.Context, h *history, lines []*line) (unknown []*line, err error) {
	missed := map[string][]*line{}
	for _, l := range lines {
		m := c.entries[l.tip.OID]
		first, last := h.find(m.First), h.find(m.Last)
		switch {
		case m.Base != l.base:
			unknown = append(unknown, l)
		case first >= 0 && last >= 0 && !l.past.has(first):
			l.match = &run{first, last, m.Length}
		case m.Seen != "" && !slices.ContainsFunc(strings.Fields(m.Seen), func(tip string) bool { return h.find(tip) < 0 }):
			l.paths, missed[m.Seen] = m.Paths, append(missed[m.Seen], l)
		default:
			unknown = append(unknown, l)
		}
	}
	for seen, lines := range missed {
		touched, moved, err := h.touchedSince(ctx, strings.Fields(seen))
		if err != nil {
			return nil, err
		}
		for _, l := range lines {
			if slices.ContainsFunc(l.paths, func(sum uint32) bool { return touched[sum] }) {
				unknown = append(unknown, l)
			} else if moved {
				c.carried = append(c.carried, l)
			}
		}
	}
	return unknown, nil
}

// touchedSince fingerprints the paths that trunk has changed after the given commits.
func (h *history) touchedSince(ctx context.Context, tips []string) (touched map[uint32]bool, moved bool, err error) {
	seen := h.pastOf(tips)
	var spans []git.Span
	for i := range h.trunk {
		if !seen.has(i) {
			spans = append(spans, step(&h.trunk[i]))
		}
	}
	if err := h.load(ctx, spans); err != nil {
		return nil, false, err
	}
	paths := map[pathID]bool{}
	for _, span := range spans {
		for _, c := range h.diffs[span].changes {
			paths[c.path] = true
		}
	}
	touched = map[uint32]bool{}
	for _, sum := range h.pathSums(maps.Keys(paths)) {
		touched[sum] = true
	}
	return touched, len(spans) > 0, nil
}

// save adds the lines that were searched. A cache that cannot be written costs only time.
func (c *cache) save(path string, h *history, trunkTips []string, searched []*line) {
	if len(searched)+len(c.carried) == 0 {
		return
	}
	today := time.Now().Unix() / (24 * 60 * 60)
	maps.DeleteFunc(c.entries, func(_ string, m memo) bool { return today-m.Day > memoDays })
	// A tip that is older than every fork says nothing about what was seen.
	seen := strings.Join(slices.DeleteFunc(slices.Clone(trunkTips), func(tip string) bool { return h.find(tip) < 0 }), " ")
	for _, l := range slices.Concat(searched, c.carried) {
		switch {
		case l.match != nil:
			c.entries[l.tip.OID] = memo{Base: l.base, First: h.trunk[l.match.first].OID, Last: h.trunk[l.match.last].OID, Length: l.match.length, Day: today}
		case l.err == nil:
			c.entries[l.tip.OID] = memo{Base: l.base, Seen: seen, Paths: l.paths, Day: today}
		}
	}
	if os.MkdirAll(filepath.Dir(path), 0o777) == nil {
		_ = cacheFormat.Save(path, c.entries)
	}
}
