package cli

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	workspace "github.com/activework/activework/internal/operations"
	"github.com/activework/activework/internal/problem"
	"github.com/activework/activework/internal/rescue"
	"github.com/activework/activework/internal/text"
)

type restoredJSON struct {
	Name   string `json:"name"`
	Path   string `json:"path"`
	Branch string `json:"branch"`
	failed
}

type rescuesJSON struct {
	Rescues []rescueJSON `json:"rescues"`
	failed
}

type rescueJSON struct {
	Name   string      `json:"name"`
	ID     string      `json:"id"`
	Kind   rescue.Kind `json:"kind"`
	Branch string      `json:"branch"`
	At     time.Time   `json:"rescued_at"`
	Size   int64       `json:"size"`
	Cause  string      `json:"cause"`
	Saved  []string    `json:"saved"`
	Path   string      `json:"path"`
}

func (a *app) restoreCommand() *cobra.Command {
	var as string
	cmd := &cobra.Command{
		Use:   "restore [NAME]",
		Short: "Bring back what a removal rescued, or list the rescues",
		Long: `Bring back what a removal rescued, or list the rescues.

The newest rescue of that name returns to its old path and branch, with the
same files, index and HEAD. Nothing is ever overwritten. NAME may also be a
rescue's id.`,
		Args: cobra.MaximumNArgs(1), ValidArgsFunction: a.completeRescues,
		RunE: a.inRepo(func(ctx context.Context, w *workspace.Workspace, name string) error {
			switch {
			case name == "" && as != "":
				return problem.New(problem.Usage, problem.BadUsage, "--as needs the name of the rescue to restore").Hint(problem.Run("list them", "restore"))
			case name == "":
				return a.listRescues(ctx, w)
			}
			restored, err := w.Restore(ctx, name, as)
			if err == nil {
				a.showRestored(name, restored)
			}
			return err
		}),
	}
	cmd.Flags().StringVar(&as, "as", "", "restore under another `NAME`")
	return cmd
}

func (a *app) showRestored(name string, r workspace.Restored) {
	a.answer = &restoredJSON{Name: r.Name, Path: r.Path, Branch: r.Branch}
	if r.Path == "" {
		a.say("Restored the branch "+r.Branch, problem.Run("work on it", "worktree", r.Branch))
	} else {
		a.Info(strings.TrimSuffix("Restored "+r.Name+": "+strings.Join(r.Saved, ", "), ": "), problem.Run("claim it", "claim", r.Name))
		a.say(r.Path)
	}
	if r.Older > 0 {
		a.Info(fmt.Sprintf("%s of %s left", text.Count(r.Older, "older rescue"), name), problem.Run("list them", "restore"))
	}
}

func (a *app) listRescues(ctx context.Context, w *workspace.Workspace) error {
	entries, err := w.Rescues(ctx)
	if err != nil {
		return err
	}
	rescues := each(entries, func(e *rescue.Entry) rescueJSON {
		return rescueJSON{e.Name, e.ID, e.Kind, e.Branch, e.At.Truncate(time.Second), e.Size(), e.Cause, list(e.Saved), e.Dir()}
	})
	if a.answer = (&rescuesJSON{Rescues: rescues}); len(rescues) == 0 {
		a.say("No rescues")
		return nil
	}
	seen := map[string]bool{}
	a.table([]string{"NAME", "AGE", "SIZE", "CAUSE"}, each(rescues, func(r rescueJSON) row {
		key := r.Name
		if seen[r.Name] { // Only the newest goes by the name.
			key = r.ID
		}
		seen[r.Name] = true
		return row{
			cells: []cell{{r.Name, bold}, {text.Age(r.At), plain}, {humanize.Bytes(uint64(r.Size)), plain}, {r.Cause, plain}},
			notes: []string{a.note("saved", strings.Join(r.Saved, ", ")), a.commandNote("bring it back", a.command(restoreHint(key)))},
		}
	}))
	return nil
}
