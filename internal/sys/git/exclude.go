package git

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/activework/activework/internal/sys/disk"
)

func (r *Repo) excludeFile() string { return disk.Real(filepath.Join(r.Common, "info", "exclude")) }

// excludePattern returns the pattern for exactly one path, or "" if that is not in the main checkout.
func (r *Repo) excludePattern(path string) string {
	rel, inside := disk.Below(r.Root, path)
	if r.Bare || !inside || rel == "." {
		return ""
	}
	escape := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, " ", `\ `, "\n", "?")
	return "/" + escape.Replace(filepath.ToSlash(rel))
}

// Excluded reports whether a path is already in info/exclude, or lies outside the main checkout.
func (r *Repo) Excluded(path string) bool {
	pattern := r.excludePattern(path)
	data, _ := disk.ReadRegular(r.excludeFile())
	for line := range strings.Lines(string(data)) {
		if strings.TrimRight(line, "/\r\n") == pattern {
			return true
		}
	}
	return pattern == ""
}

// Exclude keeps a path of the main checkout out of git status. Paths
// elsewhere need nothing.
func (r *Repo) Exclude(path string) error {
	if r.Excluded(path) {
		return nil
	}
	file := r.excludeFile()
	data, err := disk.ReadRegular(file)
	if err != nil && !disk.Absent(err) {
		return fmt.Errorf("read git's exclude file: %w", err)
	}
	if len(data) > 0 && data[len(data)-1] != '\n' {
		data = append(data, '\n')
	}
	if err := disk.MkdirAll(filepath.Dir(file), 0o777); err != nil {
		return err
	}
	return disk.Write(file, append(data, r.excludePattern(path)+"\n"...), disk.WriteOptions{})
}
