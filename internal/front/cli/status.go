package cli

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/activework/activework/internal/branch/landed"
	"github.com/activework/activework/internal/front/api"
	"github.com/activework/activework/internal/front/app"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/text"
)

func (c *invocation) statusCommand() *cobra.Command {
	var req app.StatusRequest
	cmd := &cobra.Command{
		Use:     "status",
		Aliases: []string{"list", "claims", "worktree-list"},
		Short:   "Show every worktree, claim and task, and the next step for each",
		Args:    cobra.NoArgs,
		RunE: c.inRepo(func(ctx context.Context, session *app.Session, _ []string) error {
			status, err := session.Status(ctx, req)
			present(c, status, c.showStatus)
			return err
		}),
	}
	fetchFlag(cmd, &req.Fetch)
	return cmd
}

func (c *invocation) showStatus(status *api.Status) {
	if c.quiet { // Laying out thousands of rows takes time.
		return
	}
	if len(status.Worktrees) == 0 {
		c.say("No worktrees", problem.Run("create one", "worktree", "NAME"))
	} else {
		header := []string{"NAME", "OWNER", "AGE", "CHANGES", "+/-", "LANDED", "IN USE", "PORT"}
		c.table(header, api.Each(asTree(urgentFirst(status.Worktrees)), c.worktreeRow))
	}
	c.showMain(status)
	c.showLooseClaims(status.Claims)
	c.showRecentTasks(status.Tasks)
	c.showCopyAge(status.Shared)
}

// urgentFirst orders worktrees by how much their agents need a person.
// A branch counts as urgent as the most urgent branch that is stacked on it, so that a stack moves up as a whole.
func urgentFirst(worktrees []api.WorktreeStatus) []api.WorktreeStatus {
	mostUrgentDescendant := map[string]int{}
	for _, worktree := range worktrees {
		own := worktree.Agent.Urgency()
		for _, ancestor := range worktree.Ancestors {
			if known, found := mostUrgentDescendant[ancestor]; !found || own < known {
				mostUrgentDescendant[ancestor] = own
			}
		}
	}
	urgency := func(worktree api.WorktreeStatus) int {
		own := worktree.Agent.Urgency()
		if descendant, found := mostUrgentDescendant[worktree.Branch]; found {
			return min(descendant, own)
		}
		return own
	}
	byUrgency := func(a, b api.WorktreeStatus) int { return cmp.Compare(urgency(a), urgency(b)) }
	return slices.SortedStableFunc(slices.Values(worktrees), byUrgency)
}

// showMain reports the main checkout's uncommitted work and agents, and trunk's unpushed commits.
func (c *invocation) showMain(status *api.Status) {
	if status.Main.Changes > 0 {
		c.say("The main checkout has uncommitted work in " + text.Count(status.Main.Changes, "file"))
	}
	if status.Main.Unpushed > 0 {
		c.say(status.Trunk + " has " + text.Count(status.Main.Unpushed, "unpushed commit"))
	}
	for _, each := range status.Main.Agents {
		c.say("The main checkout has an agent: " + each.String())
	}
}

// showCopyAge says how old the other machines' claims are.
func (c *invocation) showCopyAge(shared *api.Shared) {
	switch {
	case shared == nil:
	case shared.FetchedAt == nil:
		c.say("Other machines' claims have not been fetched from "+shared.Remote+" yet", problem.Run("fetch them", "status", "--fetch"))
	default:
		c.say("Other machines' claims are as " + shared.Remote + " had them " + text.Age(*shared.FetchedAt) + " ago")
	}
}

var verdictCells = map[landed.State]cell{
	landed.Unverified: {"?", red}, landed.Unlanded: {"no", plain}, landed.New: {"new", dim}, landed.Landed: {"yes", green},
}

