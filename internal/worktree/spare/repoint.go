package spare

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/activework/activework/internal/sys/disk"
)

// replacePathInRepo replaces the spare's path with the main checkout's in the repository's hooks and config. The
// prepare command may have written that path there, and the spare's folder is about to be deleted.
func (s *Spare) replacePathInRepo(ctx context.Context) error {
	if s.Recipe.Prepare == "" {
		return nil
	}
	dir := filepath.Join(s.pool.Repo.Common, "hooks")
	names, err := disk.List(dir)
	for _, name := range names {
		err = errors.Join(err, s.replacePathInHook(filepath.Join(dir, name)))
	}
	err = errors.Join(err, s.pool.Repo.ReplaceInConfig(ctx, s.Path(), s.pool.Repo.Root))
	if err != nil {
		return fmt.Errorf("take a spare's path out of git's hooks and settings: %w", err)
	}
	return nil
}

// largestScript is the size above which a hook is not rewritten.
const largestScript = 1 << 20

func (s *Spare) replacePathInHook(path string) error {
	info, err := os.Lstat(path)
	if err != nil || info.IsDir() || info.Size() > largestScript {
		return err
	}
	if target, err := os.Readlink(path); err == nil {
		rel, leadsToSpare := disk.Below(s.Path(), disk.Abs(filepath.Dir(path), target))
		if !leadsToSpare {
			return nil
		}
		return errors.Join(os.Remove(path), os.Symlink(filepath.Join(s.pool.Repo.Root, rel), path))
	}
	script, err := disk.Read(path)
	if err != nil || !bytes.Contains(script, []byte(s.Path())) {
		return err
	}
	return os.WriteFile(path, bytes.ReplaceAll(script, []byte(s.Path()), []byte(s.pool.Repo.Root)), info.Mode())
}
