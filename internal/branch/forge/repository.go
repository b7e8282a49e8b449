package forge

import (
	"cmp"
	"context"
	"net"
	"slices"
	"strings"

	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/problem"
)

// Kind says which forge a host runs. It is "" for an unknown host.
type Kind string

// The forges that we know. Forgejo counts as Gitea.
const (
	GitHub Kind = "github"
	GitLab Kind = "gitlab"
	Gitea  Kind = "gitea"
)

// KindSetting is the git setting that names the forge, for a host whose name does not show it.
const KindSetting = "activework.forge"

// Repository is a repository on a host.
type Repository struct {
	Kind Kind
	// Path is as in "owner/name".
	Host, Path string
	// Port and Subpath are those of the forge's web pages, as in https://host:8443/gitlab. Both are usually "".
	Port, Subpath string
	// PlainHTTP is set if those pages are at http://.
	PlainHTTP bool
}

// Is reports whether path is this repository's path, with or without the subpath. Like the forges, it ignores case.
func (r Repository) Is(path string) bool {
	return path != "" && (strings.EqualFold(r.Path, path) || r.Subpath != "" && strings.EqualFold(r.Subpath+"/"+r.Path, path))
}

// server returns the host, with its port if it has one.
func (r Repository) server() string {
	if r.Port == "" && !strings.Contains(r.Host, ":") {
		return r.Host
	}
	return strings.TrimSuffix(net.JoinHostPort(r.Host, r.Port), ":")
}

// webAddress returns the URL of the forge's front page, with no slash at its end.
func (r Repository) webAddress() string {
	scheme := "https://"
	if r.PlainHTTP {
		scheme = "http://"
	}
	return strings.TrimSuffix(scheme+r.server()+"/"+r.Subpath, "/")
}

// Needs names what it takes to talk to the repository's forge.
func (r Repository) Needs() string {
	switch r.Kind {
	case GitHub:
		return "the program gh"
	case GitLab:
		return "the program glab"
	case Gitea:
		return "a login for " + r.webAddress() + " in git's credential helper, or GITEA_HOST and GITEA_TOKEN"
	}
	return "a remote that is known to be GitHub, GitLab or Gitea (git config " + KindSetting + " gitea, for example)"
}

// CheckMethod refuses a method that the forge does not have at all.
func (r Repository) CheckMethod(method Method) error {
	if r.Kind == GitLab && method == Rebase {
		return problem.New(problem.Usage, problem.BadUsage, "on GitLab the project's settings say whether a merge is a fast-forward: leave out --rebase")
	}
	return nil
}

// Locate finds out which repository a remote is.
func Locate(ctx context.Context, repo *git.Repo, remote string) (Repository, error) {
	addresses, err := repo.RemoteURLs(ctx, remote)
	if err != nil {
		return Repository{}, err
	}
	settings, err := repo.Config(ctx, `^(activework\.forge|core\.sshcommand)$`)
	if err != nil {
		return Repository{}, err
	}
	named := Kind(strings.ToLower(settings.Get(KindSetting)))
	if named == "forgejo" {
		named = Gitea
	}
	if !slices.Contains([]Kind{"", GitHub, GitLab, Gitea, "none"}, named) {
		return Repository{}, problem.New(problem.Failed, problem.BadConfig, "git's setting %s must be github, gitlab, gitea, forgejo or none, not %q", KindSetting, named)
	}

	var found address
	for _, written := range slices.Compact(addresses) {
		parsed := parseAddress(written)
		// The rewritten address counts only if the first is no forge's, or if it changes just the way there, as from http to https.
		sameHost := parsed.isWeb() && strings.EqualFold(parsed.host, found.host)
		if parsed.host == "" || found.kind() != "" && !sameHost {
			continue
		}
		if parsed.overSSH && !parsed.isNamedForge() {
			parsed.host = resolveSSHAlias(ctx, parsed, settings.Get("core.sshcommand"))
		}
		found = parsed
	}
	return found.repository(cmp.Or(named, found.kind())), nil
}
