//go:build clients && unix

package forges

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/activework/activework/internal/branch/forge"
)

// The repositories on a stand-in, and the only token that it accepts.
const (
	upstream = "team/app"
	fork     = "me/app"
	token    = "dummy-token"
)

// product is what differs between GitHub and GitLab.
type product struct {
	program, host, tokenVariable string
	// port and subpath are "", unless the forge is at an address such as https://host:8443/sub.
	port, subpath string
	// headRef is the format of the ref that keeps a pull request's head.
	headRef string
	routes  func(*standIn) *http.ServeMux
	// rateLimit answers a client that has asked too often.
	rateLimit http.HandlerFunc
}

func (p product) webAddress() string {
	return "https://" + strings.TrimSuffix(p.host+":"+p.port, ":") + p.subpath
}

// The log of every failed job. It has colours, and a line that looks like the start of some JSON.
const jobLog = "2026-01-01T00:00:00.0000000Z go test\n[1/2] build\n\x1b[31m--- FAIL: TestQuota\x1b[0m\n"

// pull is a pull request on a stand-in. Of its two checks, "lint" always passes, and "unit" is as checks says.
type pull struct {
	number                   int
	title, body              string
	from, branch, base, head string
	state                    forge.State
	checks                   forge.Checks
	review                   forge.Review
	conflicts                bool
	// mergeStatus, if set, is the forge's own verdict, in its schema's words. CheckStatus is the same for "unit".
	mergeStatus, checkStatus string
	// earlierRuns is how many runs of "unit" were cancelled before the one that counts.
	earlierRuns int
	remarks     []remark
	// squash is a merge request's own choice.
	squash bool
	// lagging keeps the head from following the branch.
	lagging bool
	// method is how it was, or will be, merged.
	method forge.Method
}

func (p *pull) isOpen() bool { return p.state != forge.Merged && p.state != forge.Closed }

// hasOpenThread reports whether a thread waits to be resolved.
func (p *pull) hasOpenThread() bool {
	return slices.ContainsFunc(p.remarks, func(r remark) bool { return r.file != "" && !r.resolved })
}

// standIn is a forge, with real bare repositories behind it.
type standIn struct {
	product
	*sandbox

	// mutex is held during a request. A test holds it too, except while aw runs.
	mutex sync.Mutex
	pulls []*pull
	// requests counts all that have come in.
	requests int
	pageSize int
	// renamed gives upstream a new name, while the old one still leads to it.
	renamed bool
	// hasQueue gives trunk a merge queue, or a merge train.
	hasQueue bool
	// requiresUnit and requiresResolved are rules of trunk. AlwaysSquashes allows no other method.
	requiresUnit, requiresResolved, alwaysSquashes bool
	// startsUnchecked gives a new pull request no checks.
	startsUnchecked bool
	// deniesChecks stands for a token that may not read them.
	deniesChecks bool
	// outages answer the next requests, one each. A nil one lets its request through.
	outages []http.HandlerFunc
	// rateLimited refuses every request, silent answers none, and losesMergeAnswer fails after a merge.
	rateLimited, silent, losesMergeAnswer bool
	// onLook runs before aw is told about one pull request and its checks.
	onLook func(*pull)
	// beforeMerge runs when a merge is asked for.
	beforeMerge func()
}

func (s *standIn) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body) // Only then does the server notice a client that hangs up.
	r.Body = io.NopCloser(bytes.NewReader(body))
	if s.answer(w, r) {
		return
	}
	<-r.Context().Done()
}

// answer serves a request, unless the stand-in is silent.
func (s *standIn) answer(w http.ResponseWriter, r *http.Request) (answered bool) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.requests++
	var outage http.HandlerFunc
	if len(s.outages) > 0 {
		outage, s.outages = s.outages[0], s.outages[1:]
	}
	switch {
	case outage != nil:
		outage(w, r)
	case s.silent:
		return false
	case !strings.Contains(r.Header.Get("Authorization")+r.Header.Get("Private-Token"), token):
		refuse(w, http.StatusUnauthorized, "401 Unauthorized")
	case s.rateLimited:
		s.rateLimit(w, r)
	default:
		s.followBranches()
		s.routes(s).ServeHTTP(w, r)
	}
	return true
}

