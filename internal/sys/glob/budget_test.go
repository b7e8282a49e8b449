package glob

import (
	"strings"
	"testing"
)

// A small budget keeps this quick. TestPatternsTooIntricateToCompareOverlap uses up the real budget.
func TestEveryKindOfWorkIsChargedToTheBudget(t *testing.T) {
	t.Parallel()
	for name, stem := range map[string]string{
		"braces and stars": strings.Repeat("{a,b}", 4) + strings.Repeat("*a", 60),
		"stars":            strings.Repeat("*a", 250),
		"classes":          strings.Repeat("*[a-c]a", 150),
		"folders":          strings.Repeat("**/a/", 250),
		"lone choices":     strings.Repeat("{a}", 400),
		"nested braces":    strings.Repeat("{", 500) + strings.Repeat("}", 500),
	} {
		as, bs := []string{stem + "c.x"}, []string{stem + "d.y"}
		if _, _, found := overlapWithin(as, bs, &budget{steps: 100_000}); !found {
			t.Errorf("%s: they were compared to the end on a small budget", name)
		}
		if _, _, found := Overlap(as, bs); found {
			t.Errorf("%s: they overlap even when compared to the end", name)
		}
	}
}
