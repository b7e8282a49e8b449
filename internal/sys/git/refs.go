package git

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/activework/activework/internal/sys/disk"
)

// The namespaces of local and remote-tracking branches.
const (
	Heads   = "refs/heads/"
	Remotes = "refs/remotes/"
)

// Ref is a reference's value.
type Ref struct {
	OID string
	// Target is the ref that a symbolic ref points to.
	Target string
	// Upstream is the ref that a branch tracks, on Remote.
	Upstream, Remote string
	// PushedAs is the remote's ref that a push refspec maps the branch to, or "".
	PushedAs string
}

// Refs maps full ref names, which no tag can shadow, to their values.
type Refs map[string]Ref

// Refs lists the refs below the given prefixes.
func (g Git) Refs(ctx context.Context, prefixes ...string) (Refs, error) {
	args := []string{"for-each-ref", "--format=%(refname) %(objectname) %(symref) %(upstream) %(push:remoteref) %(upstream:remotename)"}
	refs := Refs{}
	err := g.query(ctx, append(args, prefixes...)...).eachLine(func(line string) error {
		fields := strings.SplitN(line, " ", 6)
		if len(fields) != 6 {
			return unexpected("for-each-ref", line)
		}
		refs[fields[0]] = Ref{OID: fields[1], Target: fields[2], Upstream: fields[3], PushedAs: fields[4], Remote: fields[5]}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return refs, nil
}

// ResolveCommit resolves a revision to a commit id, or to "" if it names none.
func (g Git) ResolveCommit(ctx context.Context, revision string) (string, error) {
	out, err := g.read(ctx, "rev-parse", "--quiet", "--verify", "--end-of-options", revision+"^{commit}")
	if saidNo(err) {
		return "", nil
	}
	return out, err
}

// RefUpdate moves a ref only if it is still where it was seen.
type RefUpdate struct {
	Name string
	// Old is "" for a ref that must not exist yet.
	Old string
	// New is "" to delete the ref.
	New string
	// FromAnywhere sets the ref whatever its value is. Old is then not used.
	FromAnywhere bool
}

// UpdateRefs applies all of the updates or none. The reason goes into reflogs.
func (g Git) UpdateRefs(ctx context.Context, reason string, updates ...RefUpdate) error {
	var input strings.Builder
	for _, u := range updates {
		switch {
		case u.FromAnywhere:
			fmt.Fprintf(&input, "update %s\x00%s\x00\x00", u.Name, u.New)
		case u.New == "" && u.Old == "":
			return fmt.Errorf("refusing to delete %s without knowing its value", u.Name)
		case u.New == "":
			fmt.Fprintf(&input, "delete %s\x00%s\x00", u.Name, u.Old)
		case u.Old == "":
			fmt.Fprintf(&input, "create %s\x00%s\x00", u.Name, u.New)
		default:
			fmt.Fprintf(&input, "update %s\x00%s\x00%s\x00", u.Name, u.New, u.Old)
		}
	}
	_, err := g.run(ctx, call{
		args:   []string{"update-ref", "--no-deref", "-m", reason, "-z", "--stdin"},
		config: []string{keepReflogs},
		stdin:  input.String(), writes: true,
	})
	return err
}

// DropOwnRef deletes a ref, if it exists. The caller must be the ref's only writer,
// so any lock file on the ref is left from a crash and is deleted too.
func (r *Repo) DropOwnRef(ctx context.Context, name string) error {
	exists, err := r.ask(ctx, "rev-parse", "--quiet", "--verify", name)
	if !exists {
		return err
	}
	if err := disk.Remove(filepath.Join(r.Common, name+".lock")); err != nil {
		return err
	}
	return r.writeOwnRefs(ctx, "update-ref", "--no-deref", "-d", name)
}

// writeOwnRefs runs a command that changes our own refs, without the user's hooks.
func (g Git) writeOwnRefs(ctx context.Context, args ...string) error {
	_, err := g.run(ctx, call{args: args, config: []string{noHooks, "reftable.lockTimeout=2000"}, writes: true})
	return err
}
