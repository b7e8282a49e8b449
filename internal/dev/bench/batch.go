package bench

import "fmt"

// batch runs and merges 100 trivial tasks, and counts processor time. The baseline is 10 of them.
func (l *lab) batch() {
	runs := 0
	tasks := func(count int) job {
		return func() sample {
			runs++
			repo := l.repository(fmt.Sprint("batch", runs), smallPart)
			// The files are there already, so that both runs check out trees of one size.
			l.sh(repo, `for n in $(seq 100); do echo open > t$n; done; git add .; git commit -qm Files`)
			specs := fmt.Sprint("../specs", count)
			l.sh(repo, fmt.Sprintf(`mkdir -p %s; for n in $(seq %d); do echo "# Task $n" > %[1]s/t$n.md; done`, specs, count))
			l.waitUntilIdle(repo)
			run := l.run(repo, "aw", "work", specs, "--parallel", "--merge", "--agent", "echo done > $AW_TASK")
			l.waitUntilIdle(repo)
			run.took = run.cpu
			return run
		}
	}
	ours, baseline := alternate(min(l.rounds, 3), tasks(100), tasks(10))
	l.printRow("`work --merge`, processor time of 100 tasks against 10", ours, baseline, 11)
}
