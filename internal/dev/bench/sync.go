package bench

import "strings"

// fortyBranches makes 40 worktrees with two commits each.
const fortyBranches = `for i in $(seq 40); do
	w=$(aw worktree w$i 2>/dev/null)
	for n in 1 2; do echo $n >> "$w/own$i.txt"; git -C "$w" add .; git -C "$w" commit -qm "Step $n"; done
done`

// changeTwenty commits a change to 20 files.
const changeTwenty = `for file in $(git ls-files '*.go' | head -20); do echo // >> "$file"; done; git commit -qam Move; sleep 2`

// sync rebases 40 worktrees onto a trunk that has moved. The baseline is a loop of git rebase.
func (l *lab) sync() {
	repo := l.repository("sync", "src/crypto")
	l.sh(repo, fortyBranches+"\nsleep 2;"+refreshIndexes+"; aw checkpoint --all")
	afterMove := func(script string) job {
		return func() sample {
			l.sh(repo, changeTwenty)
			l.waitUntilIdle(repo)
			return l.run(repo, "sh", "-ec", script)
		}
	}
	ours, baseline := alternate(l.rounds, afterMove("aw sync --all"), afterMove(`for w in worktrees/*; do git -C "$w" rebase -q main; done`))
	l.expect("worktrees that sync has updated", strings.Count(ours.output, "Updated w"), 40)
	l.printRow("`sync --all` over 40 worktrees", ours, baseline, 1)
}
