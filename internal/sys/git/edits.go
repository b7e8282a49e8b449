package git

import (
	"context"
	"slices"
	"strings"
)

// Edit is one thing that a commit does to a file: it adds or deletes a line, sets the mode, or replaces binary content.
type Edit struct {
	// File is the heading of the file's patch.
	File, What string
}

// Edits is a set of edits. An edit has no line number, because a rebase changes line numbers.
type Edits map[Edit]bool

// Edits returns the edits of each commit, by the commit's id.
func (g Git) Edits(ctx context.Context, commits []Commit) (map[string]Edits, error) {
	all := map[string]Edits{}
	var current, file, blobs string
	inHunk := false
	err := g.eachPatchLine(ctx, commits, func(commit, line string) {
		if commit != current {
			current = commit
			file = ""
			all[commit] = Edits{}
		}
		switch {
		case strings.HasPrefix(line, "diff "):
			file = line
			inHunk = false
		case file == "": // The commit's headers and message.
		case strings.HasPrefix(line, "@@"):
			inHunk = true
		case strings.HasPrefix(line, "index "):
			blobs = line
		case strings.HasPrefix(line, "Binary files "):
			all[commit][Edit{File: file, What: blobs}] = true
		case inHunk && changesLine(line), !inHunk && changesMode(line):
			all[commit][Edit{File: file, What: line}] = true
		}
	})
	return all, err
}

// changesLine reports whether a line of a hunk adds or deletes more than spaces.
func changesLine(line string) bool {
	return (strings.HasPrefix(line, "+") || strings.HasPrefix(line, "-")) && strings.TrimSpace(line[1:]) != ""
}

func changesMode(line string) bool {
	return strings.HasPrefix(line, "new ") || strings.HasPrefix(line, "deleted ")
}

// Without returns the edits that are in none of the other sets.
func (e Edits) Without(others ...Edits) Edits {
	rest := Edits{}
	for edit := range e {
		if !slices.ContainsFunc(others, func(other Edits) bool { return other[edit] }) {
			rest[edit] = true
		}
	}
	return rest
}

// CoversAFileOf reports whether, for at least one file, e contains all of other's edits to that file.
func (e Edits) CoversAFileOf(other Edits) bool {
	isIncomplete := map[string]bool{}
	for edit := range other.Without(e) {
		isIncomplete[edit.File] = true
	}
	for edit := range other {
		if !isIncomplete[edit.File] {
			return true
		}
	}
	return false
}

// eachPatchLine streams the headers, the indented message and the patch of each of some commits.
func (g Git) eachPatchLine(ctx context.Context, commits []Commit, visit func(commit, line string)) error {
	if len(commits) == 0 {
		return nil
	}
	var ids []string
	for _, commit := range commits {
		ids = append(ids, commit.OID)
	}
	slices.Sort(ids)
	args := []string{"diff-tree", "--stdin", "--always", "--root", "--pretty=raw", "--no-show-signature", "-p", "-U1", "--full-index", "--no-renames", "--ignore-submodules=none"}
	current := ""
	return g.start(ctx, call{args: args, stdin: terminated(slices.Compact(ids), "\n")}).eachLine(func(line string) error {
		if commit, starts := strings.CutPrefix(line, "commit "); starts {
			current = commit
			return nil
		}
		if current == "" {
			return unexpected("diff-tree", line)
		}
		visit(current, line)
		return nil
	})
}
