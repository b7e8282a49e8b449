package git

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"hash"
	"slices"
	"strings"
)

// Fingerprint is what a rebase keeps of a commit. Git's patch id will not do: it changes when trunk edits a nearby
// line, and it stays the same when only spaces or the message change.
type Fingerprint struct {
	// Patch is a digest of the patch without its context, or "" for a commit that changes nothing.
	Patch string
	// Message is a digest of the author, the author date and the message.
	Message string
}

// Fingerprints returns the Fingerprint of each of some commits, by its id. A merge has no Patch.
func (g Git) Fingerprints(ctx context.Context, commits []string) (map[string]Fingerprint, error) {
	if len(commits) == 0 {
		return nil, nil
	}
	commits = slices.Compact(slices.Sorted(slices.Values(commits)))
	args := []string{
		"diff-tree", "--stdin", "--always", "--root", "--pretty=raw", "--encoding=UTF-8", "--no-show-signature",
		"-p", "-U0", "--full-index", "--no-renames", "--ignore-submodules=none",
	}
	hashers := map[string]*patchHasher{}
	var current *patchHasher
	err := g.start(ctx, call{args: args, stdin: terminated(commits, "\n")}).eachLine(func(line string) error {
		if commit, starts := strings.CutPrefix(line, "commit "); starts {
			current = &patchHasher{patch: sha256.New(), message: sha256.New()}
			hashers[commit] = current
			return nil
		}
		if current == nil {
			return unexpected("diff-tree", line)
		}
		current.add(line)
		return nil
	})
	if err != nil {
		return nil, err
	}
	prints := map[string]Fingerprint{}
	for _, commit := range commits {
		prints[commit] = Fingerprint{Message: commit} // Git prints nothing for a merge.
		if hasher := hashers[commit]; hasher != nil {
			prints[commit] = hasher.fingerprint()
		}
	}
	return prints, nil
}

// patchHasher reads one commit as diff-tree prints it: its headers, its indented message, and its patch.
type patchHasher struct {
	patch, message hash.Hash
	inPatch        bool
	// blobs is the line that names the two versions of the current file.
	blobs string
}

func (h *patchHasher) add(line string) {
	h.inPatch = h.inPatch || strings.HasPrefix(line, "diff ")
	switch {
	case !h.inPatch:
		if strings.HasPrefix(line, "    ") || strings.HasPrefix(line, "author ") {
			h.message.Write([]byte(line + "\n"))
		}
	case strings.HasPrefix(line, "index "):
		h.blobs = line
	case strings.HasPrefix(line, "Binary files "):
		h.patch.Write([]byte(h.blobs + "\n"))
	case line != "" && !strings.HasPrefix(line, "@@"): // Line numbers move in a rebase.
		h.patch.Write([]byte(line + "\n"))
	}
}

func (h *patchHasher) fingerprint() Fingerprint {
	found := Fingerprint{Message: shortDigest(h.message.Sum(nil))}
	if h.inPatch {
		found.Patch = shortDigest(h.patch.Sum(nil))
	}
	return found
}

// IdentityDigest returns a digest of the commit's Identity, which can be stored without its subject.
func (c Commit) IdentityDigest() string {
	digest := sha256.Sum256([]byte(c.Identity))
	return shortDigest(digest[:])
}

func shortDigest(digest []byte) string { return hex.EncodeToString(digest[:12]) }
