package merge

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/activework/activework/internal/branch/landed"
	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/git"
)

// Series is many merges in a row. To judge a branch means to read all that trunk has gained since the branch began,
// and each merge adds to that. So a series judges its branches once, at the start.
type Series struct {
	// unlanded has the tip of each branch that had not landed then.
	unlanded map[string]string
	// trunk is where trunk is, as long as only the series has moved it.
	trunk string
}

// NewSeries judges the branches that are to be merged.
func NewSeries(ctx context.Context, w *workspace.Workspace, names []string) (*Series, error) {
	branches, err := trunk.List(ctx, w)
	if err != nil {
		return nil, err
	}
	start, err := branches.Start(ctx)
	if err != nil {
		return nil, err
	}
	var subjects []landed.Branch
	for _, name := range names {
		if branches.Tip(name) != "" {
			subjects = append(subjects, branches.Subject(name))
		}
	}
	series := &Series{unlanded: map[string]string{}, trunk: start.Commit}
	for i, verdict := range branches.CachingJudge().Verdicts(ctx, subjects) {
		if verdict.State == landed.Unlanded {
			series.unlanded[subjects[i].Name] = subjects[i].Tip
		}
	}
	return series, nil
}

func (s *Series) noteTrunk(from, to string) {
	if s != nil && s.trunk == from {
		s.trunk = to
	}
}

// judge returns the verdicts on the branch, and on the commit that it started from.
func (l *landing) judge(ctx context.Context, subject landed.Branch) (own, fork landed.Verdict) {
	s := l.Series
	startedOnTrunk := slices.Equal(l.forks, []string{subject.Fork}) && subject.Fork != l.Tip
	// A rebase leaves out what trunk has already, so it would hide that the branch brings nothing.
	l.trustsSeries = s != nil && s.trunk == l.onto && s.unlanded[l.Branch] == l.Tip && startedOnTrunk && !l.Rebase
	if l.trustsSeries {
		return landed.Verdict{State: landed.Unlanded}, landed.Verdict{State: landed.New}
	}
	verdicts := l.landedJudge().Verdicts(ctx, []landed.Branch{subject, {Tip: cmp.Or(subject.Fork, subject.Tip)}})
	return verdicts[0], verdicts[1]
}

// errBringsNothing stops a merge that trusts its series, if the merge would change no file.
var errBringsNothing = errors.New("the merge changes nothing")

// checkBringsSomething returns errBringsNothing if a branch leaves the files as they are, and was not judged against
// the earlier branches of its series or batch.
func (l *landing) checkBringsSomething(ctx context.Context, tree string) error {
	if !l.trustsSeries && l.batch.top() == "" {
		return nil
	}
	isUnchanged, err := l.repo.HasTree(ctx, l.onto, tree)
	if isUnchanged {
		return errBringsNothing
	}
	return err
}

// mustJudgeAgain reports whether a failure may mean that an earlier branch of the series has brought the same work.
func (l *landing) mustJudgeAgain(failure error) bool {
	_, conflicts := errors.AsType[*git.Conflict](failure)
	return l.trustsSeries && (conflicts || errors.Is(failure, errBringsNothing))
}
