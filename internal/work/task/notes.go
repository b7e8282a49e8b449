package task

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/record"
)

// Note is what a person has sent to a task. It has a file of its own, since only a task's run may write the task's record.
type Note struct {
	ID   string `json:"-"`
	Text string `json:"text"`
}

var noteFormat = record.Format[Note]{Version: 1}

func (s Store) notesDir(id string) string { return filepath.Join(s.dir, "notes", id) }

func (s Store) notePath(id, noteID string) string {
	return filepath.Join(s.notesDir(id), noteID+".json")
}

// AddNote queues a note for a task.
func (s Store) AddNote(id, text string) error {
	if err := state.MakeDir(s.notesDir(id), 0o777); err != nil {
		return fmt.Errorf("make the folder for notes: %w", err)
	}
	return noteFormat.Save(s.notePath(id, state.NewID()), Note{Text: text})
}

// Notes lists the notes that a task's agent has not answered, oldest first.
func (s Store) Notes(t Task) ([]Note, error) {
	ids, err := record.IDs(s.notesDir(t.ID))
	if err != nil {
		return nil, fmt.Errorf("list the notes for %s: %w", t.ID, err)
	}
	var notes []Note
	for _, id := range ids {
		note, found, err := noteFormat.Load(s.notePath(t.ID, id))
		if err != nil {
			return nil, fmt.Errorf("read a note for %s: %w", t.ID, err)
		}
		if found && !slices.Contains(t.Answered, id) {
			note.ID = id
			notes = append(notes, note)
		}
	}
	return notes, nil
}

// DeleteNote deletes one of a task's notes.
func (s Store) DeleteNote(id, noteID string) error { return disk.Remove(s.notePath(id, noteID)) }

// DeleteAnsweredNotes deletes the notes that a task's record lists as answered.
func (s Store) DeleteAnsweredNotes(t Task) error {
	ids, err := record.IDs(s.notesDir(t.ID))
	for _, id := range ids {
		if slices.Contains(t.Answered, id) {
			err = errors.Join(err, s.DeleteNote(t.ID, id))
		}
	}
	return err
}
