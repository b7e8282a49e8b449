package contents

import (
	"iter"
	"path"
	"path/filepath"
	"strings"
)

// FolderSearch finds the folders of one kind, such as the disposable ones, above the paths of a
// checkout. It looks at each folder once and remembers the answer, so it is not for concurrent use.
type FolderSearch struct {
	matches func(folder string) bool
	answers map[string]bool
}

func newFolderSearch(matches func(folder string) bool) FolderSearch {
	return FolderSearch{matches: matches, answers: map[string]bool{}}
}

// DisposableFolders searches the checkout at root for the folders that IsDisposable accepts.
func DisposableFolders(root string, patterns []string) FolderSearch {
	return newFolderSearch(func(folder string) bool { return IsDisposable(root, folder, patterns) })
}

// ToolFolders is DisposableFolders, but takes a hidden name such as .next at its word.
// That is too little proof for deleting a folder, and enough for not copying out of it.
func ToolFolders(root string, patterns []string) FolderSearch {
	return newFolderSearch(func(folder string) bool {
		name := path.Base(folder)
		_, mayBeGenerated := commonNames[name]
		return mayBeGenerated && strings.HasPrefix(name, ".") || IsDisposable(root, folder, patterns)
	})
}

// PythonEnvironments searches the checkout at root for the folders that IsPythonEnvironment accepts.
func PythonEnvironments(root string) FolderSearch {
	return newFolderSearch(func(folder string) bool { return IsPythonEnvironment(filepath.Join(root, folder)) })
}

// OutermostAbove returns the outermost matching folder above a path, or "". Both are relative to the
// checkout and have forward slashes. A path that ends in a slash can be the matching folder itself.
func (s FolderSearch) OutermostAbove(path string) string {
	for folder := range s.above(path) {
		return folder
	}
	return ""
}

// above yields the matching folders above a path, outermost first.
func (s FolderSearch) above(path string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for end, char := range path {
			if char != '/' {
				continue
			}
			folder := path[:end]
			if _, asked := s.answers[folder]; !asked {
				s.answers[folder] = s.matches(folder)
			}
			if s.answers[folder] && !yield(folder) {
				return
			}
		}
	}
}