// bare returns the folder of a repository.
func (s *standIn) bare(repository string) string { return s.path("server", repository+".git") }

// currentName returns what the forge calls a repository now.
func (s *standIn) currentName(repository string) string {
	if s.renamed && repository == upstream {
		return "company/product"
	}
	return repository
}

// tip returns the commit of a branch, or "".
func (s *standIn) tip(repository, branch string) string {
	return s.git(s.bare(repository), "for-each-ref", "--format=%(objectname)", "refs/heads/"+branch)
}

// followBranches moves the heads of open pull requests, and closes those that have lost a branch.
func (s *standIn) followBranches() {
	for _, p := range s.pulls {
		if !p.isOpen() || p.lagging {
			continue
		}
		tip := s.tip(p.from, p.branch)
		switch {
		case tip == "" || p.base != "main" && s.tip(upstream, p.base) == "":
			p.state = forge.Closed
		case tip != p.head:
			p.head = tip
			s.git(s.bare(upstream), "fetch", "-q", s.bare(p.from), "+"+tip+":"+fmt.Sprintf(s.headRef, p.number))
		}
	}
}

// open adds a pull request whose checks pass.
func (s *standIn) open(p pull) (*pull, error) {
	isSame := func(other *pull) bool { return other.isOpen() && other.from == p.from && other.branch == p.branch }
	switch {
	case slices.ContainsFunc(s.pulls, isSame):
		return nil, errors.New("this branch has an open pull request already")
	case s.tip(p.from, p.branch) == "" || s.tip(upstream, p.base) == "":
		return nil, errors.New("there is no such branch")
	case p.title == "" || len([]rune(p.title)) > 255:
		return nil, errors.New("the title is empty or too long")
	}
	p.number = len(s.pulls) + 1
	p.checks = forge.Passing
	if s.startsUnchecked {
		p.checks = forge.NoChecks
	}
	p.squash = true
	if p.state == "" {
		p.state = forge.Open
	}
	s.pulls = append(s.pulls, &p)
	s.followBranches()
	return &p, nil
}

// accept merges or queues a pull request. Like a forge, it checks the head only if it is given one.
func (s *standIn) accept(p *pull, expectedHead string, method forge.Method, queue bool) error {
	if s.beforeMerge != nil {
		s.beforeMerge()
		s.followBranches()
	}
	switch {
	case p.state != forge.Open || p.mergeStatus != "" || s.requiresUnit && p.checks != forge.Passing:
		return errors.New("it is not mergeable")
	case expectedHead != "" && expectedHead != p.head:
		return errors.New("the head branch was modified")
	}
	p.method = method
	if queue {
		p.state = forge.Queued
		return nil
	}
	s.merge(p)
	if s.losesMergeAnswer {
		return errors.New("the gateway timed out")
	}
	return nil
}

// merge puts a pull request on its base, with a merge commit or else as one commit.
func (s *standIn) merge(p *pull) {
	bare := s.bare(upstream)
	base := "refs/heads/" + p.base
	tree := s.git(bare, "merge-tree", "--write-tree", base, p.head)
	args := []string{"commit-tree", tree, "-m", fmt.Sprintf("Land #%d", p.number), "-p", base}
	if p.method == forge.MergeCommit {
		args = append(args, "-p", p.head)
	}
	s.git(bare, "update-ref", base, s.git(bare, args...))
	p.state = forge.Merged
}

// look tells the test that aw has asked about a pull request's checks.
func (s *standIn) look(number int) {
	if s.onLook != nil {
		s.onLook(s.pulls[number-1])
	}
}

func (s *standIn) url(p *pull) string {
	return fmt.Sprintf("https://%s/%s/pull/%d", s.host, upstream, p.number)
}
