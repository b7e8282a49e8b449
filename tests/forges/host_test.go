//go:build clients && unix

package forges

import (
	"slices"
	"strings"
	"testing"

	"github.com/activework/activework/internal/branch/forge"
	"github.com/activework/activework/internal/dev/giteatest"
	"github.com/activework/activework/internal/dev/repotest"
)

// The other people on a forge. Only the colleague has write access.
const (
	colleague = "colleague"
	stranger  = giteatest.Reader
)

// failureDescription is what the check "unit" says when it fails.
const failureDescription = "script failure"

// remark is a thread on a line of a file. Without a file, it is a review that asks for changes.
type remark struct {
	author, text, file string
	line               int
	// Only a stand-in has these, since Gitea's API can neither reply nor resolve.
	resolved bool
	replies  []remark
}

// pullPage is what people see of a pull request.
type pullPage struct {
	url, title, body, base, head string
	state                        forge.State
}

// host is what other people, and CI, see and do on a forge.
type host interface {
	pullPage(number int) pullPage
	// openPull opens a pull request for a branch that has been pushed, and returns its number.
	openPull(branch, base string) int
	// report sets the result of the check "unit" on a pull request's head. A new pull request has no checks.
	report(number int, result forge.Checks)
	// requireUnit protects trunk with that check.
	requireUnit()
	remark(number int, said remark)
	// approve replaces the colleague's request for changes.
	approve(number int)
}

// scene is a clone of a repository on any forge.
type scene struct {
	*sandbox
	host
}

// onAllForges runs a test in a new repository on each forge.
func onAllForges(t *testing.T, test func(t *testing.T, s scene)) {
	onStandIns(t, func(t *testing.T, p *project) {
		p.startsUnchecked = true
		test(t, scene{p.sandbox, p})
	})
	t.Run("gitea", func(t *testing.T) {
		t.Parallel()
		p := newGiteaProject(t)
		test(t, scene{p.sandbox, p})
	})
}

// remoteTip returns the commit of a branch on the forge, or "".
func (s scene) remoteTip(branch string) string {
	tip, _, _ := strings.Cut(s.git(s.clone, "ls-remote", "origin", "refs/heads/"+branch), "\t")
	return tip
}

// wantLanded checks that a worktree's work is on the forge's trunk, and that its branch is gone everywhere.
func (s scene) wantLanded(dir, name string, number int) {
	s.t.Helper()
	repotest.Equal(s.t, "state", s.pullPage(number).state, forge.Merged)
	repotest.Equal(s.t, "file on trunk", s.git(s.clone, "show", s.remoteTip("main")+":"+name+".txt"), "The work of "+name)
	repotest.Equal(s.t, "remote branch", s.remoteTip(name), "")
	s.wantGone(dir, name)
}

func (p *project) pullPage(number int) pullPage {
	p.followBranches()
	found := p.pulls[number-1]
	return pullPage{url: p.url(found), title: found.title, body: found.body, base: found.base, head: found.head, state: found.state}
}

func (p *project) openPull(branch, base string) int {
	return p.colleagueOpens(upstream, branch, base).number
}

func (p *project) report(number int, result forge.Checks) { p.pulls[number-1].checks = result }

func (p *project) requireUnit() { p.requiresUnit = true }

func (p *project) remark(number int, said remark) {
	p.pulls[number-1].remarks = append(p.pulls[number-1].remarks, said)
}

func (p *project) approve(number int) {
	found := p.pulls[number-1]
	found.remarks = slices.DeleteFunc(found.remarks, func(r remark) bool { return r.author == colleague && r.file == "" })
	found.review = forge.Approved
}
