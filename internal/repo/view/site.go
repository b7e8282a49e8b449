package view

import "strconv"

// Site is a worktree as the commands that run in it see it.
type Site struct {
	Name, Path, Branch string
	// Port is the first of ten ports that no other worktree has, or 0 if it has none yet.
	Port int
	// Slug names its services. No other worktree on the machine has it.
	Slug string
	// Root is the main checkout.
	Root string
	// Owner is who the commands act as. If it is "", AW_OWNER is not set.
	Owner string
	// ClaimPID is the value of --pid, or 0. The commands inherit it as AW_CLAIM_PID.
	ClaimPID int
	// Marks are further NAME=VALUE entries for the environment, by which the processes can be found.
	Marks []string
}

// SiteOf describes a worktree for the commands that run in it.
func (v *View) SiteOf(tree *Tree) Site {
	return Site{
		Name: v.NameOf(tree), Path: tree.Path, Branch: tree.Branch, Port: tree.Record().Port, Slug: tree.Slug(),
		Root: v.Workspace.Repo.Root, Owner: v.Workspace.Owner, ClaimPID: v.Workspace.ClaimPID,
	}
}

// Anonymous returns the site without a name, branch, port, slug or owner. A spare has none of those yet.
func (s Site) Anonymous() Site {
	return Site{Path: s.Path, Root: s.Root, Marks: append([]string{"AW_OWNER="}, s.Marks...)}
}

// Env returns the variables that describe the site.
func (s Site) Env() []string {
	env := []string{
		"AW_NAME=" + s.Name, "AW_WORKTREE=" + s.Path, "AW_BRANCH=" + s.Branch,
		"AW_ROOT=" + s.Root, "AW_PORT=" + strconv.Itoa(s.Port), "AW_SLUG=" + s.Slug,
	}
	if s.Owner != "" {
		env = append(env, "AW_OWNER="+s.Owner)
	}
	if s.ClaimPID != 0 {
		env = append(env, "AW_CLAIM_PID="+strconv.Itoa(s.ClaimPID))
	}
	return append(env, s.Marks...)
}
