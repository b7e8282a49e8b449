package lfs

import (
	"strings"
	"testing"
)

func TestOnlyAnExactPointerIsParsed(t *testing.T) {
	t.Parallel()
	pointer := Pointer{OID: strings.Repeat("ab", 32), Size: 12}
	exact := string(pointer.blob())
	if got, ok := Parse([]byte(exact)); !ok || got != pointer {
		t.Errorf("got %+v, %t", got, ok)
	}
	for name, blob := range map[string]string{
		"empty":         "",
		"text before":   "\n" + exact,
		"text after":    exact + "more\n",
		"short id":      strings.Replace(exact, "abab", "ab", 1),
		"a path for id": strings.Replace(exact, "abab", "../a", 1),
		"negative size": strings.Replace(exact, "size ", "size -", 1),
	} {
		if _, ok := Parse([]byte(blob)); ok {
			t.Errorf("%s was read as a pointer", name)
		}
	}
}
