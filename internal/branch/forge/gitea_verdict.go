package forge

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/activework/activework/internal/sys/git"
)

// giteaBranch has the rules of a branch that any reader may see.
type giteaBranch struct {
	Approvals      int      `json:"required_approvals"`
	RequiresChecks bool     `json:"enable_status_check"`
	Checks         []string `json:"status_check_contexts"`
	UserCanMerge   bool     `json:"user_can_merge"`
	// Protection names the branch's rule, and is given only to an administrator.
	Protection string `json:"effective_branch_protection_name"`
}

// giteaProtection has the rules that only an administrator may see. Others learn of them when the merge is refused.
type giteaProtection struct {
	MustBeUpToDate bool `json:"block_on_outdated_branch"`
}

// readVerdict fills in what Judge needs. Gitea gives no verdict of its own, so this follows the rules of the base.
func (g gitea) readVerdict(ctx context.Context, node giteaPull, pull *Pull) error {
	rules, err := giteaGet[giteaBranch](ctx, g.giteaClient, "/branches/"+escapePath(pull.Base))
	if err != nil {
		return fmt.Errorf("read the rules of %s: %w", pull.Base, err)
	}
	if err := g.readChecks(ctx, rules, pull); err != nil {
		return fmt.Errorf("read the checks: %w", err)
	}
	if err := g.readReview(ctx, rules, pull); err != nil {
		return fmt.Errorf("read the reviews: %w", err)
	}
	if rules.Protection != "" && node.MergeBase != node.Base.Commit {
		protection, err := giteaGet[giteaProtection](ctx, g.giteaClient, "/branch_protections/"+url.PathEscape(rules.Protection))
		if err != nil && !isDenied(err) {
			return fmt.Errorf("read the protection of %s: %w", pull.Base, err)
		}
		pull.NeedsSync = protection.MustBeUpToDate
	}
	switch {
	case !node.Mergeable && g.hasConflict(ctx, node):
		pull.NeedsSync = true
	case !rules.UserCanMerge:
		pull.Block, pull.Rule = BrokenRule, "this login is not allowed to merge into "+pull.Base
	case !node.Mergeable:
		pull.Block = StillChecking
	}
	return nil
}

// hasConflict tries the merge here. Gitea's "mergeable" is false for a conflict, and also while Gitea is looking for one.
// Without the commits, it cannot tell, and says no.
func (g gitea) hasConflict(ctx context.Context, node giteaPull) bool {
	if here, err := g.local.repo.ExistingCommits(ctx, []string{node.Base.Commit, node.Head.Commit}); err != nil || len(here) < 2 {
		return false
	}
	trials, err := g.local.repo.TryMerges(ctx, []git.Span{{From: node.Base.Commit, To: node.Head.Commit}})
	return err == nil && trials[0].Err == nil && trials[0].Tree == ""
}

type giteaStatus struct {
	Context     string `json:"context"`
	State       string `json:"status"`
	Description string `json:"description"`
	URL         string `json:"target_url"`
}

func (s giteaStatus) result() Checks {
	switch s.State {
	case "success", "skipped":
		return Passing
	case "pending":
		return Pending
	}
	return Failing
}

// statusPage returns one page of the newest status of each check. The answer's own sum covers only that page.
func (g gitea) statusPage(ctx context.Context, commit string, number int) ([]giteaStatus, error) {
	found, err := giteaGet[struct{ Statuses []giteaStatus }](ctx, g.giteaClient, giteaPage("/commits/"+url.PathEscape(commit)+"/status", number))
	return found.Statuses, err
}

// statuses returns the newest status of each check. It reads until a page is empty.
func (g gitea) statuses(ctx context.Context, commit string) ([]giteaStatus, error) {
	var all []giteaStatus
	for number := 1; ; number++ {
		next, err := g.statusPage(ctx, commit, number)
		if err != nil || len(next) == 0 {
			return all, err
		}
		for _, status := range next {
			// A check comes twice if another has just reported, and has moved to a page that we have read.
			if slices.ContainsFunc(all, func(seen giteaStatus) bool { return seen.Context == status.Context }) {
				return append(all, giteaStatus{Context: "one that has just reported", State: "pending"}), nil
			}
			all = append(all, status)
		}
	}
}

func (g gitea) readChecks(ctx context.Context, rules giteaBranch, pull *Pull) error {
	statuses, err := g.statuses(ctx, pull.Head)
	if isDenied(err) {
		pull.Checks = UnknownChecks
		return nil
	}
	var reported []check
	for _, status := range statuses {
		reported = append(reported, check{status.Context, status.result()})
	}
	var required []string
	if rules.RequiresChecks {
		required = rules.Checks
		if len(required) == 0 { // A rule that names no check requires all of them, and at least one.
			required = []string{"*"}
		}
	}
	pull.setChecks(reported, required, matchesCheck)
	return err
}

// matchesCheck reports whether a check's name matches a rule's pattern. In those, a slash is like any other character.
func matchesCheck(pattern, name string) bool {
	flat := strings.NewReplacer("/", "\x00")
	matches, _ := doublestar.Match(flat.Replace(pattern), flat.Replace(name)) // A bad pattern matches only itself.
	return matches || pattern == name
}

// giteaCIFiles are those of Gitea's and Forgejo's Actions, and of the two services that are most used with them.
var giteaCIFiles = []string{".gitea/workflows", ".forgejo/workflows", ".github/workflows", ".woodpecker", ".woodpecker.yml", ".woodpecker.yaml", ".drone.yml"}

// lookForCI expects checks on the pull requests that have none, if there is a sign of CI.
func (g gitea) lookForCI(ctx context.Context, pulls []Pull) error {
	err := g.local.expectChecksByFile(ctx, pulls, giteaCIFiles...)
	if err != nil || !slices.ContainsFunc(pulls, func(pull Pull) bool { return pull.Checks == NoChecks }) {
		return err
	}
	recent, err := g.recentlyClosed(ctx, 2*recentPulls)
	if err != nil {
		return err
	}
	recent = slices.DeleteFunc(recent, func(closed giteaPull) bool { return !closed.Merged || closed.Head.Commit == "" })
	for _, merged := range recent[:min(len(recent), recentPulls)] {
		statuses, err := g.statusPage(ctx, merged.Head.Commit, 1)
		if err != nil && !isDenied(err) {
			return fmt.Errorf("read the checks of the pull request %d: %w", merged.Number, err)
		}
		if len(statuses) > 0 {
			for i := range pulls {
				pulls[i].expectChecks(recentPullsHadChecks)
			}
			break
		}
	}
	return nil
}
