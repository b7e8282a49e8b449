//go:build unix

package tests

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

// mergeRules are settings that change what git merge does.
var mergeRules = []string{
	"true",
	"git config merge.ff false",
	"git config merge.log true",
	"git config merge.renames false",
	"git config merge.directoryRenames true",
	"git config branch.main.mergeOptions '-X theirs'",
	"git config merge.keep.driver 'sh keep.sh %A %B'",
}

// startingPoint has files with each kind of attribute, and a merge driver among them.
const startingPoint = `echo 'cat "$2" "$2" > "$1"' > keep.sh
mkdir docs; printf 'NEWS merge=union\nlock merge=keep\n' > docs/.gitattributes
for file in docs/NEWS docs/lock a b; do seq 1 12 | sed "s,^,$file ," > $file; done
git add .; git commit -qm Files; git branch w
`

// randomCommits returns a script that makes a few commits on the current branch.
func randomCommits(random *rand.Rand, side string) string {
	var script strings.Builder
	for commit := range random.IntN(3) + 1 {
		file := []string{"docs/NEWS", "docs/lock", "a", "b"}[random.IntN(4)]
		line := random.IntN(12) + 1
		edits := []string{
			fmt.Sprintf("echo %s >> %s", side, file),
			fmt.Sprintf("echo %s >> docs/NEWS; echo %[1]s >> docs/lock", side),
			fmt.Sprintf("touch %s; sed '%ds/$/ %s/' %[1]s > ../edited; cat ../edited > %[1]s", file, line, side),
			fmt.Sprintf("[ ! -e a ] || git mv a a-%s", side),
			"[ ! -e src ] || git mv src lib",
			fmt.Sprintf("mkdir -p src; echo new > src/%s%d", side, commit),
			"touch b; chmod +x b",
		}
		fmt.Fprintf(&script, "%s\ngit add -A; git commit -q --allow-empty -m '%s %d'\n", edits[random.IntN(len(edits))], side, commit)
	}
	return script.String()
}

// TestMergeGivesWhatGitMergeGives compares the two on seeded histories, in a checkout and in a bare repository.
func TestMergeGivesWhatGitMergeGives(t *testing.T) {
	t.Parallel()
	const describe = "git log -1 --format='%T %P %an%n%B' main"
	for seed := range bySize(1, 4) * len(mergeRules) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			s := parallel(t)
			random := rand.New(rand.NewPCG(12, uint64(seed)))
			rule := mergeRules[seed%len(mergeRules)]
			s.run(startingPoint + "git switch -q w\n" + randomCommits(random, "theirs") + "git switch -q main")
			if random.IntN(5) > 0 {
				s.run(randomCommits(random, "ours"))
			}
			s.run(rule + "; cp -R . ../control; git clone -q --bare . ../bare.git; cd ../bare.git; " + rule)

			control := s.try("cd ../control; git merge --no-edit w")
			want := s.run("cd ../control; " + describe)
			for _, repo := range []string{".", "../bare.git"} {
				got := s.try("cd " + repo + "; aw merge w")
				if (got.code == 0) != (control.code == 0) {
					t.Fatalf("with %s in %s\naw: %s\ngit: %s", rule, repo, got, control)
				}
				s.expect("cd "+repo+"; "+describe, want)
			}
			s.expect("git status --porcelain", "")
		})
	}
}

// TestSyncGivesWhatGitRebaseGives compares the two on seeded histories. Merge --rebase must give the same.
func TestSyncGivesWhatGitRebaseGives(t *testing.T) {
	t.Parallel()
	const describe = "git log --format='%T %an %at %B' w"
	for seed := range bySize(6, 30) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			s := parallel(t)
			random := rand.New(rand.NewPCG(22, uint64(seed)))
			s.run(startingPoint + "git switch -q w\n" + randomCommits(random, "theirs") + "git switch -q main\n" + randomCommits(random, "ours"))
			s.run("git config merge.keep.driver 'sh keep.sh %A %B'; cp -R . ../control; cp -R . ../landing; aw worktree w")

			control := s.try("cd ../control; git rebase main w")
			if control.code != 0 {
				s.run("cd ../control; git rebase --abort")
			}
			want := s.run("cd ../control; " + describe)
			forecast, got := s.try("aw sync w --dry-run"), s.try("aw sync w")
			if (got.code == 0) != (control.code == 0) || forecast.code != got.code {
				t.Fatalf("aw: %s\nits dry run: %s\ngit: %s", got, forecast, control)
			}
			if strings.Contains(got.stdout, "it has landed") {
				return
			}
			s.expect(describe+"; git -C worktrees/w status --porcelain; git fsck --strict --no-dangling", want)
			if landing := s.try("cd ../landing; aw merge w --rebase"); landing.code == 0 {
				s.expect("cd ../landing; git log --format='%T %an %at %B' main", want)
			}
		})
	}
}
