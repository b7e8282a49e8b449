// Package dist builds the release archives.
package dist

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Platforms are the GOOS/GOARCH pairs of a release.
var Platforms = []string{"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64", "windows/amd64"}

// Build writes a static archive of the module at root for each platform, and
// checksums.txt, to dir. It returns the files' names.
func Build(root, dir string, platforms []string) ([]string, error) {
	version := "devel"
	if described, err := exec.Command("git", "-C", root, "describe", "--tags", "--always", "--dirty").Output(); err == nil {
		version = strings.TrimSpace(string(described))
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	var names []string
	var sums strings.Builder
	for _, platform := range platforms {
		name, archive, err := pack(root, version, platform)
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, name), archive, 0o666)
		}
		if err != nil {
			return nil, fmt.Errorf("build for %s: %w", platform, err)
		}
		names = append(names, name)
		fmt.Fprintf(&sums, "%x  %s\n", sha256.Sum256(archive), name)
	}
	return append(names, "checksums.txt"), os.WriteFile(filepath.Join(dir, "checksums.txt"), []byte(sums.String()), 0o666)
}

func pack(root, version, platform string) (name string, archive []byte, err error) {
	stage, err := os.MkdirTemp("", "aw-dist-")
	if err != nil {
		return "", nil, err
	}
	defer os.RemoveAll(stage)
	system, arch, _ := strings.Cut(platform, "/")
	build := exec.Command("go", "build", "-trimpath", "-o", stage+string(filepath.Separator),
		"-ldflags=-s -w -X github.com/activework/activework/internal/cli.release="+version, "./cmd/aw")
	build.Dir, build.Env = root, append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+arch)
	if out, err := build.CombinedOutput(); err != nil {
		return "", nil, fmt.Errorf("%w: %s", err, out)
	}
	for _, file := range []string{"LICENSE", "README.md"} {
		data, err := os.ReadFile(filepath.Join(root, file))
		if err = errors.Join(err, os.WriteFile(filepath.Join(stage, file), data, 0o644)); err != nil {
			return "", nil, err
		}
	}
	name = fmt.Sprintf("aw_%s_%s_%s", strings.ReplaceAll(version, "/", "-"), system, arch)
	if system == "windows" {
		archive, err = zipped(os.DirFS(stage))
		return name + ".zip", archive, err
	}
	archive, err = tarred(os.DirFS(stage))
	return name + ".tar.gz", archive, err
}

func zipped(files fs.FS) ([]byte, error) {
	var out bytes.Buffer
	writer := zip.NewWriter(&out)
	err := errors.Join(writer.AddFS(files), writer.Close())
	return out.Bytes(), err
}

func tarred(files fs.FS) ([]byte, error) {
	var out bytes.Buffer
	compressed := gzip.NewWriter(&out)
	writer := tar.NewWriter(compressed)
	err := errors.Join(writer.AddFS(files), writer.Close(), compressed.Close())
	return out.Bytes(), err
}
