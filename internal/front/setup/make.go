package setup

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/text"
	"github.com/activework/activework/scripts"
)

const makeInclude = "scripts/activework.mk"

var (
	// ourMakeTarget finds the summary and the name of each target in scripts.Make.
	ourMakeTarget = text.Regexp(`(?m)^# (.+)\naw_args_(\S+) =`)
	// makeRule finds the targets to the left of a rule's colon.
	makeRule = text.Regexp(`(?m)^([^\s#:=][^#:=\n]*)::?(?:[^=:]|$)`)
	// includeLine finds the files that an include directive names.
	includeLine = text.Regexp(`(?m)^[ ]*[-s]?include\s+([^#\n]+)`)
)

// makeTarget is one of the targets in scripts.Make.
type makeTarget struct{ name, summary string }

func ourMakeTargets() []makeTarget {
	var targets []makeTarget
	for _, match := range ourMakeTarget().FindAllStringSubmatch(scripts.Make, -1) {
		targets = append(targets, makeTarget{name: match[2], summary: match[1]})
	}
	return targets
}

// addMake plans our Make targets, and the line in the Makefile that includes them.
func (p *plan) addMake() error {
	p.create(makeInclude, scripts.Make)
	installed, err := p.read(makeInclude)
	if err != nil {
		return err
	}
	if installed != nil && string(installed) != scripts.Make {
		p.warn("%s differs from this version's; delete it and run init again to replace it", makeInclude)
	}

	name, err := p.makefileName()
	if err != nil {
		return fmt.Errorf("look for the Makefile: %w", err)
	}
	before, err := p.read(name)
	if err != nil {
		return fmt.Errorf("read %s: %w", name, err)
	}
	includes := includedFiles(string(before))
	for _, file := range includes {
		if !isOurInclude(file) && strings.Contains(file, "$") {
			p.warn("the targets in %s were not checked; list any that clash in AW_SKIP", file)
		}
	}

	whole := string(before) + p.readIncludes(includes)
	clashes := makeClashes(withoutOurHelp(whole))
	var addition string
	if !slices.ContainsFunc(includes, isOurInclude) {
		addition = p.includeLines(name, clashes)
	}
	addition += missingHelp(whole, clashes)
	after := p.addNewClashesToSkip(name, before, clashes)
	if addition != "" {
		after = appendParagraph(after, addition)
	}
	p.update(name, before, after)
	return nil
}

var ourIncludeLine = regexp.MustCompile(`(?m)^[ ]*[-s]?include\s.*` + regexp.QuoteMeta(makeInclude))

// addNewClashesToSkip adds any new clashes to AW_SKIP, in a Makefile that includes our targets already.
func (p *plan) addNewClashesToSkip(name string, makefile []byte, clashes []string) []byte {
	skipped := skippedTargets(string(makefile))
	clashes = slices.DeleteFunc(slices.Clone(clashes), func(target string) bool { return slices.Contains(skipped, target) })
	at := ourIncludeLine.FindIndex(makefile)
	if at == nil || len(clashes) == 0 {
		return makefile
	}
	p.warn("%s has its own %s, and keeps that", name, strings.Join(clashes, ", "))
	return slices.Concat(makefile[:at[0]], []byte("AW_SKIP += "+strings.Join(clashes, " ")+"\n"), makefile[at[0]:])
}

// includeLines returns the lines that include our targets, apart from those that clash.
func (p *plan) includeLines(makefileName string, clashes []string) string {
	include := "include " + makeInclude + "\n"
	if len(clashes) == 0 {
		return include
	}
	p.warn("%s already has %s, and keeps its own; to use activework's, delete yours and its name in AW_SKIP",
		makefileName, strings.Join(clashes, ", "))
	return "AW_SKIP := " + strings.Join(clashes, " ") + "\n" + include
}

// makefileName returns the file that make would read, or "Makefile" if there is none.
func (p *plan) makefileName() (string, error) {
	// Only a listing tells makefile from Makefile where the filesystem ignores case.
	names, err := disk.List(p.root)
	if err != nil {
		return "", err
	}
	for _, name := range []string{"GNUmakefile", "makefile"} {
		if slices.Contains(names, name) {
			return name, nil
		}
	}
	return "Makefile", nil
}

// includedFiles returns the files and patterns that a Makefile includes, as written.
func includedFiles(makefile string) []string {
	var files []string
	for _, match := range includeLine().FindAllStringSubmatch(makefile, -1) {
		files = append(files, strings.Fields(match[1])...)
	}
	return files
}

func isOurInclude(file string) bool { return strings.HasSuffix(file, makeInclude) }

// readIncludes returns the text of the included files, apart from ours. It
// skips the files that it cannot find or read, which make may yet generate.
func (p *plan) readIncludes(patterns []string) string {
	var all strings.Builder
	for _, pattern := range patterns {
		files, err := fs.Glob(os.DirFS(p.root), path.Clean(pattern))
		if err != nil {
			continue
		}
		for _, file := range files {
			content, err := p.read(file)
			if err != nil || file == makeInclude {
				continue
			}
			all.WriteString("\n")
			all.Write(content)
		}
	}
	return all.String()
}

// makeClashes returns our targets for which a Makefile has its own rule.
func makeClashes(makefile string) []string {
	var theirs []string
	for _, match := range makeRule().FindAllStringSubmatch(makefile, -1) {
		theirs = append(theirs, strings.Fields(match[1])...)
	}
	var clashes []string
	for _, target := range ourMakeTargets() {
		if slices.Contains(theirs, target.name) {
			clashes = append(clashes, target.name)
		}
	}
	return clashes
}

// appendParagraph returns content and addition, with a blank line between them.
func appendParagraph(content []byte, addition string) []byte {
	if len(content) == 0 {
		return []byte(addition)
	}
	separator := "\n\n"
	if bytes.HasSuffix(content, []byte("\n")) {
		separator = "\n"
	}
	return slices.Concat(content, []byte(separator+addition))
}
