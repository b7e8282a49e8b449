package text

import (
	"bytes"
	"fmt"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode returns a text file with LF line ends and no byte order mark. A file
// whose mark says UTF-16 is converted to UTF-8. The bytes of any other file
// are passed on unchecked.
func Decode(data []byte) ([]byte, error) {
	decoded, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, fmt.Errorf("decode the text: %w", err)
	}
	decoded = bytes.ReplaceAll(decoded, []byte("\r\n"), []byte("\n"))
	return bytes.ReplaceAll(decoded, []byte("\r"), []byte("\n")), nil
}
