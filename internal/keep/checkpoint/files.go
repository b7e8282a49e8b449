package checkpoint

import (
	"cmp"
	"io/fs"
	"slices"

	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/git"
)

// diskFile is what is on disk at a path, or the zero value if there is no file.
// Its OID is "" until the file has been hashed, and stays "" if the file is left out.
type diskFile struct {
	File
	stamp disk.Stamp
	key   stampKey
	// indexOID is the blob that the index has for it, or "".
	indexOID string
	// hidden is set if git status does not look at it.
	hidden  bool
	ignored bool
	// changing is set if it was written while it was read.
	changing bool
	// leftOut says why the file is not saved, or is "".
	leftOut string
}

// fileReader fills in the files of a Reading.
type fileReader struct {
	*Reading
	known knownFiles
}

func (f *fileReader) findEntry(stamper *disk.Stamper, i int) diskFile {
	entry := f.Index[i]
	path := Path(entry.Path)
	furtherStage := i > 0 && f.Index[i-1].Path == entry.Path
	switch {
	case furtherStage:
		return diskFile{}
	case entry.Mode == git.ModeSubmodule && disk.Exists(f.abs(path+"/.git")):
		return omitted(path, "a submodule")
	}
	return f.find(stamper, path, entry)
}

// findOthers looks at what the index does not have.
func (f *fileReader) findOthers(others *walker) {
	stamper := disk.NewStamper(f.checkout.Path)
	defer stamper.Close()
	for _, path := range others.untracked {
		f.found = append(f.found, f.find(stamper, path, git.IndexEntry{}))
	}
	for _, path := range others.ignored {
		if file := f.find(stamper, path, git.IndexEntry{}); file.leftOut == "" && file.stamp.Size <= maxIgnoredSize {
			file.ignored = true
			file.Modified = file.stamp.Modified
			f.found = append(f.found, file)
		}
	}
	for _, left := range others.leftOut {
		f.found = append(f.found, omitted(left.Path, left.Why))
	}
	f.Folders = others.folders
	f.withOthers = others.withOthers
}

// find looks for a file or link. Entry is what the index has for it.
func (f *fileReader) find(stamper *disk.Stamper, path Path, entry git.IndexEntry) diskFile {
	stamp, err := stamper.Stamp(string(path))
	switch {
	case err != nil && !disk.Absent(err):
		return omitted(path, "it cannot be read")
	case err != nil || !stamp.Mode.IsRegular() && stamp.Mode.Type() != fs.ModeSymlink:
		return diskFile{}
	}
	file := diskFile{stamp: stamp, indexOID: entry.OID, hidden: entry.AssumeUnchanged || entry.SkipWorktree || entry.Stage != 0}
	if entry.IntentToAdd { // The index has no blob for it yet.
		file.indexOID = ""
	}
	file.File = File{Path: path, Mode: modeOf(file.stamp)}
	file.key = keyOf(&file)
	f.known.lookUp(&file)
	return file
}

func omitted(path Path, why string) diskFile { return diskFile{File: File{Path: path}, leftOut: why} }

// sortFound fills in Files, Ignored, LeftOut and Changing from the files that were found.
func (r *Reading) sortFound() {
	r.Files = make([]File, 0, len(r.found))
	r.Ignored, r.LeftOut, r.Changing = nil, nil, nil
	r.stateDigest = ""
	for i := range r.found {
		switch file := &r.found[i]; {
		case file.ignored && file.OID != "":
			r.Ignored = append(r.Ignored, file.File)
		case file.ignored:
		case file.OID != "":
			r.Files = append(r.Files, file.File)
			if file.changing {
				r.Changing = append(r.Changing, file.Path)
			}
		case file.leftOut != "":
			r.LeftOut = append(r.LeftOut, Omission{Path: file.Path, Why: file.leftOut})
			addFoldersAbove(r.withOthers, file.Path)
		}
	}
	r.Files = inOrder(r.Files)
	r.Ignored = inOrder(r.Ignored)
	slices.SortFunc(r.LeftOut, func(a, b Omission) int { return cmp.Compare(a.Path, b.Path) })
}

// StampOf returns the stamp that a file had when it was read, if it is among Files.
func (r *Reading) StampOf(path Path) (stamp disk.Stamp, saved bool) {
	if r.stamps == nil {
		r.stamps = make(map[Path]disk.Stamp, len(r.found))
		for _, file := range r.found {
			if file.OID != "" && !file.ignored {
				r.stamps[file.Path] = file.stamp
			}
		}
	}
	stamp, saved = r.stamps[path]
	return stamp, saved
}

func modeOf(stamp disk.Stamp) fs.FileMode {
	if stamp.Mode.Type() == fs.ModeSymlink {
		return fs.ModeSymlink
	}
	return stamp.Mode.Perm()
}
