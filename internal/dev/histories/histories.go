// Package histories generates repositories in which it is known which branches have landed. The tests and the
// benchmarks of package landed use them. Start reading at Generate; branches.go lists what can happen to a branch.
package histories

import (
	"fmt"
	"math/rand/v2"
	"slices"
)

// Options size a history.
type Options struct {
	// Seed selects the history. The same options always give the same commits.
	Seed     uint64
	Branches int
	// Filler is the number of trunk commits that come from no branch.
	Filler int
	Files  int
}

// Truth says whether a branch has landed. The branch's name starts with its fate.
type Truth struct {
	Branch string
	Landed bool
}

const (
	// maxOpenBranches limits the unfinished branches. The more there are, the likelier the next step finishes one.
	maxOpenBranches = 12
	// About one in renameOdds filler commits renames a file.
	renameOdds = 25
)

type generator struct {
	random *rand.Rand
	files  int
	script importScript
	trunk  commitState
	// reserved has the lines that an open branch has edited. Nobody else edits them, so merges never conflict.
	reserved map[place]bool
}

// Generate makes a repository in dir, with trunk on main.
func Generate(dir string, opts Options) ([]Truth, error) {
	g := &generator{
		random:   rand.New(rand.NewPCG(opts.Seed, 0)),
		files:    opts.Files,
		trunk:    commitState{lines: edits{}},
		reserved: map[place]bool{},
	}
	names := edits{}
	for file := range opts.Files {
		names[nameOf(file)] = fmt.Sprintf("dir%d/file%d.txt", file%7, file)
	}
	g.land(names)
	truths := g.play(opts)
	if err := g.script.importInto(dir); err != nil {
		return nil, err
	}
	return truths, nil
}

// play starts branches, finishes them and adds filler commits, in a random order.
func (g *generator) play(opts Options) []Truth {
	var truths []Truth
	var open []*branch
	branchesLeft := opts.Branches
	fillerLeft := opts.Filler
	for branchesLeft > 0 || fillerLeft > 0 || len(open) > 0 {
		stepsLeft := branchesLeft + fillerLeft
		switch {
		case len(open) > 0 && (stepsLeft == 0 || g.random.IntN(maxOpenBranches) < len(open)):
			i := g.random.IntN(len(open))
			g.finish(open[i])
			truths = append(truths, Truth{Branch: open[i].name, Landed: open[i].fate.countsAsLanded()})
			open = slices.Delete(open, i, i+1)
		case g.random.IntN(stepsLeft) < branchesLeft:
			number := opts.Branches - branchesLeft
			open = append(open, g.start(number))
			branchesLeft--
		default:
			g.addFiller()
			fillerLeft--
		}
	}
	return truths
}

// randomChange returns edits to a few lines that no open branch has touched.
func (g *generator) randomChange() edits {
	change := edits{}
	size := 1 + g.random.IntN(3)
	for len(change) < size {
		file := g.random.IntN(g.files)
		slot := g.random.IntN(slotsPerFile)
		if p := (place{file: file, slot: slot}); !g.reserved[p] {
			change[p] = fmt.Sprintf("edit %x", g.random.Uint32())
		}
	}
	return change
}

// addFiller adds a commit to trunk that renames a file or edits lines. A branch may have landed those lines.
func (g *generator) addFiller() {
	change := g.randomChange()
	if g.random.IntN(renameOdds) == 0 {
		file := g.random.IntN(g.files)
		change = edits{nameOf(file): fmt.Sprintf("moved/%x.txt", g.random.Uint32())}
	}
	g.land(change)
}

// land commits each change to trunk.
func (g *generator) land(changes ...edits) {
	for _, change := range changes {
		g.trunk = g.script.commit(trunkName, g.trunk, change)
	}
}

// landAsOtherWork is like land, but gives the commits a subject that no branch has.
func (g *generator) landAsOtherWork(changes ...edits) {
	for _, change := range changes {
		g.trunk = g.script.write(trunkName, "Other work", g.trunk, commitState{}, change)
	}
}
