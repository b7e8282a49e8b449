package disk

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// Same reports whether a and b are provably files with the same content and
// permissions, or links to the same target. What cannot be read is not the same.
func Same(a, b string) bool {
	infoA, err := os.Lstat(a)
	if err != nil {
		return false
	}
	infoB, err := os.Lstat(b)
	if err != nil {
		return false
	}
	switch {
	case infoA.Mode() != infoB.Mode() || infoA.Size() != infoB.Size():
		return false
	case infoA.Mode().Type() == fs.ModeSymlink:
		return sameTarget(a, b)
	case !infoA.Mode().IsRegular():
		return false
	case Real(a) == Real(b):
		// A link in b's path leads back to a, so there is only one copy.
		return false
	}
	return sameBytes(a, b, infoA.Size())
}

func sameTarget(linkA, linkB string) bool {
	targetA, errA := os.Readlink(linkA)
	targetB, errB := os.Readlink(linkB)
	return errA == nil && errB == nil && targetA == targetB
}

// sameBytes compares the first size bytes of two files.
func sameBytes(a, b string, size int64) bool {
	fileA, err := os.Open(a)
	if err != nil {
		return false
	}
	defer fileA.Close()
	fileB, err := os.Open(b)
	if err != nil {
		return false
	}
	defer fileB.Close()

	chunk := min(size, 64<<10)
	bufferA := make([]byte, chunk)
	bufferB := make([]byte, chunk)
	for left := size; left > 0; left -= chunk {
		n := min(left, chunk)
		_, errA := io.ReadFull(fileA, bufferA[:n])
		_, errB := io.ReadFull(fileB, bufferB[:n])
		if errA != nil || errB != nil || !bytes.Equal(bufferA[:n], bufferB[:n]) {
			return false
		}
	}
	return true
}

// SHA256 returns the digest of a file's bytes, in hex.
func SHA256(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return hex.EncodeToString(hash.Sum(nil)), err
}

// SameTree reports whether two folders provably hold the same files and links,
// apart from the paths below them for which skip returns true.
func SameTree(a, b string, skip func(rel string) bool) bool {
	return Real(a) != Real(b) && sameBelow(a, b, ".", skip)
}

func sameBelow(a, b, rel string, skip func(rel string) bool) bool {
	if skip(rel) {
		return true
	}
	pathA, pathB := filepath.Join(a, rel), filepath.Join(b, rel)
	info, err := os.Lstat(pathA)
	if err != nil || !info.IsDir() {
		return Same(pathA, pathB)
	}
	namesA, errA := List(pathA)
	namesB, errB := List(pathB)
	if errA != nil || errB != nil || !slices.Equal(namesA, namesB) {
		return false
	}
	return !slices.ContainsFunc(namesA, func(name string) bool { return !sameBelow(a, b, filepath.Join(rel, name), skip) })
}
