package text_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
)

// A mistake in a lazy pattern would otherwise show only when a command came to use it.
func TestEveryLazyPatternCompiles(t *testing.T) {
	files, err := doublestar.Glob(os.DirFS("../.."), "**/*.go")
	if err != nil {
		t.Fatal(err)
	}
	checked := 0
	for _, file := range files {
		for _, source := range lazyPatternsIn(t, filepath.Join("../..", file)) {
			checked++
			pattern, err := strconv.Unquote(source)
			if err != nil {
				t.Errorf("%s: %s is not a literal", file, source)
			} else if _, err := regexp.Compile(pattern); err != nil {
				t.Errorf("%s: %v", file, err)
			}
		}
	}
	if checked == 0 {
		t.Error("no pattern was found")
	}
}

// lazyPatternsIn returns the source of the argument of each call of text.Regexp.
func lazyPatternsIn(t *testing.T, file string) []string {
	t.Helper()
	parsed, err := parser.ParseFile(token.NewFileSet(), file, nil, 0)
	if err != nil {
		t.Fatal(err)
	}
	var sources []string
	for node := range ast.Preorder(parsed) {
		if call, isCall := node.(*ast.CallExpr); isCall && types.ExprString(call.Fun) == "text.Regexp" {
			sources = append(sources, types.ExprString(call.Args[0]))
		}
	}
	return sources
}
