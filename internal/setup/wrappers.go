package setup

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// WrapperMark is in the doc comment of each target that only puts one of our
// commands into "mage -l". It tells such a wrapper from the user's own target of that name.
const WrapperMark = "Provided by activework."

// Wrapper describes a command that is no target of the package tasks.
type Wrapper struct {
	// Command is its name, which is one word.
	Command string
	// Summary says what it does, in the imperative.
	Summary string
}

func (w Wrapper) function() string { return strings.ToUpper(w.Command[:1]) + w.Command[1:] }

// description turns "Save the state" into "saves the state".
func (w Wrapper) description() string {
	verb, rest, _ := strings.Cut(w.Summary, " ")
	return strings.ToLower(verb) + "s " + rest
}

const wrapperTemplate = `
// %[1]s %[2]s.
//
// %[3]s For its flags, run: mage %[4]s --help
func %[5]s%[1]s(ctx context.Context) error { return activework.Run(ctx, %[6]q) }
`

// WrapperSource returns the Go source of the wrappers. With a prefix, they are
// methods of a namespace of that name.
func WrapperSource(wrappers []Wrapper, prefix string) string {
	var source strings.Builder
	var receiver, namespace string
	if prefix != "" {
		typeName := Wrapper{Command: prefix}.function()
		receiver = "(" + typeName + ") "
		namespace = prefix + ":"
		fmt.Fprintf(&source, "\n// %s holds the rest of activework's commands.\ntype %[1]s mg.Namespace\n", typeName)
	}
	for _, w := range wrappers {
		fmt.Fprintf(&source, wrapperTemplate, w.function(), w.description(), WrapperMark, namespace+w.Command, receiver, w.Command)
	}
	return source.String()
}

// withoutTaken leaves out the wrappers whose name a magefile uses already.
func withoutTaken(wrappers []Wrapper, magefile []byte) []Wrapper {
	return slices.DeleteFunc(slices.Clone(wrappers), func(w Wrapper) bool {
		declared := regexp.MustCompile(`(?m)^(type|var|const) ` + w.function() + `\b`)
		return declared.Match(magefile) || len(mageClashes(magefile, []string{w.Command})) > 0
	})
}
