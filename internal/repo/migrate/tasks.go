package migrate

import (
	"context"
	"os"
	"path/filepath"

	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/record"
	"github.com/activework/activework/internal/work/spec"
	"github.com/activework/activework/internal/work/task"
)

func (m migration) tasksDir() string { return filepath.Join(m.w.State.Dir, "tasks") }

// convertTasks renames the tasks that the first release named after a spec's file, spaces and all.
func (m migration) convertTasks(context.Context) error {
	ids, err := record.IDs(m.tasksDir())
	if err != nil {
		return err
	}
	for _, old := range ids {
		id := spec.UsableID(old)
		if id == old || id == "" {
			continue
		}
		if err := disk.Remove(filepath.Join(m.tasksDir(), old+".lock")); err != nil {
			return err
		}
		from, to := filepath.Join(m.tasksDir(), old+".json"), filepath.Join(m.tasksDir(), id+".json")
		if disk.Exists(to) { // The second release has run it since.
			err = disk.Remove(from)
		} else {
			err = os.Rename(from, to)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// setUpListFile is where format 1 listed the files that set-up made. It lay in the admin directory of a task's worktree.
const setUpListFile = "activework-setup.json"

var setUpFormat = record.Format[[]task.SetUpFile]{Version: 1}

// moveSetUpList moves the list of what set-up made from a task's admin directory into the task's record.
func (m migration) moveSetUpList(admin, id string) error {
	path := filepath.Join(admin, setUpListFile)
	made, found, err := setUpFormat.Load(path)
	if isUnreadable(err) {
		_, err = m.w.State.SetAside(path)
		return err
	}
	if !found {
		return err
	}
	if id != "" {
		if err := m.addSetUp(id, made); err != nil {
			return err
		}
	}
	return disk.Remove(path)
}

func (m migration) addSetUp(id string, made []task.SetUpFile) error {
	store := task.NewStore(m.w.State)
	stored, err := store.Load(id)
	if isUnreadable(err) {
		return nil
	}
	if err != nil || stored.Status == "" {
		return err
	}
	stored.SetUp = made
	return store.Save(stored)
}
