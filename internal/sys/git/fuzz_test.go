package git

import (
	"strings"
	"testing"
)

func FuzzIndexIsReadOrDeclined(f *testing.F) {
	const header = "DIRC\x00\x00\x00\x02\x00\x00\x00\x01"
	hash := strings.Repeat("\x11", 20)
	stat := strings.Repeat("\x00", 24) + "\x00\x00\x81\xa4" + strings.Repeat("\x00", 12)
	entry := stat + hash + "\x00\x01" + "a\x00"
	f.Add([]byte(header+entry+hash), false)
	f.Add([]byte(header+entry+hash), true)
	f.Add([]byte(header+entry+"TREE\x00\x00\x00\x01x"+hash), false)
	f.Add([]byte(header+entry+"TREE\xff\xff\xff\xf8"+hash), false)
	f.Add([]byte("DIRC\x00\x00\x00\x03\xff\xff\xff\xff"+entry+hash), false)
	f.Add([]byte(header), false)
	f.Fuzz(func(t *testing.T, raw []byte, sha256 bool) {
		oidLength := 40
		if sha256 {
			oidLength = 64
		}
		outline, outlined := parseIndex(raw, oidLength, outlineOnly)
		entries, read := parseIndex(raw, oidLength, wholeEntries)
		if !read {
			return
		}
		if !outlined || len(outline) != len(entries) {
			t.Fatalf("the outline %v differs from the entries %v", outline, entries)
		}
		for i, entry := range entries {
			if entry.Path == "" || entry.Path != outline[i].Path || entry.Mode == "" || len(entry.OID) != oidLength {
				t.Errorf("entry %d is %+v", i, entry)
			}
		}
	})
}

func FuzzReflogGivesOnlyObjectIDs(f *testing.F) {
	ids := strings.Repeat("0", 40) + " " + strings.Repeat("a", 40)
	f.Add(ids + " A <a@example.com> 1700000000 +0000\tcommit: Fix\n")
	f.Add(ids + " A <a@example.com> 1700000000 +0000\n" + ids[:50])
	f.Add(ids + " <> x +0000\tBranch: renamed refs/heads/a to refs/heads/b\n")
	f.Add("\x00\x00\x00" + ids + " A <a@example.com> 1700000000 +0000\treset: moving to HEAD\n")
	f.Add("not a reflog\n\n")
	f.Fuzz(func(t *testing.T, content string) {
		entries := parseReflog(content)
		for _, entry := range entries {
			if !IsOID(entry.OID) || entry.From != "" && !IsOID(entry.From) {
				t.Errorf("got %+v", entry)
			}
			entry.Committed()
		}
		FormerNames(entries)
		if moved := lastMove(content); !moved.IsZero() && moved.Unix() <= 0 {
			t.Errorf("HEAD last moved at %v", moved)
		}
	})
}
