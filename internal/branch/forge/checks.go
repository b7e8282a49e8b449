package forge

import (
	"context"
	"fmt"
	"slices"

	"github.com/activework/activework/internal/sys/git"
)

// check is the newest run of one check.
type check struct {
	name   string
	result Checks
}

// sumUp returns the worst result of some checks, and the names of the checks that have it, unless they pass.
func sumUp(checks []check) (Checks, []string) {
	for _, result := range []Checks{Failing, Pending} {
		var names []string
		for _, each := range checks {
			if each.result == result && !slices.Contains(names, each.name) {
				names = append(names, each.name)
			}
		}
		if len(names) > 0 {
			return result, names
		}
	}
	if len(checks) == 0 {
		return NoChecks, nil
	}
	return Passing, nil
}

// setChecks sums up the checks that have reported, and those that the forge requires. A required check that has
// not reported is pending. Matches reports whether a check's name meets a requirement.
func (p *Pull) setChecks(reported []check, requirements []string, matches func(requirement, name string) bool) {
	var required, missing []check
	for _, requirement := range requirements {
		met := slices.DeleteFunc(slices.Clone(reported), func(each check) bool { return !matches(requirement, each.name) })
		if len(met) == 0 {
			missing = append(missing, check{requirement + " (not started)", Pending})
		}
		required = append(required, met...)
	}
	p.Checks, p.Unpassed = sumUp(slices.Concat(reported, missing))
	p.RequiredChecks, p.RequiredUnpassed = sumUp(slices.Concat(required, missing))
}

// expectChecks makes the checks pending, if none has appeared.
func (p *Pull) expectChecks(sign string) {
	if p.IsOpen() && p.Checks == NoChecks {
		p.Checks = Pending
		p.SignOfCI = sign
	}
}

// HasChecks reports whether any check of the head has appeared.
func (p Pull) HasChecks() bool {
	return p.Checks == Passing || p.Checks == Failing || p.Checks == Pending && p.SignOfCI == ""
}

// ExpectChecksAgain is for a pull request whose earlier head had checks.
func (p *Pull) ExpectChecksAgain() { p.expectChecks("an earlier push had some") }

// recentPulls is how many merged pull requests are looked at for a sign of CI.
const recentPulls = 5

const recentPullsHadChecks = "recent pull requests had some"

// clone is the local repository, and its remote on the forge.
type clone struct {
	repo   *git.Repo
	remote string
}

// expectChecksByFile expects checks on each pull request whose head or base has one of some files or folders.
func (c clone) expectChecksByFile(ctx context.Context, pulls []Pull, paths ...string) error {
	for _, path := range paths {
		var unchecked []*Pull
		var revisions []string
		for i, pull := range pulls {
			if pull.IsOpen() && pull.Checks == NoChecks {
				unchecked = append(unchecked, &pulls[i], &pulls[i])
				revisions = append(revisions, pull.Head, git.Remotes+c.remote+"/"+pull.Base)
			}
		}
		if len(unchecked) == 0 {
			return nil
		}
		found, err := c.repo.BlobsAt(ctx, revisions, path)
		if err != nil {
			return fmt.Errorf("look for %s: %w", path, err)
		}
		for i, id := range found {
			if id != "" {
				unchecked[i].expectChecks("the repository has " + path)
			}
		}
	}
	return nil
}
