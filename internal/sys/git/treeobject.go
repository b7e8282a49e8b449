package git

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// treeEntries is the content of one tree object, by name. It is shared, so it must not be changed.
type treeEntries map[string]Version

// modeFolder is the mode of a tree within a tree object.
const modeFolder = "40000"

// folderID returns the id of the version's tree, or "" if the version is no folder.
func (v Version) folderID() string {
	if v.Mode != modeFolder {
		return ""
	}
	return v.OID
}

// parseTree reads a tree object. Each entry is "MODE NAME", a NUL, and the id as bytes.
func parseTree(tree object) (treeEntries, error) {
	idBytes := len(tree.OID) / 2
	entries := treeEntries{}
	for rest := tree.content; len(rest) > 0; {
		heading, after, found := bytes.Cut(rest, []byte{0})
		mode, name, hasName := strings.Cut(string(heading), " ")
		if !found || !hasName || len(after) < idBytes {
			return nil, fmt.Errorf("the tree %s is damaged", tree.OID)
		}
		entries[name] = Version{Mode: standardMode(mode), OID: hex.EncodeToString(after[:idBytes])}
		rest = after[idBytes:]
	}
	return entries, nil
}

// standardMode corrects the two spellings that old tools wrote, as git does when it reads a tree.
func standardMode(mode string) string {
	switch mode {
	case "040000":
		return modeFolder
	case "100664":
		return ModeFile
	}
	return mode
}

// encode returns the tree object. Git sorts a folder as if its name ended in a slash.
func (t treeEntries) encode() []byte {
	sortKey := func(name string) string {
		if t[name].Mode == modeFolder {
			return name + "/"
		}
		return name
	}
	names := slices.SortedFunc(maps.Keys(t), func(a, b string) int { return strings.Compare(sortKey(a), sortKey(b)) })
	var content []byte
	for _, name := range names {
		content = append(content, t[name].Mode+" "+name+"\x00"...)
		content, _ = hex.AppendDecode(content, []byte(t[name].OID)) // The ids came from git.
	}
	return content
}

// differingNames lists the names that one of two trees lacks, or has in another version.
func differingNames(before, after treeEntries) []string {
	var names []string
	for name, version := range before {
		if after[name] != version {
			names = append(names, name)
		}
	}
	for name := range after {
		if _, existed := before[name]; !existed {
			names = append(names, name)
		}
	}
	return names
}

// changes lists the files that differ between two trees, in no order. Prefix is the path of the trees.
func (o *objectReader) changes(prefix, from, to string) ([]Change, error) {
	before, err := o.tree(from)
	if err != nil {
		return nil, err
	}
	after, err := o.tree(to)
	if err != nil {
		return nil, err
	}
	absent := Version{Mode: ModeAbsent, OID: strings.Repeat("0", max(len(from), len(to)))}
	unlessFolder := func(version Version) Version {
		if version.Mode == "" || version.Mode == modeFolder {
			return absent
		}
		return version
	}

	var changes []Change
	for _, name := range differingNames(before, after) {
		if old, next := unlessFolder(before[name]), unlessFolder(after[name]); old != next {
			changes = append(changes, Change{Path: prefix + name, Old: old, New: next})
		}
		inside, err := o.changes(prefix+name+"/", before[name].folderID(), after[name].folderID())
		if err != nil {
			return nil, err
		}
		changes = append(changes, inside...)
	}
	return changes, nil
}
