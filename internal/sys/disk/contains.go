package disk

import (
	"bytes"
	"errors"
	"io"
	"os"
	"sync"
)

// searchChunk is how much of a file Contains reads at a time.
const searchChunk = 64 << 10

var searchBuffers = sync.Pool{New: func() any { return new([searchChunk]byte) }}

// Contains reports whether a file of any size has some short text in it.
func Contains(path, text string) (bool, error) {
	file, err := os.Open(path)
	if err != nil {
		return false, err
	}
	defer file.Close()
	buffer := searchBuffers.Get().(*[searchChunk]byte)
	defer searchBuffers.Put(buffer)

	kept := 0
	for {
		count, err := file.Read(buffer[kept:])
		chunk := buffer[:kept+count]
		switch {
		case bytes.Contains(chunk, []byte(text)):
			return true, nil
		case errors.Is(err, io.EOF):
			return false, nil
		case err != nil:
			return false, err
		}
		// The text may begin at the end of this chunk.
		kept = copy(buffer[:], chunk[max(len(chunk)-len(text), 0):])
	}
}
