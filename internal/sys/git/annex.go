package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/bitfield/script"

	"github.com/activework/activework/internal/sys/disk"
)

// Annex is a small repository beside the user's, with the same remotes and settings. It stores one ref
// whose history is unrelated to the project's. Only that ref's newest commit is fetched, and such a fetch
// would make the user's repository shallow.
type Annex struct {
	Git
	repo *Repo
	path string
}

// annexTip is where the annex keeps what it has fetched.
const annexTip = "refs/fetched/tip"

// Annex returns the annex at a path, which need not exist yet. The annex runs git with g's environment and settings.
func (r *Repo) Annex(g Git, path string) Annex {
	g = g.In(r.Root).with("GIT_DIR="+path).configured("include.path="+filepath.Join(r.Common, "config"), "core.bare=true", "core.fsync=none")
	return Annex{Git: g.WithoutHooks(), repo: r, path: path}
}

// Fetch replaces the annex with a new one that has the newest commit of a remote's ref.
// It returns that commit, or "" if the remote has no such ref.
func (a Annex) Fetch(ctx context.Context, remote, ref string) (string, error) {
	idLength, err := a.repo.IDLength(ctx)
	if err != nil {
		return "", err
	}
	if err := disk.RemoveTree(a.path); err != nil {
		return "", fmt.Errorf("delete the last fetch: %w", err)
	}
	if err := a.repo.initBare(ctx, a.Git, a.path, idLength); err != nil {
		return "", err
	}

	// With a star in the refspec, git prints no error for a missing ref, though it exits with 1.
	args := slices.Concat(plainFetch, []string{"--depth=1", "--no-filter", "--no-prune", "--", remote, "+" + ref + "*:" + annexTip + "*"})
	err = a.write(ctx, args...)
	if failure, ok := errors.AsType[*Error](err); ok && saidNo(err) && failure.Stderr == "" {
		return "", nil
	}
	if err != nil {
		return "", err
	}
	out, err := a.read(ctx, "rev-parse", "--quiet", "--verify", annexTip)
	if saidNo(err) {
		return "", nil
	}
	return out, err
}

// OnlyFile returns the content of a file in a commit. It fails if the commit has any other file, or if the file is over size bytes.
func (a Annex) OnlyFile(ctx context.Context, commit, name string, size int) ([]byte, error) {
	// The form is "MODE TYPE OID SIZE\tPATH".
	entries, err := a.query(ctx, "ls-tree", "--long", "--full-tree", commit+"^{commit}").lines()
	if err != nil {
		return nil, err
	}
	if len(entries) != 1 || !strings.HasPrefix(entries[0], ModeFile) || !strings.HasSuffix(entries[0], "\t"+name) {
		return nil, fmt.Errorf("it has other content than one %s", name)
	}
	fields := strings.Fields(entries[0])
	if actual, err := strconv.Atoi(fields[3]); err != nil || actual > size {
		return nil, fmt.Errorf("its %s is over %d MiB", name, size>>20)
	}
	content, err := a.query(ctx, "cat-file", "blob", fields[2]).text()
	return []byte(content), err
}

// CommitFile makes a commit that has a single file. Parent may be "".
func (a Annex) CommitFile(ctx context.Context, parent, name string, content []byte, message string) (string, error) {
	asEntry := func(blob string) string { return ModeFile + " blob " + blob + "\t" + name }
	tree, err := a.start(ctx, call{args: []string{"hash-object", "-w", "--stdin"}, stdin: string(content), writes: true}).
		through(func(pipe *script.Pipe) *script.Pipe { return pipe.FilterLine(asEntry) }).
		into("mktree").
		text()
	if err != nil {
		return "", err
	}
	var parents []string
	if parent != "" {
		parents = append(parents, parent)
	}
	// Every clone reads this commit, so the user's dates, time zone and encoding stay out of it.
	now := fmt.Sprintf("@%d +0000", time.Now().Unix())
	g := a.with("GIT_AUTHOR_DATE="+now, "GIT_COMMITTER_DATE="+now).configured("i18n.commitEncoding=UTF-8")
	return g.commitAsStandIn(ctx, message+"\n", strings.TrimSpace(tree), parents)
}

// PushWithBranches pushes commits of the annex and of the user's repository in one push, without hooks.
// It pushes to an alias of the remote. Otherwise git could point a remote-tracking
// branch at a commit that only the annex has.
func (a Annex) PushWithBranches(ctx context.Context, g Git, remote string, updates ...Update) error {
	settings, err := g.Config(ctx, `^remote\.`+regexp.QuoteMeta(remote)+`\.`)
	if err != nil {
		return err
	}
	alias := remote + "-with-claims"
	for _, setting := range settings {
		if key := strings.TrimPrefix(setting.Key, "remote."+remote+"."); key != "fetch" && !strings.Contains(key, ".") {
			g = g.configured("remote." + alias + "." + key + "=" + setting.Value)
		}
	}
	edges, err := a.writeShallowFile()
	if err != nil {
		return err
	}
	g = g.withAlternate(filepath.Join(a.path, "objects")).with("GIT_SHALLOW_FILE=" + edges)
	_, err = g.WithoutHooks().Push(ctx, alias, updates...)
	return err
}

// writeShallowFile joins the shallow files of the annex and of the user's repository.
// Those files list the commits whose parents git must not look for.
func (a Annex) writeShallowFile() (path string, err error) {
	var edges []byte
	for _, dir := range []string{a.path, a.repo.Common} {
		listed, err := os.ReadFile(filepath.Join(dir, "shallow"))
		if err != nil && !disk.Absent(err) {
			return "", err
		}
		edges = append(edges, listed...)
	}
	path = filepath.Join(a.path, "shallow-beside")
	return path, os.WriteFile(path, edges, 0o666)
}