func (c *invocation) worktreeRow(node stackNode) row {
	worktree := node.WorktreeStatus
	owner := cell{"unclaimed", dim}
	age := text.Age(worktree.Created)
	var notes []string
	if claim := worktree.Claim; claim != nil {
		owner = cell{cmp.Or(claim.Owner, "claimed"), plain}
		age = claimAge(claim)
		notes = c.claimNotes(claim)
	}
	if worktree.Agent != nil {
		notes = slices.Insert(notes, 0, c.note("agent", worktree.Agent.String()))
	}
	if parent := cmp.Or(worktree.Parent, worktree.Tag); parent != "" && !node.isUnderParent {
		notes = append(notes, c.note("parent", parent))
	}
	if pull := worktree.Pull; pull != nil {
		notes = append(notes, c.note("pr", pull.String()+" ("+text.Age(pull.At)+" ago)"))
	}
	if worktree.Trouble != "" {
		notes = append(notes, c.note(string(worktree.Trouble), worktree.Detail))
	}
	if err := worktree.Verdict.Err; err != nil {
		notes = append(notes, c.note("unverified", err.Error()))
	}
	if worktree.Next != "" {
		notes = append(notes, c.commandNote("next", worktree.Next))
	}
	return row{
		cells: []cell{
			{node.lines + worktree.Name, bold},
			owner,
			{age, plain},
			changesCell(worktree),
			{fmt.Sprintf("+%d/-%d", worktree.Ahead, worktree.Behind), plain},
			verdictCells[worktree.Verdict.State],
			{occupants(worktree.InUse), plain},
			portCell(worktree.Port),
		},
		notes: notes,
	}
}

func portCell(port int) cell {
	if port == 0 {
		return cell{"-", plain}
	}
	return cell{strconv.Itoa(port), plain}
}

func changesCell(worktree api.WorktreeStatus) cell {
	switch {
	case worktree.Changes > 0:
		return cell{strconv.Itoa(worktree.Changes), yellow}
	case worktree.Dirty || worktree.Trouble == problem.Missing:
		return cell{"?", red}
	}
	return cell{"clean", plain}
}

func occupants(users []api.Process) string {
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

func claimAge(claim *api.ClaimStatus) string {
	if claim.ClaimedAt == nil {
		return "?"
	}
	return text.Age(*claim.ClaimedAt)
}

func (c *invocation) claimNotes(claim *api.ClaimStatus) []string {
	var notes []string
	if claim.Task != "" {
		notes = append(notes, c.note("task", claim.Task))
	}
	switch {
	case claim.Dead:
		notes = append(notes, c.note("dead", fmt.Sprintf("its process %d has ended", claim.PID)))
	case claim.Idle:
		notes = append(notes, c.note("idle", "no activity for "+text.Age(claim.LastActive)))
	}
	switch {
	case claim.Clash != "":
		notes = append(notes, c.note(string(claim.Sharing), claim.Clash))
	case claim.Sharing == view.Unshared:
		notes = append(notes, c.note(string(claim.Sharing), "other machines do not see this claim yet"))
	}
	if claim.Unclear != "" {
		notes = append(notes, c.note("unclear", claim.Unclear))
	}
	if claim.Lost {
		notes = append(notes, c.note("lost", "the claim is only in git's lock; doctor --fix rebuilds it"))
	}
	return notes
}

// showLooseClaims lists the claims that protect no linked worktree.
func (c *invocation) showLooseClaims(claims []*api.ClaimStatus) {
	var rows []row
	for _, claim := range claims {
		if !claim.IsLoose() {
			continue
		}
		where := cell{"no worktree", yellow}
		if claim.OnMain {
			where = cell{"main checkout", plain}
		}
		notes := c.claimNotes(claim)
		if claim.Remote {
			where = cell{"on " + claim.Machine, plain}
		} else {
			release := problem.RunOn("when done,", "release", claim.ID)
			release.ForHolder = claim.HeldByOther
			if claim.HeldByOther {
				release.Label = "for its owner: " + release.Label
			}
			notes = append(notes, c.commandNote("next", c.front.Step(release)))
		}
		rows = append(rows, row{
			cells: []cell{{claim.ID, bold}, {cmp.Or(claim.Owner, "?"), plain}, {claimAge(claim), plain}, where},
			notes: notes,
		})
	}
	if len(rows) > 0 {
		c.say("")
		c.table([]string{"CLAIM", "OWNER", "AGE", "WHERE"}, rows)
	}
}
