package setup

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/problem"
)

// makeWayForFolders makes sure that nothing stands where the files need a folder.
// It deletes only the empty file that some versions of Codex leave in place of their folder.
func (p *plan) makeWayForFolders(files []string) error {
	hasCodexStub := false
	for _, file := range files {
		switch obstacle := p.obstacleTo(file); {
		case obstacle == "":
		case obstacle == codexFolder && isEmptyFile(filepath.Join(p.root, obstacle)):
			hasCodexStub = true
		default:
			return inTheWay(obstacle, fmt.Errorf("%s is not a folder, so %s cannot be written", obstacle, file))
		}
	}
	if !hasCodexStub {
		return nil
	}
	if err := os.Remove(filepath.Join(p.root, codexFolder)); err != nil {
		return inTheWay(codexFolder, fmt.Errorf("the empty file %s cannot be replaced with a folder: %w", codexFolder, err))
	}
	return nil
}

// obstacleTo returns the part of a file's path that exists and is no folder, or "".
func (p *plan) obstacleTo(file string) string {
	for dir := filepath.Dir(file); dir != "."; dir = filepath.Dir(dir) {
		path := filepath.Join(p.root, dir)
		if _, err := os.Lstat(path); err != nil {
			continue
		}
		info, err := os.Stat(path)
		if disk.Absent(err) || err == nil && !info.IsDir() { // If only Lstat finds it, it is a broken link.
			return dir
		}
	}
	return ""
}

func isEmptyFile(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode().IsRegular() && info.Size() == 0
}

func inTheWay(obstacle string, cause error) error {
	return problem.New(problem.Failed, problem.BadSettings, "nothing was changed, since %v", cause).
		Detail(problem.FixLabel, "move or remove "+obstacle+", and run init again")
}
