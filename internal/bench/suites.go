package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"
	"time"

	"github.com/activework/activework/internal/histories"
)

var suites = []struct {
	name string
	run  func(*lab)
}{
	{"tree", (*lab).tree}, {"fleet", (*lab).fleet}, {"claims", (*lab).claims}, {"work", (*lab).work},
	{"landed", (*lab).landed}, {"scale", (*lab).scale}, {"mage", (*lab).mage},
}

// repository makes a repository of a part of the Go toolchain's source.
func (l *lab) repository(name, part string) string {
	l.sh(l.dir, fmt.Sprintf(`cp -RL "$(go env GOROOT)/%s" %s; cd %[2]s; chmod -R u+w .; git init -q; git add -f .; git commit -qm Source; git gc -q`, part, name))
	return filepath.Join(l.dir, name)
}

const smallPart = "src/container"

// refresh brings the worktrees' indexes to the state that any git status leaves them in.
const refresh = `sleep 1.1; for w in worktrees/*; do git -C $w status >/dev/null; done`

// tree creates and removes one large worktree.
func (l *lab) tree() {
	repo := l.repository("tree", "src")
	var removals, deletions, plainRemovals []sample
	created, plain := turns(l.rounds, func() sample {
		l.quiet(repo)
		took := l.run(repo, "aw", "worktree", "w")
		l.sh(repo, "aw release w;"+refresh)
		l.quiet(repo)
		removed := l.run(repo, "aw", "worktree-remove", "w")
		removals, deletions = append(removals, removed), append(deletions, sample{took: removed.took + l.quiet(repo)})
		return took
	}, func() sample {
		l.quiet(repo)
		took := l.run(repo, "git", "worktree", "add", "-b", "g", "worktrees/g")
		l.sh(repo, refresh)
		l.quiet(repo)
		plainRemovals = append(plainRemovals, l.run(repo, "git", "worktree", "remove", "worktrees/g").plus(l.run(repo, "git", "branch", "-d", "g")))
		return took
	})
	l.row("Create", created, plain, 0.85)
	l.row("Remove, until the command returns", median(removals), median(plainRemovals), 0.3)
	l.row("Remove, until the files are deleted", median(deletions), median(plainRemovals), 0)
}

// fleetScript makes 40 unclaimed worktrees: 20 squash-merged, 10 unmerged and 10 dirty.
const fleetScript = `git ls-files '*.go' > ../files
for n in $(seq 40); do
	aw worktree w$n; aw release w$n
	echo "// $n $(date +%s)" >> worktrees/w$n/$(sed -n ${n}p ../files)
	[ $n -gt 30 ] || git -C worktrees/w$n commit -qam "Change $n"
done
for n in $(seq 20); do git merge -q --squash w$n; git commit -qm "Squash $n"; done
`

const (
	statusLoop = `for w in worktrees/*; do
		git -C $w --no-optional-locks status --porcelain; git -C $w rev-list --count --left-right main...HEAD; git -C $w log -1; done`
	cleanupLoop = `trunk=$(git rev-parse 'main^{tree}'); for w in worktrees/*; do
		if git worktree remove $w && [ "$(git merge-tree --write-tree main ${w##*/})" = $trunk ]; then git branch -D ${w##*/}; fi; done`
	clearFleet = `for w in worktrees/*; do git worktree remove --force $w; done; git branch -D $(git branch --list 'w*' --format='%(refname:short)')`
)

// fleet looks at and sweeps many worktrees.
func (l *lab) fleet() {
	repo := l.repository("fleet", "src/crypto")
	status := func() sample {
		s := l.run(repo, "aw", "status", "--json")
		l.expect("landed worktrees", strings.Count(s.output, `"landed": true`), 20)
		return s
	}
	loop := func() sample { return l.run(repo, "sh", "-ec", statusLoop) }
	l.sh(repo, fleetScript)
	l.quiet(repo)
	stale, staleLoop := turns(l.rounds, status, loop)
	l.sh(repo, refresh)
	l.quiet(repo)
	ours, plain := turns(3*l.rounds, status, loop)
	l.row("`status --json`", ours, plain, 0.6)
	l.row("`status --json`, indexes never refreshed", stale, staleLoop, 0)
	var deletions []sample
	sweep := func(program string, args ...string) sample {
		l.sh(repo, clearFleet+"\n"+fleetScript+refresh)
		l.quiet(repo)
		took := l.run(repo, program, args...)
		if rest := l.quiet(repo); program == "aw" {
			deletions = append(deletions, sample{took: took.took + rest})
		}
		l.expect("worktrees left", len(strings.Fields(l.sh(repo, "ls worktrees"))), 10)
		return took
	}
	ours, plain = turns(l.rounds, func() sample { return sweep("aw", "cleanup") }, func() sample { return sweep("sh", "-ec", cleanupLoop) })
	l.row("`cleanup`", ours, plain, 0.25)
	l.row("`cleanup`, until the files are deleted", median(deletions), plain, 0)
}

func (l *lab) claimAndRelease(repo string) sample {
	return l.run(repo, "aw", "claim", "extra").plus(l.run(repo, "aw", "release", "extra"))
}

