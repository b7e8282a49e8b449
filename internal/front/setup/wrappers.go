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

// Wrapper describes a command, for a function in the user's magefile that runs it.
type Wrapper struct {
	// Command is the command's name, and Target is Mage's spelling of the name.
	Command, Target string
	// Summary says what the command does, in the imperative.
	Summary string
	// Importable is set for a target of the package tasks. A magefile with
	// mage:import needs no wrapper for it.
	Importable bool
}

func (w Wrapper) function() string { return capitalised(w.Target) }

func capitalised(word string) string { return strings.ToUpper(word[:1]) + word[1:] }

// description turns "Save the state" into "will save the state", which fits any number of verbs.
func (w Wrapper) description() string {
	return "will " + strings.ToLower(w.Summary[:1]) + w.Summary[1:]
}

const wrapperTemplate = `
// %[1]s %[2]s.
//
// %[3]s For its flags, run: mage %[4]s --help
func %[5]s%[1]s%[6]s
`

// signatureAndBody returns what follows the name of the wrapper's function.
func (w Wrapper) signatureAndBody() string {
	if w.Importable {
		return fmt.Sprintf("(ctx context.Context, owner *string) error {\n\treturn activework.Wrap(%q)(ctx, owner)\n}", w.Command)
	}
	return fmt.Sprintf("(ctx context.Context) error { return activework.Run(ctx, %q) }", w.Command)
}

// WrapperSource returns the Go source of the wrappers. With a prefix, they are
// methods of a namespace of that name.
func WrapperSource(wrappers []Wrapper, prefix string) string {
	var source strings.Builder
	var receiver, namespace string
	if prefix != "" {
		typeName := capitalised(prefix)
		receiver = "(" + typeName + ") "
		namespace = prefix + ":"
		fmt.Fprintf(&source, "\n// %s holds activework's commands.\ntype %[1]s mg.Namespace\n", typeName)
	}
	for _, w := range wrappers {
		fmt.Fprintf(&source, wrapperTemplate, w.function(), w.description(), WrapperMark, namespace+w.Target, receiver, w.signatureAndBody())
	}
	return source.String()
}

// NotImportable leaves out the wrappers that mage:import makes needless.
func NotImportable(wrappers []Wrapper) []Wrapper {
	return slices.DeleteFunc(slices.Clone(wrappers), func(w Wrapper) bool { return w.Importable })
}

// takenIn reports whether the source of a magefile uses the wrapper's name already.
func (w Wrapper) takenIn(source []byte) bool {
	declared := regexp.MustCompile(`(?m)^(type|var|const) ` + w.function() + `\b`)
	return declared.Match(source) || len(mageClashes(source, []string{w.Target})) > 0
}
