package git

import (
	"context"
	"crypto/sha256"
	"hash"
	"strings"
)

// Fingerprint is what a rebase keeps of a commit. Unlike git's patch id, it tells apart changes that differ only in spaces.
type Fingerprint struct {
	Change, Message [sha256.Size]byte
}

// Fingerprints returns the Fingerprint of each of some commits, by its id.
func (g Git) Fingerprints(ctx context.Context, commits []Commit) (map[string]Fingerprint, error) {
	prints := map[string]Fingerprint{}
	hashers := map[string]*patchHasher{}
	err := g.eachPatchLine(ctx, commits, func(commit, line string) {
		if hashers[commit] == nil {
			hashers[commit] = &patchHasher{change: sha256.New(), message: sha256.New()}
		}
		hashers[commit].add(line)
	})
	if err != nil {
		return nil, err
	}
	for _, commit := range commits {
		hasher := hashers[commit.OID]
		if hasher == nil {
			return nil, unexpected("diff-tree", "nothing for "+commit.OID)
		}
		prints[commit.OID] = Fingerprint{Change: [sha256.Size]byte(hasher.change.Sum(nil)), Message: [sha256.Size]byte(hasher.message.Sum(nil))}
	}
	return prints, nil
}

// patchHasher reads one commit as diff-tree prints it: its headers, its indented message, and its patch.
type patchHasher struct {
	change, message hash.Hash
	inPatch         bool
	// blobs is the line that names the two versions of the current file.
	blobs string
}

func (h *patchHasher) add(line string) {
	h.inPatch = h.inPatch || strings.HasPrefix(line, "diff ")
	switch {
	case !h.inPatch:
		if strings.HasPrefix(line, "    ") {
			h.message.Write([]byte(line + "\n"))
		}
	case strings.HasPrefix(line, "index "):
		h.blobs = line
	case strings.HasPrefix(line, "Binary files "):
		h.change.Write([]byte(h.blobs + "\n"))
	case line != "" && !strings.HasPrefix(line, "@@"): // Line numbers move in a rebase.
		h.change.Write([]byte(line + "\n"))
	}
}
