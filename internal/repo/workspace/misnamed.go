package workspace

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/activework/activework/internal/claims/claimfile"
	"github.com/activework/activework/internal/repo/config"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/text"
)

// IncludeFile selects the ignored files that a new worktree gets a copy of.
const IncludeFile = ".worktreeinclude"

// Misnamed is a file that has no effect, because its name is slightly off. Meant is the name that we read.
type Misnamed struct{ Name, Meant string }

func (m Misnamed) String() string { return m.Name + " is not read: its name must be " + m.Meant }

// Misnamed lists the misnamed files at the root of the main checkout.
func (r *Repository) Misnamed() []Misnamed {
	names, _ := disk.List(r.Repo.Root)
	var found []Misnamed
	for _, name := range names {
		meant := meantName(name)
		if meant == "" {
			continue
		}
		info, err := os.Stat(filepath.Join(r.Repo.Root, name))
		if err != nil || !info.Mode().IsRegular() {
			continue
		}
		// The disk may ignore letter case, or one name may be a link to the other.
		if proper, err := os.Stat(filepath.Join(r.Repo.Root, meant)); err != nil || !os.SameFile(info, proper) {
			found = append(found, Misnamed{Name: name, Meant: meant})
		}
	}
	return found
}

// checkFileNames refuses a misnamed configuration or claims file. Ignoring it would land work
// unverified, or remove a claimed worktree. A misnamed IncludeFile only gets a warning.
func (r *Repository) checkFileNames() error {
	for _, file := range r.Misnamed() {
		if file.Meant != IncludeFile {
			return r.refuseMisnamed(file)
		}
		r.Log.Warn(file.String())
	}
	return nil
}

func (r *Repository) refuseMisnamed(file Misnamed) error {
	refusal := problem.New(problem.Failed, problem.BadConfig, "%s", file)
	proper := filepath.Join(r.Repo.Root, file.Meant)
	if disk.Exists(proper) {
		return refusal.Detail(problem.FixLabel, "move its content into "+file.Meant+", and delete it")
	}
	return refusal.Hint(problem.Shell("rename it", "mv", filepath.Join(r.Repo.Root, file.Name), proper))
}

// checkCommittedNames refuses a misnamed configuration at the HEAD of a bare repository.
func (r *Repository) checkCommittedNames(ctx context.Context) error {
	names, err := r.Repo.CommittedNames(ctx)
	if err != nil {
		return fmt.Errorf("look for the committed %s: %w", config.FileName, err)
	}
	for _, name := range names {
		if meantName(name) == config.FileName {
			return problem.New(problem.Failed, problem.BadConfig, "the committed %s", Misnamed{Name: name, Meant: config.FileName})
		}
	}
	return nil
}

var (
	nearClaimsName = text.Regexp(`^(?i)active[-_ ]work\.ya?ml(\.txt)?$`)
	// A plain aw.json is left out, since people save the output of --json under that name.
	nearConfigName  = text.Regexp(`^(?i)(([._]active?[-_]?works?|activeworks?|[._]aw)\.(ya?ml|toml|json)|aw\.ya?ml|\.activework(rc)?)(\.txt)?$`)
	nearIncludeName = text.Regexp(`^(?i)[._]?worktrees?[-_.]?includes?(\.txt)?$`)
)

// meantName returns the name that was probably meant, or "" if name is right or is not like any of ours.
func meantName(name string) string {
	switch {
	case name == config.FileName || name == IncludeFile || slices.Contains(claimfile.FileNames, name):
		return ""
	case nearClaimsName().MatchString(name):
		return claimfile.FileNames[0]
	case nearConfigName().MatchString(name):
		return config.FileName
	case nearIncludeName().MatchString(name):
		return IncludeFile
	}
	return ""
}
