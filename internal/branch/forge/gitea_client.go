package forge

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/problem"
)

// giteaClient makes requests to the REST API of one repository. It does without the makers' SDK, which every
// magefile would have to compile.
type giteaClient struct {
	repo Repository
	// login has no user if it is GITEA_TOKEN.
	login git.Credential
}

// helperLimit is how long git's credential helper may take.
const helperLimit = time.Minute

// findGiteaLogin returns GITEA_TOKEN if the server is exactly GITEA_HOST, and otherwise what git has for the server.
func findGiteaLogin(ctx context.Context, repo Repository, local clone) (git.Credential, error) {
	isServer := func(other address) bool { return strings.EqualFold(other.host, repo.Host) && other.port == repo.Port }
	own := ownServer(Gitea)
	if token := strings.TrimSpace(os.Getenv("GITEA_TOKEN")); token != "" && isServer(own) && (own.path == "" || own.path == repo.Subpath) {
		return git.Credential{Password: token}, nil
	}

	remotes, err := local.repo.RemoteURLs(ctx, local.remote)
	if err != nil {
		return git.Credential{}, err
	}
	wanted := repo.webAddress() + "/" + repo.Path + ".git"
	for _, remote := range remotes { // The remote's own URL may name the user, or have the whole login.
		if parsed := parseAddress(remote); parsed.isWeb() && isServer(parsed) && (parsed.scheme == "http") == repo.PlainHTTP {
			wanted = remote
		}
	}
	if parsed, err := url.Parse(wanted); err == nil {
		if password, given := parsed.User.Password(); given {
			return git.Credential{User: parsed.User.Username(), Password: password}, nil
		}
	}
	ctx, cancel := context.WithTimeout(ctx, helperLimit)
	defer cancel()
	login, err := local.repo.Credential(ctx, wanted)
	if err != nil {
		return git.Credential{}, fmt.Errorf("ask git for the login to %s: %w", repo.webAddress(), err)
	}
	return login, nil
}

// giteaHTTP trusts only the system's certificates. Git's http.sslCAInfo is not read.
var giteaHTTP = &http.Client{CheckRedirect: followWithinServer}

// followWithinServer follows a redirect, as after a rename, only within the server. The login must go nowhere else.
func followWithinServer(next *http.Request, earlier []*http.Request) (err error) {
	first := earlier[0]
	if next.URL.Scheme != first.URL.Scheme || next.URL.Host != first.URL.Host || len(earlier) > 5 {
		return http.ErrUseLastResponse
	}
	if next.Method == first.Method {
		return nil
	}
	// Gitea answers a write with a 301 too, after which Go would send a GET.
	next.Method, next.ContentLength, next.Header = first.Method, first.ContentLength, first.Header.Clone()
	next.Body, err = first.GetBody()
	return err
}

// do makes a request below the repository's path, and copies a successful answer to out.
func (c giteaClient) do(ctx context.Context, method, path string, input []byte, out io.Writer) (http.Header, error) {
	request, err := http.NewRequestWithContext(ctx, method, c.repo.webAddress()+"/api/v1/repos/"+escapePath(c.repo.Path)+path, bytes.NewReader(input))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "activework")
	if c.login.User == "" {
		request.Header.Set("Authorization", "token "+c.login.Password)
	} else {
		request.SetBasicAuth(c.login.User, c.login.Password)
	}

	answer, err := giteaHTTP.Do(request)
	if err == nil {
		defer answer.Body.Close()
		if answer.StatusCode >= http.StatusMultipleChoices {
			return nil, c.refusal(answer)
		}
		_, err = io.Copy(out, answer.Body)
	}
	if err != nil {
		return nil, explain(c.repo, "the request to "+c.repo.server(), c.withoutSecret(err.Error()), response{})
	}
	return answer.Header, nil
}

// refusal returns the error for an answer that is no success.
func (c giteaClient) refusal(answer *http.Response) error {
	if answer.StatusCode == http.StatusUnauthorized {
		fix := "renew the login that git's credential helper has for it"
		if c.login.User == "" {
			fix = "renew GITEA_TOKEN"
		}
		return problem.New(problem.Failed, problem.Forge, "%s has refused the login", c.repo.webAddress()).Detail(problem.FixLabel, fix)
	}
	var body struct {
		Message string
		Errors  []string
	}
	_ = json.NewDecoder(io.LimitReader(answer.Body, 64<<10)).Decode(&body) // A proxy may answer with a web page.
	body.Message = strings.Join(append([]string{cmp.Or(body.Message, http.StatusText(answer.StatusCode))}, body.Errors...), ": ")
	if moved, err := answer.Location(); err == nil {
		body.Message = "it redirects to " + moved.Scheme + "://" + moved.Host + moved.Path + ", so update the remote's address"
	}
	said := fmt.Sprintf("%s (HTTP %d)", strings.Join(strings.Fields(c.withoutSecret(body.Message)), " "), answer.StatusCode)
	return explain(c.repo, "the request to "+c.repo.server(), said, response{status: answer.StatusCode, header: answer.Header})
}

// withoutSecret hides the login, which a server may quote.
func (c giteaClient) withoutSecret(said string) string {
	basic := base64.StdEncoding.EncodeToString([]byte(c.login.User + ":" + c.login.Password))
	return strings.NewReplacer(c.login.Password, "[hidden]", basic, "[hidden]").Replace(said)
}

// escapePath escapes each part of a path for a URL.
func escapePath(path string) string { return strings.ReplaceAll(url.PathEscape(path), "%2F", "/") }

func giteaGet[Answer any](ctx context.Context, c giteaClient, path string) (answer Answer, err error) {
	var out bytes.Buffer
	if _, err := c.do(ctx, http.MethodGet, path, nil, &out); err != nil {
		return answer, err
	}
	return decode[Answer](c.repo.server(), out.Bytes())
}

// giteaSend makes a request with a body, and returns the answer's JSON. That may be empty.
func giteaSend[Body any](ctx context.Context, c giteaClient, method, path string, body Body) ([]byte, error) {
	input, err := json.Marshal(body)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	_, err = c.do(ctx, method, path, input, &out)
	return out.Bytes(), err
}

// giteaPageSize is what Gitea allows by default. A server may be set to give less.
const giteaPageSize = 50

func giteaPage(path string, number int) string {
	separator := "?"
	if strings.Contains(path, "?") {
		separator = "&"
	}
	return fmt.Sprintf("%s%slimit=%d&page=%d", path, separator, giteaPageSize, number)
}

// giteaList reads every page of a list. A page may be short, or empty, because Gitea drops what the login may not see.
func giteaList[Item any](ctx context.Context, c giteaClient, path string) ([]Item, error) {
	var all []Item
	for number := 1; ; number++ {
		var out bytes.Buffer
		header, err := c.do(ctx, http.MethodGet, giteaPage(path, number), nil, &out)
		if err != nil {
			return nil, err
		}
		items, err := decode[[]Item](c.repo.server(), out.Bytes())
		if err != nil {
			return nil, err
		}
		all = append(all, items...)
		total, _ := strconv.Atoi(header.Get("X-Total-Count"))
		if total > 0 && len(all) >= total || len(items) == 0 && number*giteaPageSize >= total {
			return all, nil
		}
	}
}
