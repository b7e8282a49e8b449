package runner

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/activework/activework/internal/agents/feedback"
	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/work/task"
)

// SendNote queues a person's note for a task. The task's agent gets it as feedback, in a round of its own. It refuses
// a task whose branch has landed.
func SendNote(ctx context.Context, v *view.View, id, note string) error {
	switch {
	case strings.TrimSpace(note) == "":
		return problem.New(problem.Usage, problem.BadUsage, "the note for %s is empty", id)
	case len(note) > longestNote:
		return problem.New(problem.Usage, problem.BadUsage, "the note for %s is over %d KiB: put the text in a file, and send its path", id, longestNote>>10)
	}
	store := task.NewStore(v.Workspace.State)
	stored, err := store.Find(id)
	if err != nil {
		return err
	}
	current, err := Current(ctx, v, []task.Task{stored})
	if err != nil {
		return err
	}
	switch t := current[0]; {
	case t.Merged:
		return problem.New(problem.Refused, problem.Exists, "The task %s has landed, so its agent cannot take a note", id).
			Detail(problem.FixLabel, "write a new spec, or change "+t.Spec+" to run it again")
	case t.Lost:
		return problem.New(problem.Refused, problem.NotFound, "The branch of the task %s is gone, so its agent cannot take a note", id).
			Hint(problem.RunOn("bring it back", "restore", t.Branch))
	}
	return store.AddNote(id, note)
}

// DropNotes deletes the notes that are waiting for a task, and returns how many there were.
func DropNotes(v *view.View, id string) (int, error) {
	store := task.NewStore(v.Workspace.State)
	stored, err := store.Find(id)
	if err != nil {
		return 0, err
	}
	notes, err := store.Notes(stored)
	if err != nil {
		return 0, err
	}
	for _, note := range notes {
		if err := store.DeleteNote(stored.ID, note.ID); err != nil {
			return 0, fmt.Errorf("drop a note for %s: %w", id, err)
		}
	}
	return len(notes), nil
}

// CheckNoNotes refuses a branch if a note is waiting for its task.
func CheckNoNotes(ctx context.Context, w *workspace.Workspace, branch string) error {
	store := task.NewStore(w.State)
	if !store.Exists() {
		return nil
	}
	branches, err := trunk.List(ctx, w)
	if err != nil {
		return err
	}
	id := branches.Record(branch).Task
	if id == "" {
		return nil
	}
	t, err := store.Load(id)
	if err != nil {
		return err
	}
	return refuseIfNoteWaits(store, t)
}

func refuseIfNoteWaits(store task.Store, t task.Task) error {
	notes, err := store.Notes(t)
	if err != nil || len(notes) == 0 {
		return err
	}
	return problem.New(problem.Refused, problem.InProgress, "Not merged: a note is waiting for the task %s", t.ID).
		Detail(problem.FixLabel, "run work again, to give its agent the note").
		Hint(problem.RunOn("or take the note back", "send", t.ID, "--drop"))
}

// landedWithoutNote is the warning for a note that arrived too late to hold back the merge.
const landedWithoutNote = "it has landed without a note that was sent to it meanwhile"

// longestNote leaves room for a heading in the text of one feedback.
const longestNote = feedback.MaxText - 1<<10

func (r *run) hasNotes(t task.Task) (bool, error) {
	notes, err := r.store.Notes(t)
	return len(notes) > 0, err
}

func (a *attempt) hasNotes() (bool, error) { return a.run.hasNotes(*a.Task) }

// readNotes puts the waiting notes into the task's feedback, unless the round is about something else. Notes that
// do not fit wait for the next round.
func (a *attempt) readNotes() error {
	if a.Feedback != nil && a.Feedback.Kind != feedback.Note {
		return nil
	}
	notes, err := a.run.store.Notes(*a.Task)
	if err != nil || len(notes) == 0 {
		return err
	}
	const heading = "A note from the person who runs this task:"
	given := cmp.Or(a.Feedback, new(task.Feedback))
	given.Summary = "it was sent a note"
	given.Keys = nil
	var sections []feedback.Section
	size := 0
	for _, note := range notes {
		size += len(note.Text) + 2*len(heading)
		if size > longestNote && len(sections) > 0 {
			break
		}
		sections = append(sections, feedback.Section{Heading: heading, Text: note.Text})
		given.Keys = append(given.Keys, note.ID)
	}
	given.Feedback = feedback.New(feedback.Note, nil, "", sections...)
	a.Feedback = given
	a.logRound()
	return nil
}
