// Package secret recognises files that should not be committed. IsEnvFile and IsKeyStore go by
// a file's name, and FindKeys by its content.
package secret

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/activework/activework/internal/sys/text"
)

var envName = text.Regexp(`^(\.env(rc)?([-._~].*)?|.+\.env|\.dev\.vars(\..+)?)$`)

// sampleWords in an env file's name say that it has no real values.
var sampleWords = []string{"example", "examples", "sample", "template", "tmpl", "tpl", "dist", "default", "defaults", "schema"}

// IsEnvFile reports whether a file is named like .env, .env.local or prod.env, and not like a sample.
func IsEnvFile(file string) bool {
	name := strings.ToLower(path.Base(file))
	words := strings.FieldsFunc(name, func(r rune) bool { return strings.ContainsRune("-._", r) })
	isSample := slices.ContainsFunc(words, func(word string) bool { return slices.Contains(sampleWords, word) })
	return envName().MatchString(name) && !isSample && !strings.HasSuffix(name, ".d.ts")
}

// IsKeyStore reports whether a file is named like one of the binary containers for a private key.
func IsKeyStore(file string) bool {
	return slices.Contains([]string{".p12", ".pfx", ".jks", ".keystore"}, strings.ToLower(path.Ext(file)))
}

var (
	// startsWithHeader matches the first line of a key for OpenSSL, OpenSSH or PGP.
	startsWithHeader = text.Regexp(`\A\x{FEFF}?\s*-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----`)
	// Each of these starts with plain text, which makes the search fast.
	keyPatterns = []func() *regexp.Regexp{
		// A header that is not at the start of the file counts only if a key's body follows, since code that
		// parses keys has the header too. A newline comes between the two, also as written in JSON or source code.
		text.Regexp(`-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----(?:[\s"'+,#/*\x60]|\\+[rn]){0,80}(?:[A-Za-z0-9+/]{24}|Proc-Type:|Version:|Comment:)`),
		text.Regexp(`PuTTY-User-Key-File-\d: [\w@.-]+\s+Encryption:`),
		text.Regexp(`AGE-SECRET-KEY-1[0-9A-Z]{58}`),
	}
)

const (
	chunkSize = 64 << 10
	// longestMatch is more than any of keyPatterns needs.
	longestMatch = 1 << 10
)

// FindKeys reads content of any size to its end, and returns a fingerprint of each private key in it.
func FindKeys(content io.Reader) ([]string, error) {
	buffer := make([]byte, chunkSize+longestMatch)
	var keys []string
	for carried := 0; ; carried = copy(buffer, buffer[chunkSize:]) {
		n, err := io.ReadFull(content, buffer[carried:])
		atEnd := errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
		if err != nil && !atEnd {
			return nil, err
		}
		text := buffer[:carried+n]
		starts := keyStarts(text)
		if carried == 0 && len(starts) == 0 && startsWithHeader().Match(text) {
			starts = []int{0}
		}
		for _, start := range starts {
			if atEnd || start < chunkSize { // A key that starts later is found again in the next chunk.
				keys = append(keys, fingerprint(text[start:]))
			}
		}
		if atEnd {
			return keys, nil
		}
	}
}

func keyStarts(text []byte) []int {
	var starts []int
	for _, pattern := range keyPatterns {
		for _, match := range pattern().FindAllIndex(text, -1) {
			starts = append(starts, match[0])
		}
	}
	return starts
}

// fingerprint returns a hash of the key at the start of text. Indentation does not change the hash.
func fingerprint(text []byte) string {
	const enough = 300
	key, _, _ := strings.Cut(string(text[:min(len(text), longestMatch)]), "-----END")
	key = strings.Join(strings.Fields(key), "")
	return fmt.Sprintf("%x", sha256.Sum256([]byte(key[:min(len(key), enough)])))
}
