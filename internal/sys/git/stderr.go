package git

import (
	"bytes"
	"io"
	"os"
	"sync"

	"github.com/activework/activework/internal/sys/disk"
)

// errorOutput collects what the stages write to stderr.
type errorOutput interface {
	writer() io.Writer
	// finish returns what was written, and frees the output.
	finish() string
}

type memoryOutput struct {
	mu   sync.Mutex
	data bytes.Buffer
}

func (m *memoryOutput) Write(data []byte) (int, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.data.Write(data)
}

func (m *memoryOutput) writer() io.Writer { return m }

func (m *memoryOutput) finish() string { return m.data.String() }

// fileOutput is for commands that run hooks. With a pipe, we would have to wait
// for any background process that a hook has started.
type fileOutput struct{ file *os.File }

func newFileOutput() errorOutput {
	file, err := disk.CreateUnnamed("aw-git-")
	if err != nil {
		return new(memoryOutput) // A full temporary folder must not stop a clean-up.
	}
	return fileOutput{file}
}

func (f fileOutput) writer() io.Writer { return f.file }

func (f fileOutput) finish() string {
	defer f.file.Close()
	data, _ := io.ReadAll(io.NewSectionReader(f.file, 0, 1<<20))
	return string(data)
}
