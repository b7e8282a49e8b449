package bench

import (
	"fmt"
	"path/filepath"
	"runtime/debug"
	"strings"
	"time"

	"github.com/activework/activework/internal/dev/histories"
)

// suite prints the rows for one kind of job.
type suite struct {
	name string
	run  func(*lab)
}

var suites = []suite{
	{"tree", (*lab).tree},
	{"spares", (*lab).spares},
	{"npm", (*lab).npm},
	{"checkpoint", (*lab).checkpoint},
	{"fleet", (*lab).fleet},
	{"ui", (*lab).ui},
	{"claims", (*lab).claims},
	{"work", (*lab).work},
	{"batch", (*lab).batch},
	{"agents", (*lab).agents},
	{"sync", (*lab).sync},
	{"stack", (*lab).stack},
	{"merges", (*lab).merges},
	{"shared", (*lab).shared},
	{"landed", (*lab).landed},
	{"scale", (*lab).scale},
	{"mage", (*lab).mage},
}

// repository makes a repository of a part of the Go toolchain's source.
func (l *lab) repository(name, part string) string {
	repo := filepath.Join(l.dir, name)
	l.sh(l.dir, fmt.Sprintf(`cp -RL "$(go env GOROOT)/%s" %s`, part, name))
	l.sh(repo, "chmod -R u+w .; git init -q; git add -f .; git commit -qm Source; git gc -q")
	return repo
}

const smallPart = "src/container"

// refreshIndexes brings the worktrees' indexes to the state that any git status leaves them in.
const refreshIndexes = `sleep 1.1; for w in worktrees/*; do git -C $w status >/dev/null; done`

// tree creates and removes one large worktree.
func (l *lab) tree() {
	repo := l.repository("tree", "src")
	var removals, deletions, gitRemovals []sample
	withAw := func() sample {
		l.waitUntilIdle(repo)
		creation := l.run(repo, "aw", "worktree", "w")
		l.sh(repo, "aw release w;"+refreshIndexes)
		l.waitUntilIdle(repo)
		removal := l.run(repo, "aw", "worktree-remove", "w")
		inBackground := l.waitUntilIdle(repo)
		removals = append(removals, removal)
		deletions = append(deletions, sample{took: removal.took + inBackground})
		return creation
	}
	withGit := func() sample {
		l.waitUntilIdle(repo)
		creation := l.run(repo, "git", "worktree", "add", "-b", "g", "worktrees/g")
		l.sh(repo, refreshIndexes)
		l.waitUntilIdle(repo)
		removal := l.run(repo, "git", "worktree", "remove", "worktrees/g")
		branchDeletion := l.run(repo, "git", "branch", "-d", "g")
		gitRemovals = append(gitRemovals, removal.plus(branchDeletion))
		return creation
	}
	ours, baseline := alternate(l.rounds, withAw, withGit)
	l.printRow("Create", ours, baseline, 0.85)
	l.printRow("Remove, until the command returns", median(removals), median(gitRemovals), 0.3)
	l.printRow("Remove, until the files are deleted", median(deletions), median(gitRemovals), noTarget)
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
	loop := l.timed(repo, "sh", "-ec", statusLoop)
	l.sh(repo, fleetScript)
	l.waitUntilIdle(repo)
	staleOurs, staleBaseline := alternate(l.rounds, status, loop)
	l.sh(repo, refreshIndexes)
	l.waitUntilIdle(repo)
	ours, baseline := alternate(3*l.rounds, status, loop)
	l.printRow("`status --json`", ours, baseline, 0.6)
	l.printRow("`status --json`, indexes never refreshed", staleOurs, staleBaseline, noTarget)

	var deletions []sample
	withAw := func() sample {
		sweep, inBackground := l.sweepNewFleet(repo, "aw", "cleanup")
		deletions = append(deletions, sample{took: sweep.took + inBackground})
		return sweep
	}
	withGit := func() sample {
		sweep, _ := l.sweepNewFleet(repo, "sh", "-ec", cleanupLoop)
		return sweep
	}
	ours, baseline = alternate(l.rounds, withAw, withGit)
	l.printRow("`cleanup`", ours, baseline, 0.25)
	l.printRow("`cleanup`, until the files are deleted", median(deletions), baseline, noTarget)
}

// sweepNewFleet builds the fleet anew, and times a program that cleans it up.
func (l *lab) sweepNewFleet(repo, program string, args ...string) (sweep sample, inBackground time.Duration) {
	l.sh(repo, clearFleet+"\n"+fleetScript+refreshIndexes)
	l.waitUntilIdle(repo)
	sweep = l.run(repo, program, args...)
	inBackground = l.waitUntilIdle(repo)
	left := strings.Fields(l.sh(repo, "ls worktrees"))
	l.expect("worktrees left", len(left), 10)
	return sweep, inBackground
}

func (l *lab) claimAndRelease(repo string) sample {
	claim := l.run(repo, "aw", "claim", "extra")
	release := l.run(repo, "aw", "release", "extra")
	return claim.plus(release)
}

