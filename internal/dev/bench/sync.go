package bench

import (
	"fmt"
	"strconv"
	"strings"
)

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
	l.syncProcesses()
}

// countProcesses syncs three commits onto a remote's trunk that has moved, and prints how often aw has started git.
const countProcesses = `git clone -q --bare . ../origin.git; git remote add origin "$PWD/../origin.git"; git push -qu origin main
w=$(aw worktree w 2>/dev/null)
aw checkpoint w > /dev/null
for n in 1 2 3; do echo $n > "$w/own$n.txt"; git -C "$w" add .; git -C "$w" commit -qm "Step $n"; done
git clone -q ../origin.git ../colleague; cd ../colleague; ` + changeTwenty + `; git push -q; cd "$OLDPWD"
mkdir ../counting
printf '#!/bin/sh\necho >> "%s/../started"\nPATH=${PATH#*:} exec git "$@"\n' "$PWD" > ../counting/git; chmod +x ../counting/git
PATH=$PWD/../counting:$PATH aw sync w | grep -q 'rebased 3 commits'
wc -l < ../started`

func (l *lab) syncProcesses() {
	const target = 20
	count, _ := strconv.Atoi(strings.TrimSpace(l.sh(l.repository("processes", "src/crypto"), countProcesses)))
	goal := strconv.Itoa(target)
	if count > target {
		goal += ", missed"
	}
	l.printf("| Git processes for one sync of three commits | %d | | | %s | |\n", count, goal)
}

// stackOf makes a stack of some worktrees, with one commit each.
const stackOf = `base=main; for i in $(seq %d); do
	w=$(aw worktree s$i --base $base 2>/dev/null); base=s$i
	echo $i > "$w/own$i.txt"; git -C "$w" add .; git -C "$w" commit -qm "Step $i"
done`

// stack syncs a stack of 30, and counts processor time. The baseline is a stack of 3.
func (l *lab) stack() {
	stackIn := func(depth int) string {
		repo := l.repository(fmt.Sprint("stack", depth), smallPart)
		l.sh(repo, fmt.Sprintf(stackOf, depth))
		return repo
	}
	syncAfter := func(repo, script string) job {
		return func() sample {
			l.sh(repo, script)
			l.waitUntilIdle(repo)
			run := l.run(repo, "aw", "sync", "--all")
			run.took = run.cpu
			return run
		}
	}
	deep, shallow := stackIn(30), stackIn(3)
	ours, baseline := alternate(l.rounds, syncAfter(deep, changeTwenty), syncAfter(shallow, changeTwenty))
	l.expect("worktrees that sync has updated", strings.Count(ours.output, "Updated s"), 30)
	l.printRow("`sync --all`, processor time for a stack of 30 against a stack of 3", ours, baseline, 11)
	ours, baseline = alternate(l.rounds, syncAfter(deep, "true"), syncAfter(shallow, "true"))
	l.printRow("The same with nothing to do", ours, baseline, 11)
}

// merges lands 500 finished tasks, and counts processor time. The baseline is 50 of them.
func (l *lab) merges() {
	tasks := func(count int) job {
		return func() sample {
			repo := l.repository(fmt.Sprint("merges", count), smallPart)
			// The files are there already, so that both runs merge trees of one size.
			l.sh(repo, `for n in $(seq 500); do echo open > t$n; done; git add .; git commit -qm Files`)
			specs := fmt.Sprint("../finished", count)
			l.sh(repo, fmt.Sprintf(`mkdir -p %s; for n in $(seq %d); do echo "# Task $n" > %[1]s/t$n.md; done`, specs, count))
			l.run(repo, "aw", "work", specs, "--parallel", "--agent", "echo done > $AW_TASK")
			l.waitUntilIdle(repo)
			run := l.run(repo, "aw", "merge", "--all")
			l.expect("tasks that have landed", strings.Count(run.output, "Landed "), count)
			run.took = run.cpu
			return run
		}
	}
	ours, baseline := alternate(1, tasks(500), tasks(50))
	l.printRow("`merge --all`, processor time for 500 tasks against 50", ours, baseline, 11)
}
