package git

import (
	"encoding/binary"
	"encoding/hex"
	"os"
	"path/filepath"
	"strings"
)

// IndexOutline reads the index file without starting git, which halves the cost
// of checking a worktree. The entries have no OID. It reports false unless the file is a
// well-formed, plain index of version 2 or 3 that hides no file from git status.
// The caller must then use Index.
func IndexOutline(gitDir string, oidLength int) ([]IndexEntry, bool) {
	return readIndexFile(gitDir, oidLength, outlineOnly)
}

// indexDetail says how much of each index entry is read.
type indexDetail int

const (
	// outlineOnly reads the path, and whether the entry is a submodule.
	outlineOnly indexDetail = iota
	wholeEntries
)

var modeNames = map[uint32]string{0o100644: ModeFile, 0o100755: ModeExecutable, 0o120000: ModeLink, 0o160000: ModeSubmodule}

func readIndexFile(gitDir string, oidLength int, detail indexDetail) ([]IndexEntry, bool) {
	raw, err := os.ReadFile(filepath.Join(gitDir, "index"))
	if err != nil {
		return nil, false
	}
	return parseIndex(raw, oidLength, detail)
}

func parseIndex(raw []byte, oidLength int, detail indexDetail) ([]IndexEntry, bool) {
	// The layout is that of gitformat-index(5).
	const header, statSize, modeAt, assumeUnchanged, extended = 12, 40, 24, 0x8000, 0x4000
	data, hashSize := string(raw), oidLength/2
	if hashSize == 0 || len(data) < header+hashSize || data[:8] != "DIRC\x00\x00\x00\x02" && data[:8] != "DIRC\x00\x00\x00\x03" {
		return nil, false
	}
	count, at, end := int(binary.BigEndian.Uint32(raw[8:])), header, len(data)-hashSize
	entries := make([]IndexEntry, 0, min(count, len(data)/statSize))
	for range count {
		name := at + statSize + hashSize + 2
		if name >= end || binary.BigEndian.Uint16(raw[name-2:])&(assumeUnchanged|extended) != 0 {
			return nil, false
		}
		length := strings.IndexByte(data[name:end], 0)
		if length <= 0 {
			return nil, false
		}
		entry := IndexEntry{Path: data[name : name+length]}
		switch mode := binary.BigEndian.Uint32(raw[at+modeAt:]); {
		case detail == wholeEntries && modeNames[mode] == "":
			return nil, false
		case detail == wholeEntries:
			entry.Mode = modeNames[mode]
			entry.OID = hex.EncodeToString(raw[at+statSize:][:hashSize])
			entry.Stage = int(raw[name-2] >> 4 & 3)
		case mode == 0o160000:
			entry.Mode = ModeSubmodule
		}
		entries = append(entries, entry)
		at += (name - at + length + 8) &^ 7
	}
	// An extension whose name is not capitalised changes what the entries mean.
	for at+8 <= end && data[at] >= 'A' && data[at] <= 'Z' {
		at += 8 + int(binary.BigEndian.Uint32(raw[at+4:]))
	}
	return entries, at == end
}

// PlainIndex is IndexOutline with each entry's mode, id and stage.
func PlainIndex(gitDir string, oidLength int) ([]IndexEntry, bool) {
	return readIndexFile(gitDir, oidLength, wholeEntries)
}
