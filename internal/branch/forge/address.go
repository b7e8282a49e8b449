package forge

import (
	"cmp"
	"net/url"
	"os"
	"path"
	"strconv"
	"strings"

	"github.com/activework/activework/internal/sys/text"
)

// address is a remote's URL, or the value of a variable such as GITEA_HOST. A local path has no host.
type address struct {
	// scheme is "" if none was written. Port is "" for the scheme's default.
	scheme, user, host, port, path string
	overSSH                        bool
}

// scpLike matches an address such as git@host:owner/name. A single letter is a drive, not a host.
var scpLike = text.Regexp(`^(?:([^/@]+)@)?([^/:]{2,}):([^/].*|/[^/].*)$`)

func parseAddress(written string) address {
	var found address
	if match := scpLike().FindStringSubmatch(written); match != nil {
		found = address{user: match[1], host: match[2], path: match[3], overSSH: true}
	} else if parsed, err := url.Parse(written); err == nil {
		found = address{scheme: parsed.Scheme, user: parsed.User.Username(), host: parsed.Hostname(), port: parsed.Port(), path: parsed.Path}
		found.overSSH = strings.Contains(parsed.Scheme, "ssh")
	}
	if found.scheme == "https" && found.port == "443" || found.scheme == "http" && found.port == "80" {
		found.port = ""
	}
	found.path = strings.TrimSuffix(strings.Trim(found.path, "/"), ".git")
	return found
}

func (a address) isWeb() bool { return a.scheme == "http" || a.scheme == "https" }

// hostVariables name a user's own server of each forge.
var hostVariables = map[Kind]string{GitHub: "GH_HOST", GitLab: "GITLAB_HOST", Gitea: "GITEA_HOST"}

// ownServer reads a forge's variable, which is a host or a URL.
func ownServer(kind Kind) address {
	value := os.Getenv(hostVariables[kind])
	if strings.Contains(value, "://") {
		return parseAddress(value)
	}
	found := parseAddress("https://" + value)
	found.scheme = ""
	return found
}

// isOn reports whether an address is on a server. Ssh has a port of its own, and a server that names no port stands for all.
func (a address) isOn(server address) bool {
	samePort := !a.isWeb() || server.port == "" || a.port == server.port
	return server.host != "" && strings.EqualFold(a.host, server.host) && samePort
}

// publicForges has the hosts of the public forges, under each name that the forges themselves give out.
var publicForges = map[string]Repository{
	"github.com":        {Kind: GitHub, Host: "github.com"},
	"www.github.com":    {Kind: GitHub, Host: "github.com"},
	"ssh.github.com":    {Kind: GitHub, Host: "github.com"},
	"gitlab.com":        {Kind: GitLab, Host: "gitlab.com"},
	"www.gitlab.com":    {Kind: GitLab, Host: "gitlab.com"},
	"altssh.gitlab.com": {Kind: GitLab, Host: "gitlab.com"},
	"codeberg.org":      {Kind: Gitea, Host: "codeberg.org"},
}

// namedKind returns the forge of a public host, or of one that a variable names.
func (a address) namedKind() Kind {
	for _, kind := range []Kind{GitHub, GitLab, Gitea} {
		if a.isOn(ownServer(kind)) {
			return kind
		}
	}
	return publicForges[strings.ToLower(a.host)].Kind
}

// isNamedForge reports whether the host is certain to be a forge's real name, and no alias.
func (a address) isNamedForge() bool { return a.namedKind() != "" }

// kind returns the forge that the host's name shows.
func (a address) kind() Kind {
	byFirstLabel := map[string]Kind{"github": GitHub, "gitlab": GitLab, "gitea": Gitea, "forgejo": Gitea}
	label, domain, _ := strings.Cut(strings.ToLower(a.host), ".")
	if domain == "" {
		return a.namedKind()
	}
	return cmp.Or(a.namedKind(), byFirstLabel[label])
}

// repository reads the address as one on some forge.
func (a address) repository(kind Kind) Repository {
	if a.host == "" {
		return Repository{}
	}
	host := strings.ToLower(a.host)
	repo := Repository{Kind: kind, Host: cmp.Or(publicForges[host].Host, host), Path: a.path}
	own := ownServer(kind)
	if !a.isOn(own) {
		own = address{}
	}
	if !a.isWeb() { // Only the variable knows where the web pages are.
		repo.Port, repo.Subpath, repo.PlainHTTP = own.port, own.path, own.scheme == "http"
		return repo
	}

	repo.Port = a.port
	repo.PlainHTTP = a.scheme == "http" && own.scheme != "https"
	subpath := own.path
	if kind == Gitea { // Its paths have two parts. GitLab's may have any number.
		subpath = path.Dir(path.Dir(a.path))
	}
	if rest, found := strings.CutPrefix(a.path, subpath+"/"); found {
		repo.Subpath, repo.Path = subpath, rest
	}
	return repo
}

// ParseAddress reads a remote's URL, and does not resolve an ssh alias. A local path gives a Repository with no host.
func ParseAddress(written string) Repository {
	parsed := parseAddress(written)
	return parsed.repository(parsed.kind())
}

var pullAddress = text.Regexp(`^(https?://[^/]+/.+?)(?:/-)?/(?:pulls?|merge_requests)/(\d{1,9})(?:[/?#].*)?$`)

// ParsePullAddress reads the address of a pull request's page.
func ParsePullAddress(written string) (repo Repository, number int, ok bool) {
	match := pullAddress().FindStringSubmatch(written)
	if match == nil {
		return Repository{}, 0, false
	}
	number, _ = strconv.Atoi(match[2])
	return ParseAddress(match[1]), number, true
}