// claims changes a claims file of 100 entries. The baseline is one quick git command.
func (l *lab) claims() {
	fixtures := []struct{ command, title string }{
		{"claim", "`claim` then `release`, 100 claims"},
		{"worktree", "`claim` then `release`, 100 claimed worktrees"},
	}
	for _, fixture := range fixtures {
		repo := l.repository(fixture.command, smallPart)
		l.sh(repo, `for n in $(seq 100); do aw `+fixture.command+` c$n --task "Task $n"; done`)
		l.waitUntilIdle(repo)
		withAw := func() sample { return l.claimAndRelease(repo) }
		ours, baseline := alternate(30*l.rounds, withAw, l.timed(repo, "git", "rev-parse", "HEAD"))
		l.printRow(fixture.title, ours, baseline, 20)
	}
}

// work runs 32 tasks of two seconds each, eight at a time. The baseline is the
// time that they would take with no overhead.
func (l *lab) work() {
	round := 0
	withAw := func() sample {
		round++
		repo := l.repository(fmt.Sprint("work", round), smallPart)
		l.sh(repo, `mkdir -p ../specs; for n in $(seq 32); do echo "# Task $n" > ../specs/t$n.md; done`)
		l.waitUntilIdle(repo)
		run := l.run(repo, "aw", "work", "../specs", "--parallel=8", "--agent", "sleep 2; echo done > $AW_TASK")
		l.waitUntilIdle(repo)
		return run
	}
	ideal := func() sample { return sample{took: 8 * time.Second} }
	ours, baseline := alternate(min(l.rounds, 3), withAw, ideal)
	l.printRow("`work --parallel=8`", ours, baseline, 1.15)
	l.logMemory(2)
	l.logMemory(200)
}

// logMemory shows the peak memory of work, when its one agent prints that many megabytes.
func (l *lab) logMemory(megabytes int) {
	repo := l.repository(fmt.Sprint("log", megabytes), smallPart)
	l.sh(repo, "echo '# Task' > ../talkative.md")
	const script = `aw work ../talkative.md --parallel --agent "yes 'a line of an agent, as it works on its task' | head -c $1; touch done" 2>/dev/null`
	run := l.run(repo, "sh", "-ec", script, "sh", fmt.Sprint(megabytes*megabyte))
	l.printf("| `work` with a log of %d MB | | | | | %d MB |\n", megabytes, run.peak/megabyte)
}

const landedLoop = `for b in $(git for-each-ref --format='%(refname)' refs/heads); do git merge-base main $b; git merge-tree --write-tree main $b || true; done`

// landed judges the branches of a generated history. The baseline merges each one.
func (l *lab) landed() {
	repo := filepath.Join(l.dir, "landed")
	l.sh(l.dir, "mkdir landed")
	if l.err != nil {
		return
	}
	_, l.err = histories.Generate(repo, histories.Options{Seed: 1, Branches: 1000, Filler: 760, Files: 500})
	debug.FreeOSMemory() // A child's peak starts at our own size.
	commits := l.sh(repo, "git repack -adfq; git rev-list --count --first-parent main")
	l.waitUntilIdle(repo)
	withAw := l.timed(repo, "aw", "cleanup", "--all", "--dry-run")
	withGit := l.timed(repo, "sh", "-ec", landedLoop)
	ours, baseline := alternate(min(l.rounds, 3), withAw, withGit)
	l.printRow("Judge 1,000 branches against "+commits+" commits, uncached", ours, baseline, 0.2)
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

// scale compares a large repository with a baseline of a tenth of its size.
func (l *lab) scale() {
	small := l.repository("small", smallPart)
	large := l.repository("large", smallPart)
	l.sh(small, "N=40;"+scaleScript+refreshIndexes)
	l.sh(large, "N=400;"+scaleScript+refreshIndexes)
	l.waitUntilIdle(large)
	cases := []struct {
		name string
		run  func(repo string) sample
	}{
		{"`status --json`", func(repo string) sample { return l.run(repo, "aw", "status", "--json") }},
		{"`cleanup --dry-run`", func(repo string) sample { return l.run(repo, "aw", "cleanup", "--dry-run") }},
		{"`claim` then `release`", l.claimAndRelease},
		{"Create then remove", l.createAndRemove},
	}
	for _, c := range cases {
		inLarge := func() sample { return c.run(large) }
		inSmall := func() sample { return c.run(small) }
		ours, tenth := alternate(l.rounds, inLarge, inSmall)
		title := fmt.Sprintf("%s at scale, against a tenth (%d MB)", c.name, tenth.peak/megabyte)
		l.printRow(title, ours, tenth, 10)
	}
}

func (l *lab) createAndRemove(repo string) sample {
	creation := l.run(repo, "aw", "worktree", "extra")
	removal := l.run(repo, "aw", "release-and-cleanup", "extra")
	l.waitUntilIdle(repo)
	return creation.plus(removal)
}

// mage compares a target with the same command of aw, which is the baseline.
func (l *lab) mage() {
	repo := filepath.Join(l.dir, "mage")
	l.sh(l.source, `git clone -q . "$LAB/mage"`)
	mage := l.sh(l.source, "go tool -n mage")
	l.env = append(l.env, "MAGEFILE_CACHE="+filepath.Join(l.dir, "mage-cache"))
	for _, hashFast := range []string{"0", "1"} {
		l.env = append(l.env, "MAGEFILE_HASHFAST="+hashFast)
		l.run(repo, mage, "status") // The first run compiles the magefile.
		ours, direct := alternate(l.rounds, l.timed(repo, mage, "status"), l.timed(repo, "aw", "status"))
		l.printRow("`mage status` with `MAGEFILE_HASHFAST="+hashFast+"`, against `aw`", ours, direct, noTarget)
	}
}
