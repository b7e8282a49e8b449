package git

import (
	"context"
	"strings"
)

// Credential is a login. Its password may be a token.
type Credential struct{ User, Password string }

// Credential asks git's credential helpers for the login to a URL. It never prompts. The password is "" if they have none.
func (g Git) Credential(ctx context.Context, address string) (Credential, error) {
	out, err := g.WithoutPrompts().run(ctx, call{args: []string{"credential", "fill"}, stdin: "url=" + address + "\n\n"})
	if died(err) { // Git would have had to ask.
		return Credential{}, nil
	}
	var found Credential
	for line := range strings.SplitSeq(out, "\n") {
		switch key, value, _ := strings.Cut(line, "="); key {
		case "username":
			found.User = value
		case "password":
			found.Password = value
		}
	}
	return found, err
}
