package conflicts

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/activework/activework/internal/branch/landed"
	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/git"
)

// WhoChanged returns the other checkouts that have changed one file, with work
// that has not landed. It runs before each of an agent's edits, so it runs git as little as possible.
func WhoChanged(ctx context.Context, v *view.View, here *view.Tree, path string) ([]*view.Tree, error) {
	others := view.Select(v.AllTrees(), func(tree *view.Tree) bool { return tree != here })
	if len(others) == 0 {
		return nil, nil
	}
	others, err := withAnotherVersion(ctx, v, here, others, path)
	if err != nil || len(others) == 0 {
		return nil, err
	}

	revisions := []string{revisionOf(here)}
	for _, tree := range others {
		revisions = append(revisions, revisionOf(tree))
	}
	committed, err := v.Workspace.Repo.BlobsAt(ctx, revisions, path)
	if err != nil {
		return nil, fmt.Errorf("look up %s in the other checkouts: %w", path, err)
	}
	var changed, otherCommit []*view.Tree
	for i, tree := range others {
		edited, err := isEdited(ctx, v, tree, path, committed[i+1])
		switch {
		case err != nil:
			return nil, err
		case edited:
			changed = append(changed, tree)
		case committed[i+1] != committed[0]:
			otherCommit = append(otherCommit, tree)
		}
	}
	unlanded, err := withUnlandedChange(ctx, v, here, otherCommit, path)
	return append(changed, unlanded...), err
}

func revisionOf(tree *view.Tree) string {
	if tree.Branch == "" {
		return tree.Detached
	}
	return git.Heads + tree.Branch
}

// withAnotherVersion leaves out the checkouts whose file equals the version that is committed
// here, as most do. It returns nothing if every checkout's file equals the file on disk here.
func withAnotherVersion(ctx context.Context, v *view.View, here *view.Tree, others []*view.Tree, path string) ([]*view.Tree, error) {
	ours := blobOnDisk(here, path, sha1Length)
	theirs := make([]string, len(others))
	for i, tree := range others {
		theirs[i] = blobOnDisk(tree, path, sha1Length)
	}
	if !slices.ContainsFunc(theirs, func(blob string) bool { return blob != ours }) {
		return nil, nil
	}

	committed, err := v.Workspace.Repo.BlobsAt(ctx, []string{revisionOf(here)}, path)
	if err != nil {
		return nil, fmt.Errorf("look up the committed %s: %w", path, err)
	}
	var differing []*view.Tree
	for i, tree := range others {
		if theirs[i] != committed[0] && !tree.Record().Scratch {
			differing = append(differing, tree)
		}
	}
	return differing, nil
}

const sha1Length = 40

// maxCompared is the size above which a file is not read.
const maxCompared = 1 << 20

// blobOnDisk returns the id that a checkout's file has as a blob. It is "" if there
// is no such file. For a large file or a link, it returns the size in place of an id.
func blobOnDisk(tree *view.Tree, path string, idLength int) string {
	abs := filepath.Join(tree.Path, path)
	info, err := os.Lstat(abs)
	if err != nil || info.IsDir() {
		return ""
	}
	if !info.Mode().IsRegular() || info.Size() > maxCompared {
		return "size " + strconv.FormatInt(info.Size(), 10)
	}
	content, _ := disk.Read(abs)
	id, _ := git.BlobID(bytes.NewReader(content), info.Size(), idLength)
	return id
}

// isEdited reports whether a checkout has an uncommitted change to a file. Git is
// asked only if the bytes differ from the committed blob, since a filter may explain the difference.
func isEdited(ctx context.Context, v *view.View, tree *view.Tree, path, committed string) (bool, error) {
	if blobOnDisk(tree, path, cmp.Or(len(committed), sha1Length)) == committed || v.CheckUsable(tree) != nil {
		return false, nil //nolint:nilerr // A checkout that git cannot use has no change to tell of.
	}
	return v.Workspace.Repo.Pinned(tree.Admin, tree.Path).IsChanged(ctx, path)
}

// withUnlandedChange returns the checkouts that have a commit to the file which neither trunk nor here has.
func withUnlandedChange(ctx context.Context, v *view.View, here *view.Tree, trees []*view.Tree, path string) ([]*view.Tree, error) {
	if len(trees) == 0 {
		return nil, nil
	}
	branches, err := trunk.List(ctx, v.Workspace)
	if err != nil {
		return nil, err
	}
	tipOf := func(tree *view.Tree) string { return cmp.Or(branches.Tip(tree.Branch), tree.Detached) }
	trees = view.Select(trees, func(tree *view.Tree) bool { return tipOf(tree) != "" })
	known := branches.TrunkTips()
	if tipOf(here) != "" {
		known = append(known, tipOf(here))
	}
	touches := func(trees ...*view.Tree) (bool, error) {
		var tips []string
		for _, tree := range trees {
			tips = append(tips, tipOf(tree))
		}
		commits, err := v.Workspace.Repo.CommitsChanging(ctx, tips, known, path)
		return len(commits) > 0, err
	}
	if touched, err := touches(trees...); !touched {
		return nil, err
	}

	var found []*view.Tree
	for _, tree := range trees {
		touched, err := touches(tree)
		if err != nil {
			return nil, err
		}
		if touched && branches.CachingJudge().VerdictOnCommit(ctx, tipOf(tree)).State != landed.Landed {
			found = append(found, tree)
		}
	}
	return found, nil
}
