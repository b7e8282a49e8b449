package cli

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"runtime/debug"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/activework/activework/internal/landed"
	"github.com/activework/activework/internal/occupancy"
	workspace "github.com/activework/activework/internal/operations"
	"github.com/activework/activework/internal/operations/guard"
	"github.com/activework/activework/internal/problem"
	"github.com/activework/activework/internal/runner"
	"github.com/activework/activework/internal/text"
)

type statusJSON struct {
	Trunk     string               `json:"trunk"`
	Worktrees []worktreeStatusJSON `json:"worktrees"`
	Claims    []*claimStatusJSON   `json:"claims"`
	Tasks     []taskJSON           `json:"tasks"`
	failed
}

type worktreeStatusJSON struct {
	Name    string              `json:"name"`
	Path    string              `json:"path"`
	Branch  string              `json:"branch"`
	Claim   *claimStatusJSON    `json:"claim"`
	Dirty   bool                `json:"dirty"`
	Changes int                 `json:"changes"`
	Ahead   int                 `json:"ahead"`
	Behind  int                 `json:"behind"`
	Landed  bool                `json:"landed"`
	Proof   string              `json:"proof"`
	InUse   []occupancy.Process `json:"in_use"`
	Managed bool                `json:"managed"`
	Port    int                 `json:"port,omitempty"`
	Trouble string              `json:"trouble,omitempty"`
	Detail  string              `json:"detail,omitempty"`
	Next    string              `json:"next"`
}

type claimStatusJSON struct {
	claimJSON
	Idle        bool `json:"idle"`
	Dead        bool `json:"dead"`
	HasWorktree bool `json:"has_worktree"`
}

func newClaimStatusJSON(s *workspace.ClaimStatus) *claimStatusJSON {
	if s == nil {
		return nil
	}
	return &claimStatusJSON{newClaimJSON(s.Claim), s.Idle, s.Dead, s.Placed || s.OnMain}
}

func (a *app) statusCommand() *cobra.Command {
	var fetch bool
	cmd := &cobra.Command{
		Use: "status", Aliases: []string{"list", "claims", "worktree-list"},
		Short: "Show every worktree, claim and task, and the next step for each",
		Args:  cobra.NoArgs,
		RunE: a.inRepo(func(ctx context.Context, w *workspace.Workspace, _ string) error {
			// It is left running in loops and reads every claim, so it trades some speed for memory.
			defer debug.SetGCPercent(debug.SetGCPercent(50))
			status, err := w.Status(ctx, fetch)
			if err != nil {
				return err
			}
			tasks, err := runner.Tasks(w)
			if err != nil {
				return err
			}
			if a.json {
				a.answer = &statusJSON{
					Trunk: status.Trunk, Worktrees: each(status.Worktrees, a.worktreeStatusJSON),
					Claims: each(status.Claims, newClaimStatusJSON), Tasks: each(tasks, newTaskJSON),
				}
				return nil
			}
			a.showWorktrees(status.Worktrees)
			a.showLooseClaims(status.Claims)
			a.showRecentTasks(tasks)
			return nil
		}),
	}
	fetchFlag(cmd, &fetch)
	return cmd
}

func (a *app) worktreeStatusJSON(s *workspace.WorktreeStatus) worktreeStatusJSON {
	return worktreeStatusJSON{
		Name: s.Name, Path: s.Path, Branch: s.Branch, Claim: newClaimStatusJSON(s.Claim), Dirty: s.Dirty(), Changes: s.Changes,
		Ahead: s.Verdict.Ahead, Behind: s.Verdict.Behind, Landed: s.Verdict.State == landed.Landed, Proof: s.Verdict.Proof,
		InUse: list(s.Users), Managed: s.Managed, Port: s.Port, Trouble: s.Trouble, Detail: s.Detail, Next: a.nextStep(s.Next),
	}
}

func (a *app) nextStep(next problem.Hint) string {
	return strings.TrimSpace(next.Label + " " + a.command(next))
}

func (a *app) showWorktrees(worktrees []*workspace.WorktreeStatus) {
	if len(worktrees) == 0 {
		a.say("No worktrees", problem.Run("create one", "worktree", "NAME"))
		return
	}
	a.table([]string{"NAME", "OWNER", "AGE", "CHANGES", "AHEAD/BEHIND", "LANDED", "IN USE"}, each(worktrees, a.worktreeRow))
}

func (a *app) worktreeRow(s *workspace.WorktreeStatus) row {
	owner, since := cell{"unclaimed", dim}, s.Created
	var notes []string
	if s.Claim != nil {
		owner, since, notes = cell{cmp.Or(s.Claim.Owner, "claimed"), plain}, s.Claim.ClaimedAt, a.claimNotes(s.Claim)
	}
	changes := cell{"clean", plain}
	switch {
	case s.Changes > 0:
		changes = cell{strconv.Itoa(s.Changes), yellow}
	case s.Dirty() || s.Trouble == guard.Missing:
		changes = cell{"?", red}
	}
	if s.Trouble != "" {
		notes = append(notes, a.note(s.Trouble, s.Detail))
	}
	if s.Verdict.Err != nil {
		notes = append(notes, a.note("unverified", s.Verdict.Err.Error()))
	}
	verdict := [...]cell{landed.Unverified: {"?", red}, landed.Unlanded: {"no", plain}, landed.New: {"new", dim}, landed.Landed: {"yes", green}}[s.Verdict.State]
	return row{
		cells: []cell{
			{s.Name, bold}, owner, {text.Age(since), plain}, changes,
			{fmt.Sprintf("+%d/-%d", s.Verdict.Ahead, s.Verdict.Behind), plain}, verdict, {occupants(s.Users), plain},
		},
		notes: append(notes, a.commandNote("next", a.nextStep(s.Next))),
	}
}

func occupants(users []occupancy.Process) string {
	if len(users) == 0 {
		return "-"
	}
	program, _, _ := strings.Cut(users[0].Command, " ")
	first := fmt.Sprintf("%d %s", users[0].PID, strings.TrimPrefix(filepath.Base(program), "-"))
	if len(users) > 1 {
		return fmt.Sprintf("%s +%d", first, len(users)-1)
	}
	return first
}

func (a *app) claimNotes(c *workspace.ClaimStatus) []string {
	var notes []string
	if c.Task != "" {
		notes = append(notes, a.note("task", c.Task))
	}
	switch {
	case c.Dead:
		notes = append(notes, a.note("dead", fmt.Sprintf("its process %d has ended", c.PID)))
	case c.Idle:
		notes = append(notes, a.note("idle", "no activity for "+text.Age(c.LastActive)))
	}
	if !c.InFile() {
		notes = append(notes, a.note("lost", "the claim is only in git's lock; doctor --fix rebuilds it"))
	}
	return notes
}

// showLooseClaims lists the claims that protect no linked worktree.
func (a *app) showLooseClaims(all []*workspace.ClaimStatus) {
	var rows []row
	for _, c := range all {
		if c.Placed {
			continue
		}
		where := cell{"no worktree", yellow}
		if c.OnMain {
			where = cell{"main checkout", plain}
		}
		rows = append(rows, row{
			cells: []cell{{c.ID, bold}, {cmp.Or(c.Owner, "?"), plain}, {text.Age(c.ClaimedAt), plain}, where},
			notes: append(a.claimNotes(c), a.commandNote("next", "when done, "+a.command(problem.Run("", "release", c.ID)))),
		})
	}
	if len(rows) > 0 {
		a.say("")
		a.table([]string{"CLAIM", "OWNER", "AGE", "WHERE"}, rows)
	}
}
