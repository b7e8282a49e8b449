//go:build linux

package tests

import (
	"testing"
)

// hosts defines shell functions that run a command in private namespaces:
//
//	on NAME CMD...                this machine, under another name
//	booted NAME MACHINE CMD...    a machine with that id, in a later boot
//	contained NAME CMD...         a new container
const hosts = `
on() { unshare -ru sh -ec 'hostname "$0"; exec "$@"' "$@"; }
booted() {
	cat /proc/sys/kernel/random/uuid > "$HOME/boot"
	echo "$2" > "$HOME/machine"
	unshare -rum sh -ec 'hostname "$0"; shift
		mount --bind "$HOME/boot" /proc/sys/kernel/random/boot_id
		mount --bind "$HOME/machine" /etc/machine-id
		exec "$@"' "$@"
}
contained() { unshare -rupf --mount-proc sh -ec 'hostname "$0"; "$@"' "$@"; }
`

// sandboxWithHosts skips the test if a probe that uses the functions in hosts fails.
func sandboxWithHosts(t *testing.T, probe string) *sandbox {
	t.Parallel()
	s := newSandbox(t)
	if r := s.try(hosts + probe); r.code != 0 {
		t.Skipf("this system cannot stand in for other hosts: %s", r)
	}
	return s
}

func TestClaimsOutliveAChangeOfTheHostName(t *testing.T) {
	s := sandboxWithHosts(t, "on a true")
	s.run(hosts + `
		on old aw worktree mine
		on old aw worktree locked
		on old aw claim task --owner root@old/task`)

	s.exits(3, hosts+"on new aw release task")
	s.exits(3, hosts+"on new aw release task --owner ann@new/task")
	s.run(hosts + `
		on new aw release task --owner root@new/task
		on new aw check worktrees/mine/file
		on new aw release-and-cleanup mine
		rm active-work.yaml
		on newer aw release-and-cleanup locked`)
}

func TestAProcessShowsAnEarlierHostNameThatWasNeverRecorded(t *testing.T) {
	s := sandboxWithHosts(t, "on a true")
	s.run(hosts + `
		sleep 600 >/dev/null 2>&1 &
		on old aw worktree killed --owner ann --pid $!
		on old aw worktree mine
		kill $!; wait
		rm .git/activework/hosts.json`)

	if got := s.query(hosts+"on new aw status --json", "[.claims[].dead]"); got != "[true,false]" {
		t.Errorf("dead: %s", got)
	}
	s.run(hosts + "on new aw release killed; on new aw release mine")
}

func TestAnAgentKeepsItsOwnerThroughAChangeOfTheHostName(t *testing.T) {
	s := sandboxWithHosts(t, "on a true")
	s.run(hosts + `
		export CLAUDE_PID=$$
		on old claude-sends first "$PWD" WorktreeCreate name w
		on new agent-does cleared "$PWD/worktrees/w" edit file
		on new claude-sends cleared "$PWD" SessionEnd reason other`)

	if got := s.query("aw status --json", ".claims"); got != "[]" {
		t.Errorf("claims: %s", got)
	}
}

func TestARestartedMachineIsToldFromAnotherOne(t *testing.T) {
	s := sandboxWithHosts(t, `booted a a true
		test "$(readlink /proc/self/ns/pid)" = 'pid:[4026531836]'
		stat -f -c %T . | grep -E 'ext|xfs|btrfs|tmpfs|overlay'`)
	s.run(hosts + `
		booted old laptop aw worktree mine
		booted old laptop aw worktree agent --owner ann --pid $$`)

	s.exits(3, hosts+"booted new desktop aw release mine")
	s.exits(3, hosts+"booted new desktop aw release agent")
	s.run(hosts + "booted new laptop aw release mine; booted new laptop aw release agent")
}

func TestContainersThatShareACloneAreToldApart(t *testing.T) {
	s := sandboxWithHosts(t, "contained a true")
	s.run(hosts + `
		contained first aw worktree mine
		contained first aw worktree agent --pid 1`)

	s.exits(3, hosts+"contained second aw release mine")
	s.exits(3, hosts+"on outside aw release mine")
	s.exits(3, hosts+"on outside aw release agent")
	s.run(hosts + "contained first aw release mine")
}
