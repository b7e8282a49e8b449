package forge

import (
	"fmt"
	"slices"

	"github.com/activework/activework/internal/sys/text"
)

// FailedCheck is a check whose newest run has failed. Its texts are as the forge gave them, and may have control characters.
type FailedCheck struct {
	Name, Description, URL string
	// Files are those that the check has complained about.
	Files []string
	// job leads Forge.Log to the log. It is "" if there is none.
	job string
}

// Thread is an unresolved review thread, or a review that asks for changes.
type Thread struct {
	// File is "" for a thread about the whole pull request. Line is 0 for one about a whole file.
	File string
	Line int
	// AsksForChanges marks a review. Its only comment is its summary, which may be empty.
	AsksForChanges bool
	Comments       []Comment
}

// Comment is one message of a thread.
type Comment struct {
	Author, Body string
	// Trusted is set if the comment is by someone with write access, and was not hidden.
	// Anyone may write the others, so they must not reach an agent.
	Trusted bool
}

// Place names where a thread is, as in "api.go:12".
func (t Thread) Place() string {
	switch {
	case t.File == "":
		return "the pull request as a whole"
	case t.Line == 0:
		return t.File
	}
	return fmt.Sprintf("%s:%d", t.File, t.Line)
}

// logKept is how much of a log's end is read. That is more than is shown, since a job cleans up after it has failed.
const logKept = 256 << 10

// logEnd is a writer that keeps only the last logKept bytes.
type logEnd struct{ kept []byte }

func (l *logEnd) Write(data []byte) (int, error) {
	l.kept = append(l.kept, data...)
	if len(l.kept) > 2*logKept {
		l.kept = slices.Delete(l.kept, 0, len(l.kept)-logKept)
	}
	return len(data), nil
}

func (l *logEnd) String() string { return string(l.kept[max(0, len(l.kept)-logKept):]) }

var logTimestamp = text.Regexp(`(?m)^\x{feff}?\d{4}-\d\d-\d\dT[\d:.]+Z ?`)

// withoutTimestamps drops the time at the start of each line of a log.
func withoutTimestamps(log string) string { return logTimestamp().ReplaceAllString(log, "") }
