package glob

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/activework/activework/internal/sys/text"
)

// Brackets are a class in "*.[ch]", and part of a name in "app/[id]". Only the
// pattern's text decides, so every machine reads a claim in the same way.

// bracketedWord matches [id], [post-id], [id=integer], [...slug] and [[...slug]] at
// the start of a text. It does not match a range, such as [a-z].
var bracketedWord = text.Regexp(`^\[\[?(\.\.\.)?[\pL_]([^-\[\]][^\[\]]*)?\]\]?`)

// maxClassLength bounds the search for a closing bracket, in bytes.
const maxClassLength = 256

// characters splits a segment into single characters and [classes].
func characters(text string) []character {
	var tokens []character
	for at := 0; at < len(text); {
		if word := standaloneWord(text, at); word != "" {
			tokens = append(tokens, singleCharacters(word)...)
			at += len(word)
			continue
		}
		rest := text[at:]
		first, length := utf8.DecodeRuneInString(rest)
		if first == '[' {
			classEnd := strings.IndexByte(rest[:min(len(rest), maxClassLength)], ']')
			if classEnd < 0 && len(rest) > maxClassLength {
				return append(tokens, "*") // It covers whatever the rest may mean.
			}
			if classEnd > 1 {
				length = classEnd + 1
			}
		}
		tokens = append(tokens, character(rest[:length]))
		at += length
	}
	return tokens
}

// singleCharacters splits a text in which brackets have no special meaning.
func singleCharacters(text string) []character {
	var tokens []character
	for each := range strings.SplitSeq(text, "") {
		tokens = append(tokens, character(each))
	}
	return tokens
}

// standaloneWord returns the word in brackets that starts at a position in a segment.
// It returns "" if there is none, or if the characters beside it make it a class.
func standaloneWord(text string, at int) string {
	if text[at] != '[' {
		return ""
	}
	word := bracketedWord().FindString(text[at:min(len(text), at+maxClassLength)])
	before, _ := utf8.DecodeLastRuneInString(text[:at])
	after, _ := utf8.DecodeRuneInString(text[at+len(word):])
	if before == '.' || makesBracketsAClass(before) || makesBracketsAClass(after) {
		return ""
	}
	return word
}

// makesBracketsAClass reports whether brackets next to this character are a class, as in "[Mm]akefile" and "[Aa][Bb]".
func makesBracketsAClass(neighbour rune) bool {
	return unicode.IsLetter(neighbour) || unicode.IsDigit(neighbour) || strings.ContainsRune("*?[]", neighbour)
}

// endsInWord reports whether a name ends with a word in brackets, as "[id]" and "foo-[id]" do.
func endsInWord(name string) bool {
	start := strings.LastIndexByte(name, '[')
	if start > 0 && name[start-1] == '[' {
		start--
	}
	return start >= 0 && standaloneWord(name, start) == name[start:]
}