func (l *lab) claims() {
	for _, fixture := range []struct{ command, job string }{
		{"claim", "`claim` then `release`, 100 claims"}, {"worktree", "`claim` then `release`, 100 claimed worktrees"},
	} {
		repo := l.repository(fixture.command, smallPart)
		l.sh(repo, `for n in $(seq 100); do aw `+fixture.command+` c$n --task "Task $n"; done`)
		l.quiet(repo)
		ours, plain := turns(30*l.rounds, func() sample { return l.claimAndRelease(repo) }, func() sample { return l.run(repo, "git", "rev-parse", "HEAD") })
		l.row(fixture.job, ours, plain, 20)
	}
}

func (l *lab) work() {
	round := 0
	ours, ideal := turns(min(l.rounds, 3), func() sample {
		round++
		repo := l.repository(fmt.Sprint("work", round), smallPart)
		l.sh(repo, `mkdir -p ../specs; for n in $(seq 32); do echo "# Task $n" > ../specs/t$n.md; done`)
		l.quiet(repo)
		defer l.quiet(repo)
		return l.run(repo, "aw", "work", "../specs", "--parallel=8", "--agent", "sleep 2; echo done > $AW_TASK")
	}, func() sample { return sample{took: 8 * time.Second} })
	l.row("`work --parallel=8`", ours, ideal, 1.15)
}

const landedLoop = `for b in $(git for-each-ref --format='%(refname)' refs/heads); do git merge-base main $b; git merge-tree --write-tree main $b || true; done`

func (l *lab) landed() {
	repo := filepath.Join(l.dir, "landed")
	if l.err == nil {
		if l.err = os.Mkdir(repo, 0o777); l.err == nil {
			_, l.err = histories.Generate(repo, histories.Options{Seed: 1, Branches: 1000, Filler: 760, Files: 500})
		}
	}
	debug.FreeOSMemory()
	commits := l.sh(repo, "git repack -adfq; git rev-list --count --first-parent main")
	l.quiet(repo)
	ours, plain := turns(min(l.rounds, 3),
		func() sample { return l.run(repo, "aw", "cleanup", "--all", "--dry-run") },
		func() sample { return l.run(repo, "sh", "-ec", landedLoop) })
	l.row("Judge 1,000 branches against "+commits+" commits, uncached", ours, plain, 0.2)
}

// scaleScript makes $N worktrees, and 25 times as many branches and claims.
const scaleScript = `echo 'branch_prefix: b/' > .activework.yaml
for n in $(seq $((N * 25))); do
	printf 'commit refs/heads/b/%d\ncommitter B <b@example.com> 1700000000 +0000\ndata 2\nC\nfrom refs/heads/main\nM 644 inline f%d\ndata 2\nx\n\n' $n $n
done | git fast-import --quiet
git pack-refs --all; git commit -q --allow-empty -m Later
for n in $(seq $N); do git worktree add -q worktrees/w$n b/$n; done
{ echo claims:; for n in $(seq $((N * 25))); do
	printf -- "  - cc_id: w%d\n    task: Task %d\n    worktree_path: $PWD/worktrees/w%d\n    owner: me@host\n    claimed_at: '2026-01-14T23:00:35Z'\n" $n $n $n
done; } > active-work.yaml
aw claim first; aw release first
`

// scale compares a repository with one a tenth of its size, which is the baseline.
func (l *lab) scale() {
	small, large := l.repository("small", smallPart), l.repository("large", smallPart)
	l.sh(small, "N=40;"+scaleScript+refresh)
	l.sh(large, "N=400;"+scaleScript+refresh)
	l.quiet(large)
	for _, job := range []struct {
		name string
		run  func(repo string) sample
	}{
		{"`status --json`", func(repo string) sample { return l.run(repo, "aw", "status", "--json") }},
		{"`cleanup --dry-run`", func(repo string) sample { return l.run(repo, "aw", "cleanup", "--dry-run") }},
		{"`claim` then `release`", l.claimAndRelease},
		{"Create then remove", func(repo string) sample {
			defer l.quiet(repo)
			return l.run(repo, "aw", "worktree", "extra").plus(l.run(repo, "aw", "release-and-cleanup", "extra"))
		}},
	} {
		ours, tenth := turns(l.rounds, func() sample { return job.run(large) }, func() sample { return job.run(small) })
		l.row(fmt.Sprintf("%s at scale, against a tenth (%d MB)", job.name, tenth.peak/1e6), ours, tenth, 10)
	}
}

// mage compares a target with the same command of aw, which is the baseline.
func (l *lab) mage() {
	repo := filepath.Join(l.dir, "mage")
	mage := l.sh(l.source, `git clone -q . "$LAB/mage"; go tool -n mage`)
	l.env = append(l.env, "MAGEFILE_CACHE="+filepath.Join(l.dir, "mage-cache"))
	for _, fast := range []string{"0", "1"} {
		l.env = append(l.env, "MAGEFILE_HASHFAST="+fast)
		l.run(repo, mage, "status")
		ours, direct := turns(l.rounds, func() sample { return l.run(repo, mage, "status") }, func() sample { return l.run(repo, "aw", "status") })
		l.row("`mage status` with `MAGEFILE_HASHFAST="+fast+"`, against `aw`", ours, direct, 0)
	}
}
