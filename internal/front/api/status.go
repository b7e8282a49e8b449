package api

import (
	"time"

	"github.com/activework/activework/internal/agents/roster"
	"github.com/activework/activework/internal/branch/landed"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/occupancy"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/worktree/status"
)

// Status is the answer of status.
type Status struct {
	Trunk     string           `json:"trunk"`
	Worktrees []WorktreeStatus `json:"worktrees"`
	Claims    []*ClaimStatus   `json:"claims"`
	Tasks     []Task           `json:"tasks"`
	Main      MainStatus       `json:"main"`
	// Shared is there only if claims are shared.
	Shared *Shared `json:"shared,omitempty"`
	Failure
}

// MainStatus is the state of the main checkout, and of trunk.
type MainStatus struct {
	Changes  int      `json:"changes"`
	Unpushed int      `json:"unpushed"`
	Agents   []*Agent `json:"agents"`
}

// Shared says where the other machines' claims come from, and how old they are.
type Shared struct {
	Remote string `json:"remote"`
	// FetchedAt is null if they have never been fetched.
	FetchedAt *time.Time `json:"fetched_at"`
}

// WorktreeStatus is the state of one linked worktree.
type WorktreeStatus struct {
	Name    string       `json:"name"`
	Path    string       `json:"path"`
	Branch  string       `json:"branch"`
	Claim   *ClaimStatus `json:"claim"`
	Agent   *Agent       `json:"agent"`
	Parent  string       `json:"parent"`
	Pull    *Pull        `json:"pr"`
	Dirty   bool         `json:"dirty"`
	Changes int          `json:"changes"`
	Ahead   int          `json:"ahead"`
	Behind  int          `json:"behind"`
	Landed  bool         `json:"landed"`
	Proof   string       `json:"proof"`
	InUse   []Process    `json:"in_use"`
	Managed bool         `json:"managed"`
	Port    int          `json:"port,omitempty"`
	Trouble problem.Code `json:"trouble,omitempty"`
	Detail  string       `json:"detail,omitempty"`
	Next    string       `json:"next"`

	// Created is zero for a worktree that was made by other means.
	Created         time.Time      `json:"-"`
	Verdict         landed.Verdict `json:"-"`
	HasRunningAgent bool           `json:"-"`
	// LastActive is zero if unknown.
	LastActive time.Time `json:"-"`
	// Ancestors lists Parent, its parent and so on. Tag is the tag that the branch stays on, or "".
	Ancestors []string `json:"-"`
	Tag       string   `json:"-"`
}

// Process is a process that uses a worktree.
type Process struct {
	PID     int    `json:"pid"`
	Command string `json:"command"`
	Cwd     string `json:"cwd,omitempty"`
	Writing string `json:"writing,omitempty"`
	Caller  bool   `json:"caller"`
}

// ClaimStatus is the state of one claim.
type ClaimStatus struct {
	Claim
	Idle        bool `json:"idle"`
	Dead        bool `json:"dead"`
	HasWorktree bool `json:"has_worktree"`

	// Remote is set for another clone's claim, and Machine is where that clone is.
	Remote  bool   `json:"remote"`
	Machine string `json:"machine,omitempty"`
	// Sharing is the claim's state on the remote, if claims are shared. Clash explains what is wrong there.
	Sharing view.Standing `json:"sharing,omitempty"`
	Clash   string        `json:"clash,omitempty"`
	// Unclear says what in the claim's entry could not be understood.
	Unclear string `json:"unclear,omitempty"`
	// OnMain is set if the claim is on the main checkout.
	OnMain bool `json:"-"`
	// HeldByOther is set if the caller does not own the claim.
	HeldByOther bool `json:"-"`
	// Lost is set if the claim survives only in git's lock.
	Lost       bool      `json:"-"`
	LastActive time.Time `json:"-"`
}

// IsLoose reports whether the claim protects no linked worktree.
func (c *ClaimStatus) IsLoose() bool { return !c.HasWorktree || c.OnMain }

// Status describes the worktrees and claims. It leaves the tasks to the caller.
func (f Front) Status(read *status.Status) *Status {
	described := &Status{Trunk: read.Branches.Trunk, Worktrees: Each(read.Worktrees, f.worktreeStatus), Claims: Each(read.Claims, claimStatus)}
	described.Main = MainStatus{
		Changes: read.Main.Changes, Unpushed: read.Main.Unpushed,
		Agents: Each(read.Main.Agents, func(a roster.Agent) *Agent { return NewAgent(&a) }),
	}
	if w := read.View.Workspace; w.SharesClaims() {
		described.Shared = &Shared{Remote: w.Config.ClaimsRemote}
		if at := read.View.Shared.At; !at.IsZero() {
			described.Shared.FetchedAt = new(at.Truncate(time.Second))
		}
	}
	return described
}

func (f Front) worktreeStatus(worktree *status.Worktree) WorktreeStatus {
	stored := worktree.Tree.Record()
	return WorktreeStatus{
		Name:    worktree.Name,
		Path:    worktree.Tree.Path,
		Branch:  worktree.Branch,
		Claim:   claimStatus(worktree.Claim),
		Agent:   NewAgent(worktree.Agent),
		Parent:  worktree.Parent,
		Pull:    newPull(worktree.Pull, worktree.PullAsOf),
		Dirty:   worktree.Dirty(),
		Changes: worktree.Changes,
		Ahead:   worktree.Ahead,
		Behind:  worktree.Behind,
		Landed:  worktree.Verdict.State == landed.Landed,
		Proof:   worktree.Verdict.Proof,
		InUse:   Each(worktree.Users, func(user occupancy.Process) Process { return Process(user) }),
		Managed: worktree.Managed,
		Port:    stored.Port,
		Trouble: worktree.Trouble,
		Detail:  worktree.Detail,
		Next:    f.Step(worktree.Next),
		Created: stored.Created,
		Verdict: worktree.Verdict,

		HasRunningAgent: worktree.Agent != nil && worktree.Agent.IsRunning(),
		LastActive:      worktree.LastActive(),
		Ancestors:       worktree.Ancestors,
		Tag:             worktree.Tag,
	}
}

func claimStatus(claim *status.Claim) *ClaimStatus {
	if claim == nil {
		return nil
	}
	return &ClaimStatus{
		Claim: NewClaim(claim.Claim), Idle: claim.Idle, Dead: claim.Dead, HasWorktree: claim.InWorktree || claim.OnMain,
		Unclear: claim.Doubt, OnMain: claim.OnMain, Lost: !claim.InFile() && claim.Machine == "", LastActive: claim.LastActive,
		Remote: claim.Machine != "", Machine: claim.Machine, Sharing: claim.Standing, Clash: claim.Trouble, HeldByOther: claim.HeldByOther,
	}
}
