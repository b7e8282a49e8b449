package merge

import (
	"github.com/activework/activework/internal/sys/problem"
)

// bisection is where a row of branches starts to fail.
type bisection struct {
	// passing is how many branches at the start of the row pass together.
	passing int
	// failure is how verify fails once the next branch is added. It is nil if all the branches pass.
	failure error
}

// bisect finds the first branch that makes verify fail. It tries all the branches first, because they usually pass.
// It returns an error only if verify could not run, which is no branch's fault.
func bisect(total int, verifyFirst func(count int) error) (bisection, error) {
	var found bisection
	failing := total + 1 // The smallest count that is known to fail.
	count := total
	for failing-found.passing > 1 {
		err := verifyFirst(count)
		switch {
		case err == nil:
			found.passing = count
		case verifyRanAndFailed(err):
			failing = count
			found.failure = err
		default:
			return bisection{}, err
		}
		count = (found.passing + failing) / 2
	}
	return found, nil
}

// verifyRanAndFailed reports whether an error comes from the verify command, or from a set-up hook before it.
func verifyRanAndFailed(err error) bool {
	return problem.Is(err, problem.VerifyFailed) || problem.Is(err, problem.PrepareFailed) || problem.Is(err, problem.PostCreateFailed)
}
