package git

import (
	"slices"
	"testing"
)

func TestOnlySectionsInGitsOwnFormAreDroppedDirectly(t *testing.T) {
	t.Parallel()
	const core, a, other = "[core]\n\tbare = false\n", "[branch \"a\"]\n\tremote = origin\n", "[branch \"a/b\"]\n\tremote = origin\n"
	branches := []string{"a", "absent"}
	if kept, remaining := withoutSections(a+core+a+other, branches); kept != core+other || !slices.Equal(remaining, []string{"absent"}) {
		t.Errorf("got %q and %q", kept, remaining)
	}
	for _, unusual := range []string{"[alias]\n\tx = one \\\n[two]\n", "[branch.a]\n", "[Branch \"a\"]\n", "[branch \"a\"] remote = x\n"} {
		if kept, remaining := withoutSections(a+unusual, branches); kept != a+unusual || !slices.Equal(remaining, branches) {
			t.Errorf("%q: got %q and %q", unusual, kept, remaining)
		}
	}
}
