package forge

import (
	"cmp"
	"context"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/activework/activework/internal/git"
	"github.com/activework/activework/internal/problem"
)

// Kind is a make of forge. It is "" for any other host.
type Kind string

// The makes that we know.
const (
	GitHub Kind = "github"
	GitLab Kind = "gitlab"
)

// KindSetting is git's setting that names the make of a host whose name does not.
const KindSetting = "activework.forge"

// Repository is a repository on a host.
type Repository struct {
	Kind Kind
	// Path is as in "owner/name".
	Host, Path string
}

// Is reports whether the repository has a path. Forges ignore its case.
func (r Repository) Is(path string) bool { return strings.EqualFold(r.Path, path) }

// Locate finds out which repository a remote is.
func Locate(ctx context.Context, repo *git.Repo, remote string) (Repository, error) {
	addresses, err := repo.RemoteURLs(ctx, remote)
	if err != nil {
		return Repository{}, err
	}
	settings, err := repo.Config(ctx, "^"+regexp.QuoteMeta(KindSetting)+"$")
	if err != nil {
		return Repository{}, err
	}
	named := Kind(strings.ToLower(settings.Get(KindSetting)))
	if !slices.Contains([]Kind{"", GitHub, GitLab, "none"}, named) {
		return Repository{}, problem.New(problem.Failed, problem.BadConfig, "git's setting %s must be github, gitlab or none, not %q", KindSetting, named)
	}

	var found Repository
	for _, address := range addresses {
		if parsed := ParseAddress(address); parsed.Host != "" && found.Kind == "" {
			found = parsed
		}
	}
	if found.Host != "" {
		found.Kind = cmp.Or(named, found.Kind)
	}
	return found, nil
}

// scpLike matches an address such as git@host:owner/name.
var scpLike = regexp.MustCompile(`^(?:[^/@]+@)?([^/:]+):([^/].*|/[^/].*)$`)

// ParseAddress reads one of git's addresses. A local one has no host.
func ParseAddress(address string) Repository {
	var host, path string
	if match := scpLike.FindStringSubmatch(address); match != nil {
		host, path = match[1], match[2]
	} else if parsed, err := url.Parse(address); err == nil {
		host, path = parsed.Hostname(), parsed.Path
	}
	repo := Repository{Host: strings.ToLower(host), Path: strings.TrimSuffix(strings.Trim(path, "/"), ".git")}

	for _, known := range []struct {
		kind     Kind
		variable string
	}{{GitHub, "GH_HOST"}, {GitLab, "GITLAB_HOST"}} {
		name, public := string(known.kind), string(known.kind)+".com"
		// People with two accounts give the host an alias for ssh, such as github.com-work.
		isAlias := strings.HasPrefix(repo.Host, public+"-") || strings.HasSuffix(repo.Host, "ssh."+public) ||
			strings.HasPrefix(repo.Host, name) && !strings.Contains(repo.Host, ".")
		if isAlias {
			repo.Host = public
		}
		if strings.HasPrefix(repo.Host, name+".") || repo.Host != "" && repo.Host == os.Getenv(known.variable) {
			repo.Kind = known.kind
		}
	}
	return repo
}

var pullAddress = regexp.MustCompile(`^(https?://.+?)(?:/-)?/(?:pulls?|merge_requests)/(\d{1,9})(?:[/?#].*)?$`)

// ParsePullAddress reads the address of a pull request's page.
func ParsePullAddress(address string) (repo Repository, number int, ok bool) {
	match := pullAddress.FindStringSubmatch(address)
	if match == nil {
		return Repository{}, 0, false
	}
	number, _ = strconv.Atoi(match[2])
	return ParseAddress(match[1]), number, true
}
