// Package secret recognises files that should not be committed: env files by
// their names, and private keys by their content.
package secret

import (
	"errors"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/activework/activework/internal/lazy"
)

var envName = lazy.Regexp(`^(\.env(rc)?([-._~].*)?|.+\.env|\.dev\.vars(\..+)?)$`)

// sampleWords in an env file's name say that it has no real values.
var sampleWords = []string{"example", "examples", "sample", "template", "tmpl", "tpl", "dist", "default", "defaults", "schema"}

// IsEnvFile reports whether a file is named like .env, .env.local or prod.env, and not like a sample.
func IsEnvFile(file string) bool {
	name := strings.ToLower(path.Base(file))
	words := strings.FieldsFunc(name, func(r rune) bool { return strings.ContainsRune("-._", r) })
	isSample := slices.ContainsFunc(words, func(word string) bool { return slices.Contains(sampleWords, word) })
	return envName().MatchString(name) && !isSample
}

// IsKeyStore reports whether a file is named like one of the binary containers for a private key.
func IsKeyStore(file string) bool {
	return slices.Contains([]string{".p12", ".pfx", ".jks", ".keystore"}, strings.ToLower(path.Ext(file)))
}

const (
	// keyHeader is the first line of a key for OpenSSL, OpenSSH or PGP.
	keyHeader = `-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----`
	// lineBreak is what may stand for one where a key is quoted in JSON or in source code.
	lineBreak = `(?:[\s"'+,#/*` + "`" + `]|\\+[rn]){0,80}`
	keyBody   = `(?:[A-Za-z0-9+/]{24}|Proc-Type:|Version:|Comment:)`
)

var (
	startsWithHeader = lazy.Regexp(`\A\x{FEFF}?\s*` + keyHeader)
	// A header alone is no key, since code that parses keys has it too. Each
	// pattern starts with plain text, which makes the search fast.
	keyPatterns = []func() *regexp.Regexp{
		lazy.Regexp(keyHeader + lineBreak + keyBody),
		lazy.Regexp(`PuTTY-User-Key-File-\d: [\w@.-]+\s+Encryption:`),
		lazy.Regexp(`AGE-SECRET-KEY-1[0-9A-Z]{58}`),
	}
)

const (
	chunkSize = 64 << 10
	// longestMatch is more than any of keyPatterns needs.
	longestMatch = 1 << 10
)

// CountKeys reads content of any size to its end, and counts the private keys in it.
func CountKeys(content io.Reader) (int, error) {
	buffer := make([]byte, chunkSize+longestMatch)
	count, carried := 0, 0
	isKeyFile := false
	for {
		n, err := io.ReadFull(content, buffer[carried:])
		atEnd := errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
		if err != nil && !atEnd {
			return 0, err
		}
		text := buffer[:carried+n]
		if carried == 0 {
			isKeyFile = startsWithHeader().Match(text)
		}
		if atEnd {
			count += countKeysBefore(text, len(text))
			break
		}
		count += countKeysBefore(text, chunkSize)
		carried = copy(buffer, text[chunkSize:])
	}
	if isKeyFile {
		return max(count, 1), nil
	}
	return count, nil
}

// countKeysBefore counts the keys that start before a position in some text.
func countKeysBefore(text []byte, position int) int {
	count := 0
	for _, pattern := range keyPatterns {
		for _, match := range pattern().FindAllIndex(text, -1) {
			if match[0] < position {
				count++
			}
		}
	}
	return count
}
