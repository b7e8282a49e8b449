package git

import (
	"context"
	"fmt"
	"io/fs"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/activework/activework/internal/sys/disk"
)

// Worktree is one entry of git's registry.
type Worktree struct {
	// Admin is the worktree's own git directory.
	Admin string
	Path  string
	Main  bool
	// Branch is checked out here. It is "" if HEAD is detached, and Detached is then the commit.
	Branch     string
	Detached   string
	Locked     bool
	LockReason string
}

// Worktrees lists the main checkout, if there is one, and then the linked
// worktrees. It reads the registry itself, because "git worktree list" omits
// the admin directories and dies on an entry that is being written.
func (r *Repo) Worktrees(ctx context.Context) ([]Worktree, error) {
	var trees []Worktree
	if !r.Bare {
		main := Worktree{Admin: r.Common, Path: r.Root, Main: true}
		if err := r.ReadHead(ctx, &main); err != nil {
			return nil, err
		}
		trees = append(trees, main)
	}
	ids, err := disk.List(r.Registry())
	if err != nil {
		return nil, fmt.Errorf("list the worktrees: %w", err)
	}
	folders := disk.PathResolver{}
	for _, id := range ids {
		tree, err := r.readWorktree(ctx, filepath.Join(r.Registry(), id))
		if disk.Absent(err) {
			continue
		}
		if err != nil {
			return nil, err
		}
		tree.Path = folders.RealParent(tree.Path)
		trees = append(trees, tree)
	}
	return trees, nil
}

// BranchUsers maps each branch that a worktree depends on to that worktree's path.
// The branch at a bare repository's HEAD is included, since deleting it would leave HEAD dangling.
func (r *Repo) BranchUsers(ctx context.Context) (map[string]string, error) {
	worktrees, err := r.Worktrees(ctx)
	if err != nil {
		return nil, err
	}
	if r.Bare {
		head := Worktree{Admin: r.Common, Path: r.Common, Main: true}
		if err := r.ReadHead(ctx, &head); err != nil {
			return nil, err
		}
		worktrees = append(worktrees, head)
	}
	return BranchUsers(worktrees)
}

// Registry is the folder of the linked worktrees' admin directories.
func (r *Repo) Registry() string { return filepath.Join(r.Common, "worktrees") }

// UnusedAdminDir returns an unused path for an admin directory. If the name is taken, it adds a number.
func (r *Repo) UnusedAdminDir(name string) string {
	admin := filepath.Join(r.Registry(), name)
	for i := 1; disk.Exists(admin); i++ {
		admin = filepath.Join(r.Registry(), name+strconv.Itoa(i))
	}
	return admin
}

func (r *Repo) readWorktree(ctx context.Context, admin string) (Worktree, error) {
	tree := Worktree{Admin: admin}
	pointer, err := readLine(filepath.Join(admin, "gitdir"))
	if err != nil {
		return tree, err
	}
	if pointer == "" {
		return tree, fs.ErrNotExist
	}
	tree.Path = filepath.Dir(disk.Abs(admin, pointer))
	tree.LockReason, err = readLine(filepath.Join(admin, "locked"))
	if err != nil && !disk.Absent(err) {
		return tree, err
	}
	tree.Locked = err == nil
	if err := r.ReadHead(ctx, &tree); err != nil && !disk.Absent(err) {
		return tree, err
	}
	return tree, nil
}

// ReadHead sets Branch or Detached from the worktree's admin directory.
func (r *Repo) ReadHead(ctx context.Context, tree *Worktree) error {
	head, err := readLine(filepath.Join(tree.Admin, "HEAD"))
	if err != nil {
		return err
	}
	if head == "ref: "+Heads+".invalid" { // The placeholder of a reftable repository.
		head, err = r.InGitDir(tree.Admin).headFromReftable(ctx)
	}
	if err != nil && !tree.Main && !disk.Exists(filepath.Join(tree.Admin, "commondir")) {
		return fs.ErrNotExist // The worktree is being added or removed.
	}
	if err != nil {
		return err
	}
	if ref, symbolic := strings.CutPrefix(head, "ref: "); symbolic {
		tree.Branch = strings.TrimPrefix(ref, Heads)
	} else {
		tree.Detached = head
	}
	return nil
}

// headFromReftable asks git for HEAD, and returns it in the form of a HEAD file.
func (g Git) headFromReftable(ctx context.Context) (string, error) {
	ref, err := g.read(ctx, "symbolic-ref", "--quiet", "HEAD")
	if saidNo(err) {
		return g.ResolveCommit(ctx, "HEAD")
	}
	return "ref: " + ref, err
}

func readLine(path string) (string, error) {
	data, err := disk.Read(path)
	return strings.TrimRight(string(data), "\r\n"), err
}

// Lock does what "git worktree lock" does, in one atomic step. It leaves a lock
// alone that someone has added since w was read.
func (w Worktree) Lock(reason string) error {
	path := filepath.Join(w.Admin, "locked")
	if !w.Locked && disk.Exists(path) {
		return nil
	}
	return disk.Write(path, []byte(reason+"\n"), disk.WriteOptions{Volatile: true})
}

// Unlock removes the worktree's lock, unless the lock's reason has changed since w was read.
func (w Worktree) Unlock() error {
	path := filepath.Join(w.Admin, "locked")
	reason, err := readLine(path)
	if disk.Absent(err) || err == nil && reason != w.LockReason {
		return nil
	}
	if err != nil {
		return err
	}
	return disk.Remove(path)
}

// CurrentBranch returns the branch that is checked out, or "".
func (g Git) CurrentBranch(ctx context.Context) (string, error) {
	return g.read(ctx, "branch", "--show-current")
}
