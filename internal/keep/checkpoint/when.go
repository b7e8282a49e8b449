package checkpoint

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/activework/activework/internal/sys/text"
)

// Matching returns the checkpoints that when stands for. When is an id, an ending of an id, or an age such as 90m.
// An age stands for the newest checkpoint that is at least that old. The list is newest first.
// An ending that looks like an age is read as an age, unless it is a checkpoint's short id.
func Matching(list []Checkpoint, when string, now time.Time) []Checkpoint {
	where := func(wanted func(Checkpoint) bool) []Checkpoint {
		return slices.DeleteFunc(slices.Clone(list), func(saved Checkpoint) bool { return !wanted(saved) })
	}
	if exact := where(func(saved Checkpoint) bool { return saved.ShortID() == when }); len(exact) > 0 {
		return exact
	}
	if age, isAge := parseAge(when); isAge {
		oldEnough := where(func(saved Checkpoint) bool { return now.Sub(saved.At) >= age })
		return oldEnough[:min(1, len(oldEnough))]
	}
	return where(func(saved Checkpoint) bool { return strings.HasSuffix(saved.ID, when) })
}

// IsAge reports whether Matching can read when as an age.
func IsAge(when string) bool {
	_, isAge := parseAge(when)
	return isAge
}

var ageForm = text.Regexp(`^(?:(\d{1,5})d)?((?:\d+(?:\.\d+)?[hms])*)$`)

// parseAge reads an age such as 45s, 1h30m or 2d.
func parseAge(written string) (age time.Duration, isAge bool) {
	if written == "" || written[0] > '9' {
		return 0, false
	}
	parts := ageForm().FindStringSubmatch(written)
	if parts == nil {
		return 0, false
	}
	days, _ := strconv.Atoi(parts[1])
	rest, err := time.ParseDuration("0s" + parts[2])
	return time.Duration(days)*24*time.Hour + rest, err == nil
}
