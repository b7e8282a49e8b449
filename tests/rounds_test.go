//go:build unix

package tests

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// Each round's agent notes which round it is, as its last act. The first fails verify, and the second meets a conflict.
const agentWithRounds = `case $AW_ROUND in
1) echo one > one; echo mine > README ;;
2) echo two > two ;;
*) echo both > README ;;
esac
echo $AW_ROUND >> $TEST_WORK/ran`

// verifyThenMoveTrunk fails until the second round, and has trunk change the same line meanwhile.
const verifyThenMoveTrunk = `[ ! -f two ] || exit 0
cd $AW_ROOT
grep -q theirs README || { echo theirs > README; git commit -qam Theirs; }
exit 1`

func TestKillAtEveryStepOfARound(t *testing.T) {
	t.Parallel()
	const work = `work ../specs --parallel --merge --rounds 2 --agent "sh $TEST_WORK/agent" --verify "sh $TEST_WORK/verify"`
	const recordedRounds = `[ ! -e .git/activework/tasks/a.json ] || grep -o '"rounds":\[[^]]*' .git/activework/tasks/a.json | grep -o '"took"' | wc -l`
	stride := bySize(25, 1)
	for step, killed := bySize(9, 1), true; killed; step += stride {
		killed = false
		t.Run(fmt.Sprint(step), func(t *testing.T) {
			s := newSandbox(t)
			s.run("mkdir ../specs; touch ../specs/a.md; cat > ../agent <<'END'\n" + agentWithRounds + "\nEND\ncat > ../verify <<'END'\n" + verifyThenMoveTrunk + "\nEND")
			killed = s.killAtStep(t, step, work)
			finished, _ := strconv.Atoi(s.run(recordedRounds + " || true"))
			s.run("aw " + work + "; aw doctor")

			s.expect("cat one two README; git status --porcelain; git branch; ls -A worktrees", "one\ntwo\nboth\n* main")
			ran := s.run("cat ../ran")
			for round := 1; round <= finished; round++ {
				if !slices.Contains(strings.Fields(ran), strconv.Itoa(round)) || strings.Count(ran, strconv.Itoa(round)) > 1 {
					t.Errorf("round %d had finished before the kill, and these ran: %q", round, ran)
				}
			}
		})
	}
}
