// Package dist builds the release archives of aw, and their checksums. Start reading at Build.
package dist

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Platforms are the GOOS/GOARCH pairs of a release. Windows is left out: its
// build has never been run.
var Platforms = []string{"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64"}

const checksumsFile = "checksums.txt"

// Build writes a static archive of the module at root for each platform, and
// checksums.txt, to dir. It returns the files' names.
func Build(root, dir string, platforms []string) ([]string, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	version := describe(root)
	var names []string
	var checksums bytes.Buffer
	for _, platform := range platforms {
		name, archive, err := buildArchive(root, version, platform)
		if err != nil {
			return nil, fmt.Errorf("build for %s: %w", platform, err)
		}
		if err := os.WriteFile(filepath.Join(dir, name), archive, 0o666); err != nil {
			return nil, err
		}
		names = append(names, name)
		fmt.Fprintf(&checksums, "%x  %s\n", sha256.Sum256(archive), name)
	}
	if err := os.WriteFile(filepath.Join(dir, checksumsFile), checksums.Bytes(), 0o666); err != nil {
		return nil, err
	}
	return append(names, checksumsFile), nil
}

// describe returns the version of the checkout at root, or "devel" outside git.
func describe(root string) string {
	out, err := exec.Command("git", "-C", root, "describe", "--tags", "--always", "--dirty").Output()
	if err != nil {
		return "devel"
	}
	return strings.TrimSpace(string(out))
}

// buildArchive returns the file name and the content of one platform's archive.
func buildArchive(root, version, platform string) (name string, archive []byte, err error) {
	stage, err := os.MkdirTemp("", "aw-dist-")
	if err != nil {
		return "", nil, err
	}
	defer os.RemoveAll(stage)

	system, arch, _ := strings.Cut(platform, "/")
	build := exec.Command("go", "build", "-trimpath", "-o", stage+string(filepath.Separator),
		"-ldflags=-s -w -X github.com/activework/activework/internal/front/cli.release="+version, "./cmd/aw")
	build.Dir = root
	build.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+arch)
	if out, err := build.CombinedOutput(); err != nil {
		return "", nil, fmt.Errorf("%w: %s", err, out)
	}
	if err := copyDocuments(root, stage); err != nil {
		return "", nil, err
	}

	name = fmt.Sprintf("aw_%s_%s_%s.tar.gz", strings.ReplaceAll(version, "/", "-"), system, arch)
	archive, err = tarGzArchive(os.DirFS(stage))
	if err != nil {
		return "", nil, fmt.Errorf("pack %s: %w", name, err)
	}
	return name, archive, nil
}

// copyDocuments copies the files that ship next to the binary.
func copyDocuments(root, stage string) error {
	for _, name := range []string{"LICENSE", "README.md"} {
		data, err := os.ReadFile(filepath.Join(root, name))
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(stage, name), data, 0o644); err != nil {
			return err
		}
	}
	return nil
}

func tarGzArchive(files fs.FS) ([]byte, error) {
	var out bytes.Buffer
	compressor := gzip.NewWriter(&out)
	writer := tar.NewWriter(compressor)
	if err := writer.AddFS(files); err != nil {
		return nil, err
	}
	if err := writer.Close(); err != nil {
		return nil, err
	}
	if err := compressor.Close(); err != nil {
		return nil, err
	}
	return out.Bytes(), nil
}
