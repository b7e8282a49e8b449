// Package histories generates repositories in which it is known which branches
// have landed. It serves the tests and the benchmarks.
package histories

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// Options size a history.
type Options struct {
	Seed uint64
	// Filler is the number of trunk commits that come from no branch.
	Branches, Filler, Files int
}

// Truth says whether a branch has landed. Its name tells its fate.
type Truth struct {
	Branch string
	Landed bool
}

// A file has this many lines that can be edited, each between fixed ones.
const slots = 40

// spot is an editable line.
type spot struct{ file, slot int }

// edits maps lines to their new text. Slot -1 holds a file's name.
type edits map[spot]string

// tree is a commit: its mark for git fast-import, and its differences from the first.
type tree struct {
	mark  int
	lines edits
}

type branch struct {
	name, fate string
	tip        tree
	commits    []edits
	base       edits
}

type generator struct {
	*rand.Rand
	files, marks int
	script       bytes.Buffer
	trunk        tree
	// reserved holds the lines that an open branch has edited, so that merges never conflict.
	reserved map[spot]bool
}

var fates = []string{
	"merge", "squash", "squash", "squash", "rebase", "rebase", "squash-reverted", "squash-synced",
	"open", "open", "squash-more", "squash-undone", "rebase-undone", "indented", "partial", "cancelled", "rebase-early-undone",
}

// Generate makes a repository in dir, with trunk on main.
func Generate(dir string, opts Options) ([]Truth, error) {
	g := &generator{Rand: rand.New(rand.NewPCG(opts.Seed, 0)), files: opts.Files, reserved: map[spot]bool{}}
	first := edits{}
	for file := range opts.Files {
		first[spot{file, -1}] = fmt.Sprintf("dir%d/file%d.txt", file%7, file)
	}
	g.trunk = g.commit("main", tree{lines: edits{}}, first, 0)
	var truths []Truth
	var open []*branch
	for started, filler := 0, 0; started < opts.Branches || filler < opts.Filler || len(open) > 0; {
		switch left := opts.Branches - started + opts.Filler - filler; {
		case len(open) > 0 && (left == 0 || g.IntN(12) < len(open)):
			i := g.IntN(len(open))
			truths = append(truths, Truth{open[i].name, g.finish(open[i])})
			open = slices.Delete(open, i, i+1)
		case g.IntN(left) < opts.Branches-started:
			open, started = append(open, g.start(started)), started+1
		default:
			g.drift()
			filler++
		}
	}
	for _, args := range [][]string{{"init", "-q", "-b", "main"}, {"fast-import", "--quiet"}, {"reset", "-q", "--hard"}} {
		cmd := exec.Command("git", append([]string{"-C", dir}, args...)...)
		cmd.Stdin, cmd.Env = bytes.NewReader(g.script.Bytes()), append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull)
		if out, err := cmd.CombinedOutput(); err != nil {
			return nil, fmt.Errorf("git %s: %w: %s", args[0], err, out)
		}
	}
	return truths, nil
}

// change returns edits to a few lines that no open branch has touched.
func (g *generator) change() edits {
	change := edits{}
	for n := 1 + g.IntN(3); len(change) < n; {
		if s := (spot{g.IntN(g.files), g.IntN(slots)}); !g.reserved[s] {
			change[s] = fmt.Sprintf("edit %x", g.Uint32())
		}
	}
	return change
}

// drift moves trunk on: it edits lines, also ones that landed before, or renames a file.
func (g *generator) drift() {
	change := g.change()
	if g.IntN(25) == 0 {
		change = edits{spot{g.IntN(g.files), -1}: fmt.Sprintf("moved/%x.txt", g.Uint32())}
	}
	g.land(change)
}

func (g *generator) land(changes ...edits) {
	for _, change := range changes {
		g.trunk = g.commit("main", g.trunk, change, 0)
	}
}

