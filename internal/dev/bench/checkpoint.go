package bench

import (
	"crypto/rand"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"

	"github.com/activework/activework/internal/sys/disk"
)

// changeAFew edits three tracked files and an untracked one, differently each time.
const changeAFew = `for file in fmt/print.go net/http/server.go os/file.go notes.txt; do echo "// more" >> $file; done`

// checkpoint saves a large worktree. The baselines are git status and, where it is installed, jj.
func (l *lab) checkpoint() {
	repo := l.repository("checkpoint", "src")
	worktree := filepath.Join(repo, "worktrees", "w")
	l.sh(repo, "aw worktree w; sleep 2;"+refreshIndexes)
	l.waitUntilIdle(repo)
	status := l.timed(worktree, "git", "status")
	save := l.timed(worktree, "aw", "checkpoint")
	first := func() sample {
		l.sh(worktree, "aw checkpoint --drop") // This also drops what is known of the files.
		return save()
	}
	ours, baseline := alternate(5*l.rounds, first, status)
	l.printRow("`checkpoint`, a worktree's first", ours, baseline, 2.5)
	ours, baseline = alternate(5*l.rounds, save, status)
	l.printRow("`checkpoint`, nothing new", ours, baseline, 1.5)
	ours, baseline = alternate(5*l.rounds, l.afterChanges(worktree, save), status)
	l.printRow("`checkpoint`, four files changed", ours, baseline, 2.5)

	if _, err := exec.LookPath("jj"); err == nil {
		peer := filepath.Join(l.dir, "checkpoint-jj")
		const jj = `JJ_CONFIG="$LAB/jj.toml" XDG_CONFIG_HOME="$LAB/config" jj`
		l.sh(repo, `touch "$LAB/jj.toml"; git clone -q . "$LAB/checkpoint-jj"; cd "$LAB/checkpoint-jj"; `+jj+" git init --colocate; sleep 2; "+jj+" util snapshot")
		snapshot := l.timed(peer, "env", "JJ_CONFIG="+filepath.Join(l.dir, "jj.toml"), "XDG_CONFIG_HOME="+filepath.Join(l.dir, "config"), "jj", "util", "snapshot")
		ours, baseline = alternate(5*l.rounds, l.afterChanges(worktree, save), l.afterChanges(peer, snapshot))
		l.printRow("`checkpoint`, four files changed, against `jj util snapshot`", ours, baseline, 0.9)
	}
	l.checkpointLargeFiles(repo, worktree)
}

func (l *lab) afterChanges(dir string, save job) job {
	return func() sample {
		l.sh(dir, changeAFew)
		return save()
	}
}

// checkpointLargeFiles measures the memory for the largest file that is saved, and the space for many versions of a large file.
func (l *lab) checkpointLargeFiles(repo, worktree string) {
	const largest, large, change, versions = 50 << 20, 20 * megabyte, 4096, 500
	file := filepath.Join(worktree, "data.db")
	l.sh(worktree, "head -c "+strconv.Itoa(largest)+" /dev/urandom > data.db")
	l.printSize("`checkpoint`, a new 50 MiB file: peak memory", l.run(worktree, "aw", "checkpoint").peak, 60*megabyte)

	l.sh(worktree, "aw checkpoint --drop; head -c "+strconv.Itoa(large)+" /dev/urandom > data.db")
	before := disk.Size(filepath.Join(repo, ".git"))
	for version := range versions {
		l.overwrite(file, int64(version)*(large/versions), change)
		l.run(worktree, "aw", "checkpoint")
	}
	l.printSize("500 checkpoints of a 20 MB file, with 4 KB changed each time: space", disk.Size(filepath.Join(repo, ".git"))-before, 150*megabyte)
}

// overwrite puts some random bytes into a file.
func (l *lab) overwrite(path string, offset int64, size int) {
	if l.err != nil {
		return
	}
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err == nil {
		data := make([]byte, size)
		_, _ = rand.Read(data) // It never fails.
		_, err = file.WriteAt(data, offset)
		err = errors.Join(err, file.Close())
	}
	l.err = err
}

// printSize prints a number of bytes, and the most that is good enough.
func (l *lab) printSize(title string, size, target int64) {
	missed := ""
	if size > target {
		missed = ", missed"
	}
	l.printf("| %s | %d MB | | | %d MB%s | |\n", title, size/megabyte, target/megabyte, missed)
}
