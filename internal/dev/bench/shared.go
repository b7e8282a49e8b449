package bench

import (
	"path/filepath"
	"strconv"
)

// makeTeam makes a remote through which claims are shared, and $1 clones.
const makeTeam = `git init -q seed; cd seed; echo 'claims_remote: origin' > .activework.yaml; git add .; git commit -qm Share; cd ..
git clone -q --bare seed origin.git
for i in $(seq "$1"); do git clone -q "file://$PWD/origin.git" c$i; done`

// addLatency has each connection to the remote take 100 ms longer.
const addLatency = `for clone in c*; do
	git -C $clone config remote.origin.receivepack 'sleep 0.1; git receive-pack'
	git -C $clone config remote.origin.uploadpack 'sleep 0.1; git upload-pack'
done`

// ageBoard puts 10,000 commits on top of the board.
const ageBoard = `cd origin.git
git show refs/activework/claims:active-work.yaml | awk -v tip="$(git rev-parse refs/activework/claims)" '
	{ board = board $0 "\n" }
	END { for (i = 1; i <= 10000; i++) {
		text = board "# " i "\n"
		printf "commit refs/activework/claims\ncommitter B <b@example.com> %d +0000\ndata 1\nx\n", i
		if (i == 1) print "from " tip
		printf "M 100644 inline active-work.yaml\ndata %d\n%s\n", length(text), text
	} }' | git fast-import --quiet`

// shared times claims that go through a remote.
func (l *lab) shared() {
	team := l.team(1)
	clone := filepath.Join(team, "c1")
	l.claimAgainstPush(clone, "A shared claim, against `git push` to a remote on the same disk", noTarget)

	refresh := l.timed(clone, "aw", "status", "--fetch")
	young, _ := alternate(l.rounds, refresh, refresh)
	l.sh(team, ageBoard)
	old, _ := alternate(l.rounds, refresh, refresh)
	l.printRow("`status --fetch` after 10,000 changes, against before", old, young, noTarget)

	l.sh(team, addLatency)
	l.claimAgainstPush(clone, "A shared claim, against `git push` at 100 ms of latency", 1.5)

	for _, clones := range []int{4, 16, 64} {
		team := l.team(clones)
		l.sh(team, addLatency)
		all := l.run(team, "sh", "-ec", `for clone in c*; do aw -C $clone claim $clone & pids="$pids $!"; done; for pid in $pids; do wait $pid; done`)
		l.printf("| %d clones claim at once: %.1f claims a second | %s | | | | |\n", clones, float64(clones)/all.took.Seconds(), formatDuration(all.took))
	}
}

func (l *lab) team(clones int) string {
	name := "team-" + strconv.Itoa(clones)
	l.sh(l.dir, "mkdir "+name)
	dir := filepath.Join(l.dir, name)
	l.run(dir, "sh", "-ec", makeTeam, "sh", strconv.Itoa(clones))
	return dir
}

func (l *lab) claimAgainstPush(clone, title string, target float64) {
	claim := func() sample {
		defer l.sh(clone, "aw release x")
		return l.run(clone, "aw", "claim", "x")
	}
	push := func() sample {
		l.sh(clone, "date +%N >> file; git add file; git commit -qm More")
		return l.run(clone, "git", "push", "-q")
	}
	claim()
	ours, baseline := alternate(3*l.rounds, claim, push)
	l.printRow(title, ours, baseline, target)
}
