package spec

import (
	"strings"
	"testing"
)

func TestStatusAndApprovalDecideWhetherASpecRuns(t *testing.T) {
	t.Parallel()
	for front, want := range map[string]Status{
		"status:":                                       Open,
		"status: In-Progress":                           Open,
		"status: ✅ Done (last week)":                    Completed,
		"status: won't fix":                             Cancelled,
		"status: on hold":                               Paused,
		"status: not done":                              Paused,
		"status: [done]":                                Paused,
		"approval: pending":                             Paused,
		"approval: rejected":                            Paused,
		"approval: {required: true}":                    Paused,
		"approval: {required: true, status: approved}":  Open,
		"approval: {required: false, status: rejected}": Paused,
		"approval: pending\nstatus: done":               Completed,
		"status: done\napproval: pending":               Completed,
	} {
		s := Spec{Content: []byte("---\n" + front + "\n---\n")}
		if err := s.parse(); err != nil || s.Status != want {
			t.Errorf("%q: got %q, %v; want %q", front, s.Status, err, want)
		}
	}
}

func TestSpecsComeAfterTheirDependenciesAndOtherwiseKeepTheirOrder(t *testing.T) {
	t.Parallel()
	// "a<b" is the spec a, which depends on b.
	for given, want := range map[string]string{"c a b": "c a b", "a<c b c": "c a b", "a<b<c b<c c": "c b a", "a<unknown b": "a b"} {
		var specs []Spec
		for word := range strings.FieldsSeq(given) {
			ids := strings.Split(word, "<")
			specs = append(specs, Spec{ID: ids[0], Path: ids[0], DependsOn: ids[1:]})
		}
		sorted, err := sortByDependency(specs)
		var got []string
		for _, s := range sorted {
			got = append(got, s.ID)
		}
		if strings.Join(got, " ") != want || err != nil {
			t.Errorf("%s: got %v, %v; want %s", given, got, err, want)
		}
	}
}

func TestAnIDCanBeABranchsName(t *testing.T) {
	t.Parallel()
	for name, want := range map[string]string{"001-login.2": "001-login.2", "Add login (v2)": "Add-login-v2", "a - b": "a-b", "größe": "größe", "(?)": ""} {
		if got := UsableID(name); got != want {
			t.Errorf("%q: got %q, want %q", name, got, want)
		}
	}
}
