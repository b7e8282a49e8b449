package git

import (
	"context"
	"crypto/sha256"
	"hash"
	"slices"
	"strings"
)

// Fingerprint is what a rebase keeps of a commit. Unlike git's patch id, it tells apart changes that differ only in spaces.
type Fingerprint struct {
	Change, Message [sha256.Size]byte
}

// Fingerprints returns the Fingerprint of each of some commits, by its id.
func (g Git) Fingerprints(ctx context.Context, commits []Commit) (map[string]Fingerprint, error) {
	prints := map[string]Fingerprint{}
	if len(commits) == 0 {
		return prints, nil
	}
	var input strings.Builder
	for _, commit := range commits {
		input.WriteString(commit.OID + "\n")
	}
	args := []string{"diff-tree", "--stdin", "--always", "--root", "--pretty=raw", "--no-show-signature", "-p", "-U1", "--full-index", "--no-renames", "--ignore-submodules=none"}
	hashers := map[string]*patchHasher{}
	var current *patchHasher
	err := g.start(ctx, call{args: args, stdin: input.String()}).eachLine(func(line string) error {
		if commit, starts := strings.CutPrefix(line, "commit "); starts {
			current = &patchHasher{change: sha256.New(), message: sha256.New()}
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
	// blobs is the line that names the two versions of the present file.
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

// OnlyAddsTo reports whether a commit's newer version has every line of the files that the older one touches.
func (g Git) OnlyAddsTo(ctx context.Context, older, newer string) (bool, error) {
	touched, err := g.query(ctx, "diff-tree", "-r", "--root", "--no-commit-id", "--no-renames", "--name-only", older, "--").lines()
	if err != nil {
		return false, err
	}
	counts, err := g.query(ctx, "diff-tree", "-r", "--no-renames", "--numstat", older, newer, "--").lines()
	if err != nil {
		return false, err
	}
	for _, line := range counts {
		fields := strings.SplitN(line, "\t", 3)
		if len(fields) != 3 {
			return false, unexpected("diff-tree", line)
		}
		added, deleted, path := fields[0], fields[1], fields[2]
		if slices.Contains(touched, path) && (deleted != "0" || added == "0") { // A binary file's counts are dashes.
			return false, nil
		}
	}
	return true, nil
}
