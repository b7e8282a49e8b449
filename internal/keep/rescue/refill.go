package rescue

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/activework/activework/internal/keep/lfs"
	"github.com/activework/activework/internal/sys/disk"
)

// Refill writes back the files that thinning dropped. The caller has the entry's lease.
func (e *Entry) Refill(ctx context.Context) error {
	if err := e.copyLateWrites(); err != nil {
		return fmt.Errorf("copy the latest changes into the rescue: %w", err)
	}
	if err := disk.Remove(e.thinMarker()); err != nil {
		return err
	}
	files, found, err := thinFormat.Load(e.file(thinList))
	if !found {
		return err
	}
	files = slices.DeleteFunc(files, func(file thinFile) bool { return disk.Exists(e.pathOf(file)) })
	if err := e.eachBlob(ctx, files, func(file thinFile, blob io.Reader) error { return e.refillFromBlob(ctx, file, blob) }); err != nil {
		return err
	}
	e.store.step("refilled")
	return disk.Remove(e.file(thinList))
}

func (e *Entry) refillFromBlob(ctx context.Context, file thinFile, blob io.Reader) error {
	if file.InLFS {
		return e.refillFromLFS(ctx, file, blob)
	}
	return e.refillOne(file, func(out *os.File) error {
		_, err := io.Copy(out, blob)
		return err
	})
}

func (e *Entry) refillFromLFS(ctx context.Context, file thinFile, blob io.Reader) error {
	pointer, _, err := readPointer(blob)
	if err != nil {
		return err
	}
	content, err := lfs.Open(ctx, e.store.Repo)
	if err != nil {
		return err
	}
	return e.refillOne(file, func(out *os.File) error {
		if err := content.WriteContent(ctx, pointer, out); err != nil {
			return fmt.Errorf("get %s from LFS: %w", file.Path, err)
		}
		if !pointer.Matches(out.Name()) {
			return fmt.Errorf("LFS gave the wrong content for %s", file.Path)
		}
		return nil
	})
}

// refillOne puts a file in place once write has filled it.
func (e *Entry) refillOne(file thinFile, write func(*os.File) error) error {
	temp := e.file("refill")
	if err := disk.Remove(temp); err != nil {
		return err
	}
	out, err := os.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	err = write(out)
	if err := errors.Join(err, out.Chmod(file.Mode), out.Close()); err != nil {
		return err
	}
	if err := os.Chtimes(temp, time.Time{}, file.Modified); err != nil {
		return err
	}
	return disk.Rename(temp, e.pathOf(file))
}
