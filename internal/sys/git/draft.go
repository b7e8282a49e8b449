package git

import (
	"bytes"
	"compress/zlib"
	"context"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"maps"
)

// draft is some new trees and commits. It makes them in memory, and has git store them all with one process.
type draft struct {
	repo *Repo
	// idLength is the length of the repository's object ids.
	idLength int
	unstored []object
	trees    map[string]treeEntries
}

func newDraft(repo *Repo, idLength int) *draft {
	return &draft{repo: repo, idLength: idLength, trees: map[string]treeEntries{}}
}

// add returns the id of a new object. Git does not have the object until store is called.
func (d *draft) add(kind string, content []byte) string {
	hash := newHash(d.idLength)
	_, _ = fmt.Fprintf(hash, "%s %d\x00%s", kind, len(content), content)
	id := hex.EncodeToString(hash.Sum(nil))
	d.unstored = append(d.unstored, object{Object: Object{OID: id, Type: kind}, content: content})
	return id
}

// addScratchCommit makes a commit that is only an input to a merge. It never goes on a branch.
func (d *draft) addScratchCommit(tree, parent string) string {
	const who = standInName + " <" + standInEmail + "> 0 +0000"
	return d.add("commit", fmt.Appendf(nil, "tree %s\nparent %s\nauthor %s\ncommitter %[3]s\n\nactivework\n", tree, parent, who))
}

func (d *draft) tree(id string) (treeEntries, error) {
	if entries, drafted := d.trees[id]; drafted {
		return entries, nil
	}
	return d.repo.reader.tree(id)
}

// combine applies the change from base to theirs to the tree ours. It works only where the two sides have changed
// different files, and neither has deleted a folder that the other has changed. No rename, attribute or merge
// driver can matter then, so the result is what git would give. Otherwise combined is false, and git must merge.
func (d *draft) combine(base, ours, theirs string) (tree string, combined bool, err error) {
	switch base {
	case ours:
		return theirs, true, nil
	case theirs:
		return ours, true, nil
	}
	entries, combined, err := d.combineEntries(base, ours, theirs)
	if !combined {
		return "", false, err
	}
	return d.addTree(entries), true, nil
}

func (d *draft) addTree(entries treeEntries) string {
	id := d.add("tree", entries.encode())
	d.trees[id] = entries
	return id
}

func (d *draft) combineEntries(baseID, oursID, theirsID string) (result treeEntries, combined bool, err error) {
	var base, ours, theirs treeEntries
	if base, err = d.tree(baseID); err != nil {
		return nil, false, err
	}
	if ours, err = d.tree(oursID); err != nil {
		return nil, false, err
	}
	if theirs, err = d.tree(theirsID); err != nil {
		return nil, false, err
	}

	result = maps.Clone(ours)
	for _, name := range differingNames(base, theirs) {
		wanted := theirs[name]
		if ours[name] != base[name] {
			if ours[name].folderID() == "" || theirs[name].folderID() == "" || base[name].folderID() == "" {
				return nil, false, nil
			}
			inside, combined, err := d.combineEntries(base[name].OID, ours[name].OID, theirs[name].OID)
			if !combined || len(inside) == 0 {
				return nil, false, err
			}
			wanted.OID = d.addTree(inside)
		}
		result[name] = wanted
		if wanted.Mode == "" {
			delete(result, name)
		}
	}
	return result, true, nil
}

// store hands the new objects to git.
func (d *draft) store(ctx context.Context) error {
	if len(d.unstored) == 0 {
		return nil
	}
	unpack := call{args: []string{"unpack-objects", "-q"}, input: bytes.NewReader(d.pack()), writes: true}
	if _, err := d.repo.run(ctx, unpack); err != nil {
		return fmt.Errorf("store the new commits: %w", err)
	}
	d.unstored = nil
	return nil
}

// pack returns the unstored objects in the format of gitformat-pack(5).
func (d *draft) pack() []byte {
	typeCodes := map[string]byte{"commit": 1, "tree": 2}
	pack := bytes.NewBufferString("PACK\x00\x00\x00\x02")
	pack.Write(binary.BigEndian.AppendUint32(nil, uint32(len(d.unstored))))
	deflater, _ := zlib.NewWriterLevel(pack, zlib.NoCompression) // The level is valid.
	for _, each := range d.unstored {
		// The first byte has the type and the size's lowest four bits. Its top bit says that more of the size follows.
		size := uint64(len(each.content))
		pack.WriteByte(0x80 | typeCodes[each.Type]<<4 | byte(size&0x0f))
		pack.Write(binary.AppendUvarint(nil, size>>4))
		deflater.Reset(pack)
		_, _ = deflater.Write(each.content) // A buffer takes every write.
		_ = deflater.Close()
	}
	checksum := newHash(d.idLength)
	checksum.Write(pack.Bytes())
	return checksum.Sum(pack.Bytes())
}
