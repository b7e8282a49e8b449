package workspace

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/activework/activework/internal/claims"
	"github.com/activework/activework/internal/config"
	"github.com/activework/activework/internal/disk"
	"github.com/activework/activework/internal/lazy"
)

// IncludeFile selects the ignored files that a new worktree gets a copy of.
const IncludeFile = ".worktreeinclude"

// Misnamed describes each file in the main checkout whose name is nearly that of
// one that we read, so that it has no effect.
func (r *Repository) Misnamed() []string {
	names, _ := disk.List(r.Repo.Root)
	var found []string
	for _, name := range names {
		meant := meantName(name)
		if meant == "" || name == meant || slices.Contains(claims.FileNames, name) {
			continue
		}
		info, err := os.Stat(filepath.Join(r.Repo.Root, name))
		if err != nil || !info.Mode().IsRegular() {
			continue
		}
		// The disk may ignore letter case, or one name may be a link to the other.
		if proper, err := os.Stat(filepath.Join(r.Repo.Root, meant)); err != nil || !os.SameFile(info, proper) {
			found = append(found, name+" is not read: its name must be "+meant)
		}
	}
	return found
}

var (
	nearClaimsName  = lazy.Regexp(`^(?i)active[-_ ]work\.ya?ml(\.txt)?$`)
	nearConfigName  = lazy.Regexp(`^(?i)[._]?(active[-_]?works?|aw)\.(ya?ml|toml|json)(\.txt)?$`)
	nearIncludeName = lazy.Regexp(`^(?i)[._]?worktrees?[-_.]?includes?(\.txt)?$`)
)

// meantName returns the name of ours that a file's name resembles, or "".
func meantName(name string) string {
	switch {
	case nearClaimsName().MatchString(name):
		return claims.FileNames[0]
	case nearConfigName().MatchString(name):
		return config.FileName
	case nearIncludeName().MatchString(name):
		return IncludeFile
	}
	return ""
}
