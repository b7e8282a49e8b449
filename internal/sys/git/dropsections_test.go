package git

import (
	"slices"
	"testing"
)

func TestOnlySectionsInGitsOwnFormAreDroppedDirectly(t *testing.T) {
	t.Parallel()
	const core, a, other = "[core]\n\tbare = false\n", "[branch \"a\"]\n\tremote = origin\n", "[branch \"a/b\"]\n\tremote = origin\n"
	branches := []string{"a", "absent"}
	if kept, left := withoutSections(a+core+a+other, branches); kept != core+other || !slices.Equal(left, []string{"absent"}) {
		t.Errorf("got %q and %q", kept, left)
	}
	for _, unusual := range []string{"[alias]\n\tx = one \\\n[two]\n", "[branch.a]\n", "[Branch \"a\"]\n", "[branch \"a\"] remote = x\n"} {
		if kept, left := withoutSections(a+unusual, branches); kept != a+unusual || !slices.Equal(left, branches) {
			t.Errorf("%q: got %q and %q", unusual, kept, left)
		}
	}
}
