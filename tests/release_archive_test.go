//go:build unix

package tests

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/rogpeppe/go-internal/txtar"
)

// archiveEntry is a file, link or folder of a stored fixture. In the txtar
// archive, its header is "MODE FORM PATH".
type archiveEntry struct {
	mode fs.FileMode
	form entryForm
	path string
	// content is a file's bytes, or a link's target.
	content string
}

// entryForm says what an entry is, and how the archive spells its content.
type entryForm string

const (
	formFolder entryForm = "folder"
	formLink   entryForm = "link"
	// formText is a file of whole lines, kept as it is.
	formText entryForm = "text"
	// formUnended is a text file whose last line has no newline. The archive adds one.
	formUnended entryForm = "unended"
	// formBase64 is any other file, such as a git object or an index.
	formBase64 entryForm = "base64"
	// formObject is a git object as text: a line with its type, and then what "git cat-file -p" prints.
	formObject entryForm = "object"
)

// readEntries returns everything below root, each folder before its content.
func readEntries(root string) ([]archiveEntry, error) {
	var entries []archiveEntry
	err := fs.WalkDir(os.DirFS(root), ".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || path == "." {
			return err
		}
		entry, err := readEntry(root, path)
		if err != nil {
			return err
		}
		entries = append(entries, entry)
		return nil
	})
	return entries, err
}

func readEntry(root, path string) (archiveEntry, error) {
	fullPath := filepath.Join(root, path)
	info, err := os.Lstat(fullPath)
	if err != nil {
		return archiveEntry{}, err
	}
	entry := archiveEntry{mode: info.Mode().Perm(), path: path}
	switch {
	case info.IsDir():
		entry.form = formFolder
	case info.Mode()&fs.ModeSymlink != 0:
		entry.form = formLink
		entry.content, err = os.Readlink(fullPath)
	default:
		var data []byte
		data, err = os.ReadFile(fullPath)
		entry.form = formOfFile(data)
		entry.content = string(data)
	}
	return entry, err
}

func formOfFile(data []byte) entryForm {
	switch {
	case !utf8.Valid(data) || bytes.ContainsAny(data, "\x00\r") || txtar.NeedsQuote(data):
		return formBase64
	case len(data) > 0 && !bytes.HasSuffix(data, []byte("\n")):
		return formUnended
	}
	return formText
}

// usualFolderMode is the mode of a folder that the archive does not list.
const usualFolderMode fs.FileMode = 0o755

// withoutImpliedFolders drops the folders that writing their content creates anyway.
func withoutImpliedFolders(entries []archiveEntry) []archiveEntry {
	hasContent := map[string]bool{}
	for _, entry := range entries {
		hasContent[filepath.Dir(entry.path)] = true
	}
	return slices.DeleteFunc(entries, func(entry archiveEntry) bool {
		return hasContent[entry.path] && entry.mode == usualFolderMode
	})
}

// write creates the entry below root, with its exact mode whatever the umask.
func (e archiveEntry) write(root string) error {
	path := filepath.Join(root, e.path)
	if err := makeUsualFolders(filepath.Dir(path)); err != nil {
		return err
	}
	var err error
	switch e.form {
	case formLink:
		return os.Symlink(e.content, path)
	case formFolder:
		err = os.MkdirAll(path, e.mode)
	default:
		err = os.WriteFile(path, []byte(e.content), e.mode)
	}
	if err != nil {
		return err
	}
	return os.Chmod(path, e.mode)
}

// makeUsualFolders creates a folder and its missing parents, with usualFolderMode.
func makeUsualFolders(path string) error {
	if _, err := os.Stat(path); err == nil {
		return nil
	}
	if err := makeUsualFolders(filepath.Dir(path)); err != nil {
		return err
	}
	if err := os.Mkdir(path, usualFolderMode); err != nil {
		return err
	}
	return os.Chmod(path, usualFolderMode)
}

// replaced applies replace to the entry's path, and to its content if that is text.
func (e archiveEntry) replaced(replace func(string) string) archiveEntry {
	e.path = replace(e.path)
	if e.form != formBase64 {
		e.content = replace(e.content)
	}
	return e
}

func replacedInAll(entries []archiveEntry, replace func(string) string) []archiveEntry {
	var replaced []archiveEntry
	for _, entry := range entries {
		replaced = append(replaced, entry.replaced(replace))
	}
	return replaced
}

func encodeEntry(entry archiveEntry) txtar.File {
	content := entry.content
	switch entry.form {
	case formBase64:
		content = base64.StdEncoding.EncodeToString([]byte(content)) + "\n"
	case formLink, formUnended:
		content += "\n"
	}
	header := fmt.Sprintf("%o %s %s", entry.mode, entry.form, entry.path)
	return txtar.File{Name: header, Data: []byte(content)}
}

func decodeEntry(file txtar.File) (archiveEntry, error) {
	fields := strings.SplitN(file.Name, " ", 3)
	if len(fields) != 3 {
		return archiveEntry{}, fmt.Errorf("the header %q is not MODE FORM PATH", file.Name)
	}
	mode, err := strconv.ParseUint(fields[0], 8, 32)
	if err != nil {
		return archiveEntry{}, fmt.Errorf("read the mode in %q: %w", file.Name, err)
	}
	entry := archiveEntry{mode: fs.FileMode(mode), form: entryForm(fields[1]), path: fields[2], content: string(file.Data)}
	switch entry.form {
	case formBase64:
		data, err := base64.StdEncoding.DecodeString(entry.content)
		if err != nil {
			return archiveEntry{}, fmt.Errorf("decode %q: %w", entry.path, err)
		}
		entry.content = string(data)
	case formLink, formUnended:
		entry.content = strings.TrimSuffix(entry.content, "\n")
	}
	return entry, nil
}
