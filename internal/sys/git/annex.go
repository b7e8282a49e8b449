package git

import (
	"context"
	"crypto/sha256"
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

// Annex is a small repository beside ours, with our remotes and settings, for one ref that has
// no part in our history. Only its newest commit is ever fetched, which in ours would make that shallow.
type Annex struct {
	Git
	repo *Repo
	path string
}

// annexTip is where the annex keeps what it has fetched.
const annexTip = "refs/fetched/tip"

// Annex returns the annex at a path, which need not exist yet. G is how it is to reach the network.
func (r *Repo) Annex(g Git, path string) Annex {
	g = g.In(r.Root).with("GIT_DIR="+path).configured("include.path="+filepath.Join(r.Common, "config"), "core.bare=true", "core.fsync=none")
	return Annex{Git: g.WithoutHooks(), repo: r, path: path}
}

// Fetch starts the annex afresh with the newest commit of a remote's ref, and returns that, or "" if there is no such ref.
func (a Annex) Fetch(ctx context.Context, remote, ref string) (string, error) {
	idLength, err := a.repo.IDLength(ctx)
	if err != nil {
		return "", err
	}
	config := "[core]\nbare = true\n"
	if idLength == 2*sha256.Size {
		config += "repositoryFormatVersion = 1\n[extensions]\nobjectFormat = sha256\n"
	}
	if err := disk.RemoveTree(a.path); err != nil {
		return "", err
	}
	files := []file{{"HEAD", "ref: refs/heads/none\n"}, {"refs/.keep", ""}, {"objects/.keep", ""}, {"config", config}}
	if err := writeFiles(a.path, files); err != nil {
		return "", err
	}

	// With a star, git has nothing to say of a ref that does not exist, though it exits with 1.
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

// OnlyFile returns the content of a commit's file, which must be its only one, and at most of some size.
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

// CommitFile makes a commit whose only file has some content. Parent may be "".
func (a Annex) CommitFile(ctx context.Context, parent, name string, content []byte, message string) (string, error) {
	who := fmt.Sprintf("%s <%s> %d +0000", standInName, standInEmail, time.Now().Unix())
	asEntry := func(blob string) string { return ModeFile + " blob " + blob + "\t" + name }
	asCommit := func(tree string) string {
		if parent != "" {
			tree += "\nparent " + parent
		}
		return fmt.Sprintf("tree %s\nauthor %s\ncommitter %[2]s\n\n%s", tree, who, message)
	}
	commit, err := a.start(ctx, call{args: []string{"hash-object", "-w", "--stdin"}, stdin: string(content), writes: true}).
		through(func(pipe *script.Pipe) *script.Pipe { return pipe.FilterLine(asEntry) }).
		into("mktree").
		through(func(pipe *script.Pipe) *script.Pipe { return pipe.FilterLine(asCommit) }).
		into("hash-object", "-t", "commit", "-w", "--stdin").
		text()
	return strings.TrimSpace(commit), err
}

// PushBeside pushes commits of the annex and of our own repository together, without hooks.
// The remote goes by another name, or git could point a remote-tracking branch at a commit that ours lacks.
func (a Annex) PushBeside(ctx context.Context, g Git, remote string, updates ...Update) error {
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
	edges, err := a.writeShallowEdges()
	if err != nil {
		return err
	}
	g = g.borrowing(filepath.Join(a.path, "objects")).with("GIT_SHALLOW_FILE=" + edges)
	_, err = g.WithoutHooks().Push(ctx, alias, updates...)
	return err
}

// writeShallowEdges lists in one file the commits at which the history of the annex, or ours, ends. Git must not look for their parents.
func (a Annex) writeShallowEdges() (path string, err error) {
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
