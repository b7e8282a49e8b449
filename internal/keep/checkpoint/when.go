package checkpoint

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/activework/activework/internal/sys/problem"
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

// Find returns the one checkpoint that when stands for. Name is that of the checkout, for the error.
// HintForOldest builds the hint that is given if no checkpoint is old enough.
func Find(list []Checkpoint, name, when string, hintForOldest func(id string) problem.Hint) (Checkpoint, error) {
	matching := Matching(list, when, time.Now())
	_, isAge := parseAge(when)
	var failure *problem.Error
	switch {
	case len(matching) == 1:
		return matching[0], nil
	case len(list) == 0:
		return Checkpoint{}, problem.New(problem.Failed, problem.NotFound, "%s has no checkpoints", name).Hint(problem.RunOn("take one", "checkpoint", name))
	case len(matching) > 1:
		var ids []string
		for _, each := range matching {
			ids = append(ids, each.ID)
		}
		failure = problem.New(problem.Usage, problem.Ambiguous, "several checkpoints of %s end in %q: %s", name, when, text.FirstFew(ids))
	case isAge:
		oldest := list[len(list)-1]
		failure = problem.New(problem.Failed, problem.NotFound, "%s has no checkpoint that is %s old: the oldest is from %s ago", name, when, text.Age(oldest.At)).
			Hint(hintForOldest(oldest.ShortID()))
	default:
		failure = problem.New(problem.Failed, problem.NotFound, "%s has no checkpoint %q", name, when)
	}
	return Checkpoint{}, failure.Hint(problem.RunOn("list them", "undo", name, "--list"))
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
