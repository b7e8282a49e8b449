package git

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"
	"sync"
)

// Replayer builds commits without a checkout: it copies them onto another base as a rebase does, and it merges.
// Sync, merge, their dry runs and the bases of tasks all use it. Several goroutines may share one.
type Replayer struct {
	repo       *Repo
	stopReader func()
	// attributesFrom is the commit whose attributes and merge drivers apply.
	attributesFrom string

	// These are filled in on first use.
	mu        sync.Mutex
	merger    *Merger
	committer *committer
}

// committer is who makes the copies, and how.
type committer struct {
	// line is git's "NAME <EMAIL> TIME ZONE". Settings are those that git needs to know that name.
	line     string
	settings []string
	signs    bool
}

// NewReplayer returns a Replayer that obeys a commit's attributes. The caller must close it.
func (r *Repo) NewReplayer(attributesFrom string) *Replayer {
	repo, stopReader := r.WithReader()
	return &Replayer{repo: repo, stopReader: stopReader, attributesFrom: attributesFrom}
}

// Close ends the Replayer's process, and deletes its files.
func (r *Replayer) Close() {
	r.stopReader()
	if r.merger != nil {
		r.merger.Close()
	}
}

// Replayed is the result of a replay.
type Replayed struct {
	Tip string
	// Made lists the new commits, oldest first.
	Made []Commit
	// Copies maps each commit that was replayed to its copy, or to "" if the new base had its change already.
	Copies map[string]string
}

// replay is one call of Replay.
type replay struct {
	*Replayer
	Replayed
	draft *draft
	// tree is the tree of Tip.
	tree string
	// all is the span from the new base to the last commit to copy.
	all Span
	// picked has the commits that the new base has as cherry-picks. It is nil until git has been asked.
	picked map[string]bool
}

// Replay copies the picks onto a commit, in order, or returns a *Conflict. No pick may be a merge.
// As in a rebase, authors and messages stay, and a commit that has become empty is left out.
// None of git's rebase hooks run.
func (r *Replayer) Replay(ctx context.Context, onto string, picks []Commit) (Replayed, error) {
	p := &replay{Replayer: r, Replayed: Replayed{Tip: onto, Copies: map[string]string{}}, draft: newDraft(r.repo, len(onto))}
	if len(picks) == 0 {
		return p.Replayed, nil
	}
	p.all = Span{From: onto, To: picks[len(picks)-1].OID}
	base, err := r.readCommit(onto)
	if err != nil {
		return Replayed{}, err
	}
	p.tree = base.tree
	for _, pick := range picks {
		if err := p.pick(ctx, pick); err != nil {
			return Replayed{}, err
		}
	}
	return p.Replayed, p.draft.store(ctx)
}

// pick adds one commit's copy.
func (p *replay) pick(ctx context.Context, pick Commit) error {
	if len(pick.Parents) != 1 {
		return fmt.Errorf("%s cannot be moved by itself: it has %d parents", pick.OID, len(pick.Parents))
	}
	if pick.Parents[0] == p.Tip {
		p.Tip, p.tree = pick.OID, pick.Tree
		return nil
	}
	parent, err := p.readCommit(pick.Parents[0])
	if err != nil {
		return err
	}
	tree, combined, err := p.draft.combine(parent.tree, p.tree, pick.Tree)
	if err == nil && !combined {
		tree, err = p.pickWithGit(ctx, pick)
	}
	if err != nil {
		return err
	}
	if wasEmpty := pick.Tree == parent.tree; tree == p.tree && !wasEmpty {
		p.Copies[pick.OID] = ""
		return nil
	}

	made := Commit{Tree: tree, Parents: []string{p.Tip}, Identity: pick.Identity}
	if made.OID, err = p.copyCommit(ctx, pick.OID, tree); err != nil {
		return err
	}
	p.Made = append(p.Made, made)
	p.Copies[pick.OID] = made.OID
	p.Tip, p.tree = made.OID, tree
	return nil
}

// pickWithGit returns the tree for a commit that changes a file which the new base has changed too.
func (p *replay) pickWithGit(ctx context.Context, pick Commit) (tree string, err error) {
	if p.picked == nil {
		if p.picked, err = p.repo.cherryPicked(ctx, p.all); err != nil {
			return "", err
		}
	}
	if p.picked[pick.OID] {
		return p.tree, nil
	}
	ours := p.draft.addScratchCommit(p.tree, pick.Parents[0])
	if err := p.draft.store(ctx); err != nil {
		return "", err
	}
	return p.Merge(ctx, ours, pick.OID)
}

// cherryPicked returns the commits that only span.To has, but whose change span.From has as a cherry-pick.
func (g Git) cherryPicked(ctx context.Context, span Span) (map[string]bool, error) {
	lines, err := g.query(ctx, "rev-list", "--right-only", "--cherry-mark", span.From+"..."+span.To, "--").lines()
	picked := map[string]bool{}
	for _, line := range lines {
		if commit, same := strings.CutPrefix(line, "="); same {
			picked[commit] = true
		}
	}
	return picked, err
}

// storedCommit is the part of a commit object that a copy keeps.
type storedCommit struct {
	tree, author, encoding, message string
}

