package doctor

import (
	"context"
	"fmt"

	"github.com/activework/activework/internal/repo/view"
)

// diagnosis collects findings about one view.
type diagnosis struct {
	*view.View
	findings []*Finding
}

func (d *diagnosis) problem(code Code, format string, args ...any) *Finding {
	finding := &Finding{Code: code, Message: fmt.Sprintf(format, args...)}
	d.findings = append(d.findings, finding)
	return finding
}

func (d *diagnosis) note(code Code, format string, args ...any) *Finding {
	finding := d.problem(code, format, args...)
	finding.Note = true
	return finding
}

func diagnose(ctx context.Context, v *view.View) ([]*Finding, error) {
	d := &diagnosis{View: v}
	checks := []func(context.Context) error{
		d.checkJournal, d.checkHusks, d.checkWorktrees, d.checkLocks, d.checkClaims, d.checkClaimsFile,
		d.checkFolders, d.checkSettings, d.checkRecords, d.checkTrash, d.checkKept, d.checkSpares,
	}
	for _, check := range checks {
		if err := check(ctx); err != nil {
			return d.findings, err
		}
	}
	return d.findings, nil
}
