package task

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/sys/disk"
)

// stopRequest ends the name of a file that asks a task's run to stop it. The run deletes it as its answer.
const stopRequest = ".stop"

func (s Store) stopPath(id string) string { return filepath.Join(s.dir, "requests", id+stopRequest) }

// RequestStop asks the run that has a task to stop it.
func (s Store) RequestStop(id string) error {
	if err := state.MakeDir(filepath.Dir(s.stopPath(id)), 0o777); err != nil {
		return err
	}
	return os.WriteFile(s.stopPath(id), nil, 0o666)
}

// StopRequested reports whether a request for a task is waiting for its answer.
func (s Store) StopRequested(id string) bool { return disk.Exists(s.stopPath(id)) }

// StopRequests lists the tasks with such a request.
func (s Store) StopRequests() []string {
	names, _ := disk.List(filepath.Dir(s.stopPath("")))
	for i, name := range names {
		names[i] = strings.TrimSuffix(name, stopRequest)
	}
	return names
}

// ClearStop deletes a request.
func (s Store) ClearStop(id string) error { return disk.Remove(s.stopPath(id)) }
