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

// identity returns the settings that git needs to make a commit. There are none
// unless git cannot say who the user is, and the user is then told.
func (g Git) identity(ctx context.Context) ([]string, error) {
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