func (g *generator) start(number int) *branch {
	b := &branch{fate: fates[g.IntN(len(fates))], tip: g.trunk, base: g.trunk.lines}
	b.name = fmt.Sprintf("%s-%d", b.fate, number)
	count := 1 + g.IntN(3)
	if strings.HasSuffix(b.fate, "undone") || b.fate == "partial" {
		count++
	}
	for range count {
		change := g.change()
		for s := range change {
			g.reserved[s] = true
		}
		b.commits, b.tip = append(b.commits, change), g.commit(b.name, b.tip, change, 0)
	}
	return b
}

// finish plays out a branch's fate, and reports whether it has landed.
func (g *generator) finish(b *branch) bool {
	net := edits{}
	for _, change := range b.commits {
		maps.Copy(net, change)
	}
	defer maps.DeleteFunc(g.reserved, func(s spot, _ bool) bool { return net[s] != "" })
	last := b.commits[len(b.commits)-1]
	switch style, _, _ := strings.Cut(b.fate, "-"); style {
	case "merge":
		g.trunk = g.commit("main", g.trunk, net, b.tip.mark)
	case "squash":
		g.land(net)
	case "rebase":
		g.land(b.commits...)
	case "partial":
		g.land(b.commits[:len(b.commits)-1]...)
	case "indented":
		g.land(rewritten(net, func(s spot) string { return "  " + net[s] }))
	}
	undo := func(change edits) edits { return rewritten(change, func(s spot) string { return b.base[s] }) }
	switch b.fate {
	case "squash-reverted":
		g.land(undo(net))
	case "squash-synced":
		g.commit(b.name, b.tip, g.trunk.lines, g.trunk.mark)
	case "squash-more":
		g.commit(b.name, b.tip, g.change(), 0)
	case "squash-undone", "rebase-undone":
		g.commit(b.name, b.tip, undo(last), 0)
	case "rebase-early-undone":
		// One line of the first commit is taken back.
		s := slices.MinFunc(slices.Collect(maps.Keys(b.commits[0])), func(a, b spot) int { return (a.file-b.file)*slots + a.slot - b.slot })
		g.commit(b.name, b.tip, undo(edits{s: ""}), 0)
	case "cancelled":
		g.commit(b.name, b.tip, undo(net), 0)
	}
	return slices.Contains([]string{"merge", "squash", "rebase", "squash-reverted", "squash-synced"}, b.fate)
}

func rewritten(change edits, text func(spot) string) edits {
	out := edits{}
	for s := range change {
		out[s] = text(s)
	}
	return out
}

// commit applies a change to parent on a branch, as a merge if other is not 0.
// Its author and subject depend on the change alone, as if a rebase had kept them.
func (g *generator) commit(name string, parent tree, change edits, other int) tree {
	g.marks++
	next := tree{g.marks, maps.Clone(parent.lines)}
	maps.Copy(next.lines, change)
	subject := slices.Max(slices.Collect(maps.Values(change)))
	fmt.Fprintf(&g.script, "commit refs/heads/%s\nmark :%d\nauthor A <a@example.com> 1700000000 +0000\ncommitter C <c@example.com> %d +0000\ndata %d\n%s\n",
		name, next.mark, 1700000000+60*next.mark, len(subject), subject)
	if parent.mark != 0 {
		fmt.Fprintf(&g.script, "from :%d\n", parent.mark)
	}
	if other != 0 {
		fmt.Fprintf(&g.script, "merge :%d\n", other)
	}
	touched := map[int]bool{}
	for s, text := range change {
		if text != parent.lines[s] {
			touched[s.file] = true
		}
	}
	for _, file := range slices.Sorted(maps.Keys(touched)) {
		var content strings.Builder
		for slot := range slots {
			fmt.Fprintf(&content, "file %d, line %d\nvalue %d.%d %s\n", file, slot, file, slot, next.lines[spot{file, slot}])
		}
		if old := parent.lines[spot{file, -1}]; old != "" {
			fmt.Fprintf(&g.script, "D %s\n", old)
		}
		fmt.Fprintf(&g.script, "M 100644 inline %s\ndata %d\n%s\n", next.lines[spot{file, -1}], content.Len(), content.String())
	}
	return next
}
