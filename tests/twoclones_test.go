//go:build unix

package tests

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// twoClones is two people who work on one pushed branch. Each commit adds a file that holds one token, and an
// amendment replaces the token. So the tokens in a branch's history say which commits it has, in which version.
type twoClones struct {
	*sandbox
	t      *testing.T
	random *rand.Rand
	steps  int
	// wanted has the tokens that were committed, and that nobody has amended away, dropped or decided against.
	wanted map[string]bool
	// published has the tokens that the remote has now, and takenOff those that it had before.
	published, takenOff map[string]bool
	log                 []string
}

const twoClonesStart = `git clone -q --bare . ../origin.git
git remote add origin "$PWD/../origin.git"; git push -qu origin main
aw worktree w; cd worktrees/w; echo token-0 > file-0; git add .; git commit -qm 'Add 0'; aw pr; cd ../..
git clone -q ../origin.git ../other; cd ../other; aw worktree w`

var cloneWorktrees = []string{"worktrees/w", "../other/worktrees/w"}

// TestTwoClonesLoseNothingAndRepublishNothing has them commit, amend, drop, rebase, sync and push at random.
func TestTwoClonesLoseNothingAndRepublishNothing(t *testing.T) {
	t.Parallel()
	for seed := range bySize(2, 8) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			c := &twoClones{
				sandbox: parallel(t), t: t, random: rand.New(rand.NewPCG(22, uint64(seed))),
				wanted: map[string]bool{"token-0": true}, takenOff: map[string]bool{},
			}
			c.run(twoClonesStart)
			for range 30 {
				c.step(cloneWorktrees[c.random.IntN(2)])
			}
			for _, dir := range slices.Concat(cloneWorktrees, cloneWorktrees) {
				c.sync(dir)
				c.push(dir, "aw pr")
			}
			for token := range c.wanted {
				if !c.published[token] {
					c.fail("%s is lost", token)
				}
			}
		})
	}
}

func (c *twoClones) fail(format string, args ...any) {
	c.t.Fatalf("%s, after:\n%s", fmt.Sprintf(format, args...), strings.Join(c.log, "\n"))
}

func (c *twoClones) in(dir, script string) result {
	done := c.try("cd " + dir + "; " + script)
	c.log = append(c.log, fmt.Sprintf("%s$ %s\n%s%s", dir, script, done.stdout, done.stderr))
	return done
}

func (c *twoClones) must(dir, script string) string {
	done := c.in(dir, script)
	if done.code != 0 {
		c.fail("exit %d", done.code)
	}
	return strings.TrimSpace(done.stdout)
}

// tokens returns the tokens that the commits of a revision add.
func (c *twoClones) tokens(dir, revision string) map[string]bool {
	found := map[string]bool{}
	for line := range strings.Lines(c.run("git -C " + dir + " log -p " + revision)) {
		if token, isAdded := strings.CutPrefix(strings.TrimSpace(line), "+"); isAdded && strings.HasPrefix(token, "token-") {
			found[token] = true
		}
	}
	return found
}

func (c *twoClones) step(dir string) {
	c.steps++
	token := fmt.Sprint("token-", c.steps)
	switch choice := c.random.IntN(20); {
	case choice < 4:
		c.must(dir, fmt.Sprintf("echo %s > file-%d; git add .; git commit -qm 'Add %[2]d'", token, c.steps))
		c.wanted[token] = true
	case choice < 7:
		c.rewrite(dir, token, choice == 4)
	case choice < 8:
		c.must(".", fmt.Sprintf("echo news > news-%d; git add .; git commit -qm News; git push -q", c.steps))
	case choice < 9:
		c.must(dir, "git fetch -q; git rebase -q origin/main")
	case choice < 10:
		c.must(dir, "git fetch -q")
	case choice < 11:
		c.push(dir, "git push -q")
	case choice < 15:
		c.sync(dir)
	default:
		c.push(dir, "aw pr")
	}
}

// rewrite amends or drops the newest commit. It leaves the first one alone, so that the branch always has work.
func (c *twoClones) rewrite(dir, token string, drop bool) {
	file := c.run("git -C " + dir + " show --format= --name-only")
	if file == "file-0" || !strings.HasPrefix(file, "file-") {
		return
	}
	delete(c.wanted, c.run("cat "+dir+"/"+file))
	if drop {
		c.must(dir, "git reset -q --hard HEAD~")
		return
	}
	c.must(dir, "echo "+token+" > "+file+"; git commit -qa --amend --no-edit")
	c.wanted[token] = true
}

// sync answers a question of sync at random. Only then may work go, and sync must say so.
func (c *twoClones) sync(dir string) {
	first := c.in(dir, "aw sync")
	if first.code == 0 {
		return
	}
	if first.code != 3 || !strings.Contains(first.stderr, "--keep=theirs") {
		c.fail("sync exits with %d", first.code)
	}
	before := c.tokens(dir, "HEAD origin/w")
	answer := c.must(dir, "aw sync --keep="+[]string{"ours", "theirs"}[c.random.IntN(2)])
	after := c.tokens(dir, "HEAD")
	for token := range before {
		if after[token] {
			delete(c.takenOff, token)
			continue
		}
		if c.wanted[token] && !strings.Contains(answer, "left out") && !strings.Contains(answer, "took the version") {
			c.fail("%s went without a word", token)
		}
		delete(c.wanted, token)
	}
}

// push tries to push, which may be refused. Aw must not publish a token that has been taken off.
func (c *twoClones) push(dir, command string) {
	if done := c.in(dir, command); command == "aw pr" && done.code != 0 && done.code != 3 {
		c.fail("pr exits with %d", done.code)
	}
	now := c.tokens("../origin.git", "w")
	for token := range now {
		if c.takenOff[token] && command == "aw pr" {
			c.fail("%s was published again", token)
		}
	}
	maps.Copy(c.takenOff, c.published)
	maps.DeleteFunc(c.takenOff, func(token string, _ bool) bool { return now[token] })
	c.published = now
}
