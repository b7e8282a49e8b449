package operations

import (
	"context"
	"errors"
	"hash/crc32"
	"slices"
	"strconv"

	"github.com/activework/activework/internal/git"
	"github.com/activework/activework/internal/operations/guard"
	"github.com/activework/activework/internal/problem"
	"github.com/activework/activework/internal/state"
)

// Site is a worktree as the commands that run in it see it.
type Site struct {
	Name, Path, Branch string
	// Port is the first of ten ports that no other worktree has.
	Port int
	Main bool

	root, owner string
	// marks are further entries for the environment.
	marks []string
}

func (s Site) marked(entries ...string) Site {
	s.marks = slices.DeleteFunc(entries, func(entry string) bool { return entry == "" })
	return s
}

// Env returns the variables that describe the site.
func (s Site) Env() []string {
	return append([]string{
		"AW_NAME=" + s.Name, "AW_WORKTREE=" + s.Path, "AW_BRANCH=" + s.Branch, "AW_ROOT=" + s.root,
		"AW_OWNER=" + s.owner, "AW_PORT=" + strconv.Itoa(s.Port),
	}, s.marks...)
}

func (v *view) site(t *tree) Site {
	return Site{
		Name: v.nameOf(t), Path: t.Path, Branch: t.Branch, Port: t.record().Port, Main: t.Main,
		root: v.w.repo.Root, owner: v.w.owner,
	}
}

// siteOf is site for a worktree that may have no port yet.
func (w *Workspace) siteOf(ctx context.Context, v *view, t *tree) (Site, error) {
	site := v.site(t)
	if site.Port != 0 {
		return site, nil
	}
	err := w.change(ctx, func(tx *tx) error {
		for _, now := range tx.all() {
			if now.Admin == t.Admin {
				err := tx.assignPort(now)
				site.Port = now.record().Port
				return err
			}
		}
		return notFound(site.Name)
	})
	return site, err
}

// Ports lie below the range that systems hand out to clients.
const (
	firstPort  = 10000
	portsEach  = 10
	portBlocks = 2200
)

// assignPort gives the worktree a block of ports, unless it has one to itself.
// Each repository starts at a block of its own, so that two rarely collide.
func (tx *tx) assignPort(t *tree) error {
	taken := map[int]bool{0: true}
	for _, other := range tx.all() {
		if other != t {
			taken[other.record().Port] = true
		}
	}
	port, start := t.record().Port, int(crc32.ChecksumIEEE([]byte(tx.w.repo.Common))%portBlocks)
	for i := 0; taken[port]; i++ {
		if i == portBlocks {
			return errors.New("every block of ports is taken: remove some worktrees")
		}
		port = firstPort + (start+i)%portBlocks*portsEach
	}
	return t.updateRecord(func(r *state.Worktree) { r.Port = port })
}

// LocateOptions adjust Locate.
type LocateOptions struct {
	// Command is the one to suggest if the name is ambiguous.
	Command string
	// Port makes sure that the site has one.
	Port bool
	// Here asks for the checkout that the caller is in, even the main one.
	Here bool
}

// Locate finds an existing worktree by name.
func (w *Workspace) Locate(ctx context.Context, name string, opts LocateOptions) (Site, error) {
	v, err := w.look(ctx)
	if err != nil {
		return Site{}, err
	}
	picked := target{tree: v.here()}
	if !opts.Here {
		if picked, err = v.pick(name, opts.Command); err != nil {
			return Site{}, err
		}
	} else if picked.tree == nil && w.husk == "" {
		picked.tree = v.main
	}
	if picked.tree == nil {
		return Site{}, notFound(picked.name)
	}
	if err := v.usable(picked.tree); err != nil {
		return Site{}, err
	}
	if opts.Port {
		return w.siteOf(ctx, v, picked.tree)
	}
	return v.site(picked.tree), nil
}

// usable refuses a worktree whose folder is gone or is no longer that worktree.
func (v *view) usable(t *tree) error {
	switch link, why := v.link(t); link {
	case git.Missing:
		return problem.New(problem.Refused, guard.Missing, "Worktree %s is registered at %s, but the folder is gone", v.nameOf(t), t.Path).
			Hint(problem.Run("unregister it", "release-and-cleanup", v.nameOf(t)))
	case git.Broken:
		return problem.New(problem.Refused, guard.Broken, "Worktree %s is broken: %s", v.nameOf(t), why).Hint(problem.Run("repair it", "doctor", "--fix"))
	}
	return nil
}
