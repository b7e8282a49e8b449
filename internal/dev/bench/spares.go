package bench

import (
	"path/filepath"
	"strings"
)

// moveTrunk commits a change to 20 files that are spread over the tree.
const moveTrunk = `for file in $(git ls-files '*/*.go' | awk 'NR % 300 == 0' | head -20); do echo "// more" >> $file; done
git commit -qam More`

// clearWorktrees takes away what a round has made, once the next spare is ready.
const clearWorktrees = `aw warm
if aw path w >/dev/null 2>&1; then aw release-and-cleanup w; fi
if [ -e worktrees/g ]; then git worktree remove --force worktrees/g; git branch -D g; fi`

// createFromSpare times the creation of the worktree w, which must use a spare.
func (l *lab) createFromSpare(repo string) sample {
	spare := l.sh(repo, "ls .git/activework/spares")
	creation := l.run(repo, "aw", "worktree", "w")
	l.expect("spares left unused", strings.Count(l.sh(repo, "ls .git/activework/spares"), spare), 0)
	return creation
}

// spares creates a large worktree from a spare that is 20 files behind trunk.
func (l *lab) spares() {
	repo := l.repository("spares", "src")
	l.sh(repo, "echo 'spares: 1' > .activework.yaml")
	withAw := func() sample {
		l.sh(repo, clearWorktrees+"\n"+moveTrunk)
		l.waitUntilIdle(repo)
		return l.createFromSpare(repo)
	}
	withGit := func() sample {
		l.sh(repo, clearWorktrees)
		l.waitUntilIdle(repo)
		return l.run(repo, "git", "worktree", "add", "-b", "g", "worktrees/g")
	}
	ours, baseline := alternate(l.rounds, withAw, withGit)
	l.sh(repo, clearWorktrees)
	l.waitUntilIdle(repo)
	l.printRow("Create from a spare, trunk 20 files ahead", ours, baseline, 0.2)
}

// npmInstall installs from npm's cache, which is the baseline at its quickest.
const npmInstall = "npm ci --prefer-offline --no-audit --no-fund"

// npmProject makes a small server with the usual tools, and fills npm's cache.
const npmProject = `git init -q npm; cd npm
echo '{"name": "app", "private": true, "scripts": {"test": "jest"}}' > package.json
npm install --no-audit --no-fund express@4 jest@29 typescript@5 eslint@8
rm -rf node_modules
echo 'module.exports = require("express")()' > app.js
echo 'test("has routes", () => expect(require("./app").get).toBeDefined())' > app.test.js
echo node_modules > .gitignore
printf 'spares: 1\nhooks: {prepare: ` + npmInstall + `}\n' > .activework.yaml
git add .; git commit -qm App
aw trust`

// npm measures the time until a project's tests can start. It needs npm and its registry.
func (l *lab) npm() {
	repo := filepath.Join(l.dir, "npm")
	l.env = append(l.env, "XDG_CONFIG_HOME="+filepath.Join(l.dir, "config")) // It holds what aw trusts.
	l.sh(l.dir, npmProject)
	withAw := func() sample {
		l.sh(repo, clearWorktrees+"\necho '// more' >> app.js; git commit -qam More")
		l.waitUntilIdle(repo)
		creation := l.createFromSpare(repo)
		l.sh(repo, "aw exec w -- npm test")
		return creation
	}
	withGit := func() sample {
		l.sh(repo, clearWorktrees)
		l.waitUntilIdle(repo)
		return l.run(repo, "sh", "-ec", "git worktree add -b g worktrees/g; cd worktrees/g; "+npmInstall)
	}
	ours, baseline := alternate(l.rounds, withAw, withGit)
	l.sh(repo, clearWorktrees)
	l.waitUntilIdle(repo)
	l.printRow("Until an npm project's tests can start", ours, baseline, 0.1)
}
