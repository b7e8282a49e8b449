package bench

import "path/filepath"

// changeAFew edits three tracked files and an untracked one, differently each time.
const changeAFew = `for file in fmt/print.go net/http/server.go os/file.go notes.txt; do echo "// more" >> $file; done`

// checkpoint saves a large worktree. The baseline is git status.
func (l *lab) checkpoint() {
	repo := l.repository("checkpoint", "src")
	worktree := filepath.Join(repo, "worktrees", "w")
	l.sh(repo, "aw worktree w;"+refreshIndexes+"; sleep 2")
	l.waitUntilIdle(repo)
	status := l.timed(worktree, "git", "status")
	save := l.timed(worktree, "aw", "checkpoint")
	first := save()

	afterChanges := func() sample {
		l.sh(worktree, changeAFew)
		return save()
	}
	ours, baseline := alternate(5*l.rounds, afterChanges, status)
	l.printRow("`checkpoint`, four files changed", ours, baseline, 2.5)
	ours, baseline = alternate(5*l.rounds, save, status)
	l.printRow("`checkpoint`, nothing new", ours, baseline, 1.5)
	l.printRow("`checkpoint`, a worktree's first", first, baseline, noTarget)
}
