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

	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/text"
)

// Kind says which forge a host runs. It is "" for an unknown host.
type Kind string

// The forges that we know.
const (
	GitHub Kind = "github"
	GitLab Kind = "gitlab"
)

// KindSetting is the git setting that names the forge, for a host whose name does not show it.
const KindSetting = "activework.forge"

// Repository is a repository on a host.
type Repository struct {
	Kind Kind
	// Path is as in "owner/name".
	Host, Path string
}

// Is reports whether path is this repository's path. Like the forges, it ignores case.
func (r Repository) Is(path string) bool { return path != "" && strings.EqualFold(r.Path, path) }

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

// scpLike matches an address such as git@host:owner/name. A single letter is a drive, not a host.
var scpLike = text.Regexp(`^(?:[^/@]+@)?([^/:]{2,}):([^/].*|/[^/].*)$`)

// ParseAddress reads a remote's URL. A local path gives a Repository with no host.
func ParseAddress(address string) Repository {
	var host, path string
	overSSH := true
	if match := scpLike().FindStringSubmatch(address); match != nil {
		host, path = match[1], match[2]
	} else if parsed, err := url.Parse(address); err == nil {
		host, path = parsed.Hostname(), parsed.Path
		overSSH = strings.Contains(parsed.Scheme, "ssh")
	}
	if host == "" {
		return Repository{}
	}
	repo := Repository{Host: strings.ToLower(host), Path: strings.TrimSuffix(strings.Trim(path, "/"), ".git")}

	switch repo.Host {
	case hostIn("GH_HOST"):
		repo.Kind = GitHub
		return repo
	case hostIn("GITLAB_HOST"):
		repo.Kind = GitLab
		return repo
	}
	for _, kind := range []Kind{GitHub, GitLab} {
		public := string(kind) + ".com"
		if repo.Host == "www."+public || overSSH && isSSHAlias(repo.Host, kind) {
			repo.Host = public
		}
		if strings.HasPrefix(repo.Host, string(kind)+".") {
			repo.Kind = kind
		}
	}
	return repo
}

// hostIn returns the host that an environment variable names, by itself or in a URL.
func hostIn(variable string) string {
	value := strings.ToLower(os.Getenv(variable))
	if parsed, err := url.Parse(value); err == nil && parsed.Host != "" {
		return parsed.Hostname()
	}
	return value
}

// isSSHAlias reports whether a host is another name for a public forge. People with
// two accounts make up names such as github.com-work. A bare "gitlab" is a company's own server.
func isSSHAlias(host string, kind Kind) bool {
	public := string(kind) + ".com"
	if host == "ssh."+public || host == "altssh."+public {
		return true
	}
	account, found := strings.CutPrefix(host, string(kind))
	account = strings.TrimPrefix(account, ".com")
	return found && account != "" && !strings.Contains(account, ".")
}

var pullAddress = text.Regexp(`^(https?://[^/]+/.+?)(?:/-)?/(?:pulls?|merge_requests)/(\d{1,9})(?:[/?#].*)?$`)

// ParsePullAddress reads the address of a pull request's page.
func ParsePullAddress(address string) (repo Repository, number int, ok bool) {
	match := pullAddress().FindStringSubmatch(address)
	if match == nil {
		return Repository{}, 0, false
	}
	number, _ = strconv.Atoi(match[2])
	return ParseAddress(match[1]), number, true
}