func (r *Replayer) readCommit(id string) (storedCommit, error) {
	found, err := r.repo.reader.read(id)
	if err == nil && found.Type != "commit" {
		err = fmt.Errorf("git has no commit %s", id)
	}
	headers, message, _ := strings.Cut(string(found.content), "\n\n")
	commit := storedCommit{message: message}
	for header := range strings.SplitSeq(headers, "\n") {
		switch key, value, _ := strings.Cut(header, " "); key {
		case "tree":
			commit.tree = value
		case "author":
			commit.author = value
		case "encoding":
			commit.encoding = value
		}
	}
	return commit, err
}

// copyCommit makes a commit on top of Tip, with another commit's author and message.
func (p *replay) copyCommit(ctx context.Context, id, tree string) (string, error) {
	original, err := p.readCommit(id)
	if err != nil {
		return "", err
	}
	by, err := p.findCommitter(ctx)
	if err != nil {
		return "", err
	}
	if by.signs {
		return p.signedCopy(ctx, original, tree, by)
	}
	headers := fmt.Sprintf("tree %s\nparent %s\nauthor %s\ncommitter %s\n", tree, p.Tip, original.author, by.line)
	if original.encoding != "" {
		headers += "encoding " + original.encoding + "\n"
	}
	return p.draft.add("commit", []byte(headers+"\n"+original.message)), nil
}

func (p *replay) signedCopy(ctx context.Context, original storedCommit, tree string, by *committer) (string, error) {
	if err := p.draft.store(ctx); err != nil {
		return "", err
	}
	author, date := parseIdent(original.author)
	g := p.repo.with("GIT_AUTHOR_NAME="+author.Name, "GIT_AUTHOR_EMAIL="+author.Email, "GIT_AUTHOR_DATE=@"+date).
		configured("i18n.commitEncoding=" + cmp.Or(original.encoding, "UTF-8"))
	args := append(commitTreeArgs(tree, []string{p.Tip}), "-S")
	out, err := g.run(ctx, call{args: args, config: by.settings, stdin: original.message, writes: true})
	return strings.TrimSpace(out), err
}

func (r *Replayer) findCommitter(ctx context.Context) (*committer, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.committer != nil {
		return r.committer, nil
	}
	signing, err := r.repo.Config(ctx, `^commit\.gpgsign$`)
	if err != nil {
		return nil, err
	}
	by := &committer{signs: signing.Bool("commit.gpgsign") && !r.repo.isQuarantined}
	by.line, err = r.repo.read(ctx, "var", "GIT_COMMITTER_IDENT")
	if died(err) {
		if by.settings, err = r.repo.identitySettings(ctx); err == nil {
			by.line, err = r.repo.configured(by.settings...).read(ctx, "var", "GIT_COMMITTER_IDENT")
		}
	}
	if err != nil {
		return nil, err
	}
	r.committer = by
	return by, nil
}

// Merge returns the tree of the merge of two commits, or a *Conflict.
func (r *Replayer) Merge(ctx context.Context, ours, theirs string) (tree string, err error) {
	r.mu.Lock()
	if r.merger == nil {
		r.merger, err = r.repo.NewMerger(ctx, r.attributesFrom)
	}
	merger := r.merger
	r.mu.Unlock()
	if err != nil {
		return "", err
	}
	return merger.Merge(ctx, ours, theirs)
}

// Carry moves uncommitted changes from one commit to another, or returns a *Conflict. Tree is move.From with those
// changes. The result leads from a commit of that tree to a commit of move.To with the changes.
func (r *Replayer) Carry(ctx context.Context, tree string, move Span) (Span, error) {
	target, err := r.readCommit(move.To)
	if err != nil {
		return Span{}, err
	}
	scratch := newDraft(r.repo, len(tree))
	carried := Span{From: scratch.addScratchCommit(tree, move.From)}
	ours := scratch.addScratchCommit(target.tree, move.From)
	if err := scratch.store(ctx); err != nil {
		return Span{}, err
	}
	merged, err := r.Merge(ctx, ours, carried.From)
	if err != nil {
		return Span{}, err
	}
	carried.To = scratch.addScratchCommit(merged, move.To)
	return carried, scratch.store(ctx)
}

// CopyNotes gives each copy the notes of its original, as a rebase does where notes.rewriteRef is set.
func (r *Replayer) CopyNotes(ctx context.Context, replayed Replayed) error {
	refs, err := r.repo.Config(ctx, `^notes\.rewriteref$`)
	if err != nil || len(replayed.Made) == 0 || len(refs) == 0 && os.Getenv("GIT_NOTES_REWRITE_REF") == "" {
		return err
	}
	var pairs []string
	for original, copied := range replayed.Copies {
		if copied != "" {
			pairs = append(pairs, original+" "+copied)
		}
	}
	r.mu.Lock() // Git fails if two commands move a notes ref at once.
	defer r.mu.Unlock()
	identity, err := r.repo.identitySettings(ctx)
	if err != nil {
		return err
	}
	args := []string{"notes", "copy", "--for-rewrite=rebase"}
	_, err = r.repo.WithoutHooks().run(ctx, call{args: args, config: identity, stdin: terminated(pairs, "\n"), writes: true})
	return err
}
