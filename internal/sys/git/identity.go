package git

import (
	"context"
	"os"
	"strings"
)

// The stand-in for whatever part of the user's identity is not configured.
const (
	standInName  = "activework"
	standInEmail = "activework@localhost"
)

// identitySettings returns the settings that let git commit when it does not know
// who the user is, and warns the user. If git knows the user, it returns none.
func (g Git) identitySettings(ctx context.Context) ([]string, error) {
	known, err := g.knowsUser(ctx)
	if known || err != nil {
		return nil, err
	}
	configured, err := g.Config(ctx, `^user\.(name|email)$`)
	if err != nil {
		return nil, err
	}
	var settings []string
	if configured.Get("user.name") == "" {
		settings = append(settings, "user.name="+standInName)
	}
	if configured.Get("user.email") == "" && os.Getenv("EMAIL") == "" {
		settings = append(settings, "user.email="+standInEmail)
	}
	if len(settings) > 0 && g.warn != nil {
		g.warn("git does not know who you are, so this commits with " + strings.Join(settings, " and ") +
			"; set your own with git config")
	}
	return settings, nil
}

// knowsUser reports whether git has both an author and a committer.
func (g Git) knowsUser(ctx context.Context) (bool, error) {
	for _, variable := range []string{"GIT_AUTHOR_IDENT", "GIT_COMMITTER_IDENT"} {
		_, err := g.read(ctx, "var", variable)
		if died(err) {
			return false, nil
		}
		if err != nil {
			return false, err
		}
	}
	return true, nil
}
