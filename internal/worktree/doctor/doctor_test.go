package doctor

import (
	"io/fs"
	"strings"
	"testing"

	"github.com/activework/activework/internal/claims/claimfile"
	"github.com/activework/activework/internal/sys/record"
)

// kinds describes each finding by its code, and by what doctor does about it.
func kinds(d *diagnosis) string {
	var described []string
	for _, finding := range d.findings {
		kind := "problem"
		if finding.Note {
			kind = "note"
		} else if finding.Fixable() {
			kind = "fixable"
		}
		described = append(described, kind+" "+string(finding.Code))
	}
	return strings.Join(described, ", ")
}

func TestAClaimsFileMustBeHiddenExactlyWhileItHasLiveClaims(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		seen claimfile.Visibility
		want string
	}{
		{claimfile.Visibility{}, ""},
		{claimfile.Visibility{Hidden: true}, "fixable skip_worktree"},
		{claimfile.Visibility{Live: true}, "fixable skip_worktree"},
		{claimfile.Visibility{Live: true, Hidden: true}, "note skip_worktree"},
	} {
		d := new(diagnosis)
		d.checkHiding(test.seen, "/app", anyTransaction)
		if got := kinds(d); got != test.want {
			t.Errorf("%+v: got %q", test, got)
		}
	}
}

func TestOnlyADamagedRecordIsSetAside(t *testing.T) {
	t.Parallel()
	format := record.Format[struct{}]{Version: 1}
	_, damaged := format.Decode("a.json", []byte("{"))
	_, newer := format.Decode("a.json", []byte(`{"version": 2}`))
	for _, test := range []struct {
		err  error
		want string
	}{
		{nil, ""},
		{damaged, "fixable state_damaged"},
		{newer, "problem newer_record"},
		{fs.ErrPermission, "problem state_damaged"},
	} {
		d := new(diagnosis)
		d.reportUnreadable(StateDamaged, test.err, "")
		if got := kinds(d); got != test.want {
			t.Errorf("%v: got %q, want %q", test.err, got, test.want)
		}
	}
}
