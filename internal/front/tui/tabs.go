package tui

import (
	"context"
	"fmt"
	"strings"

	"github.com/activework/activework/internal/front/api"
	"github.com/activework/activework/internal/front/app"
	"github.com/activework/activework/internal/sys/text"
)

// loadTab reads what one of a row's tabs shows.
func loadTab(ctx context.Context, session *app.Session, r row, t tab) ([]line, error) {
	switch t {
	case outputTab:
		var output tail
		_, err := session.Logs(ctx, app.LogsRequest{ID: r.task.ID, Output: &output})
		return orElse(output.lines(), "No output"), err
	case logTab:
		commits, err := session.Commits(ctx, app.OwnWorkRequest{Name: r.name, Parent: r.worktree.Parent})
		return orElse(api.Each(commits, func(commit string) line { return line{commit, plain} }), "No commits of its own"), err
	case checkpointsTab:
		listing, err := session.Checkpoints(ctx, r.name)
		if err != nil {
			return nil, err
		}
		return orElse(api.Each(listing.Checkpoints, checkpointLine), "No checkpoints"), nil
	}
	diff, err := session.Diff(ctx, app.OwnWorkRequest{Name: r.name, Parent: r.worktree.Parent})
	if err != nil {
		return nil, err
	}
	return orElse(diffLines(diff), "No changes"), nil
}

func orElse(lines []line, instead string) []line {
	if len(lines) == 0 {
		return []line{{instead, dim}}
	}
	return lines
}

func checkpointLine(saved api.Checkpoint) line {
	return line{fmt.Sprintf("%s %3s ago, %s: %s", api.ShortID(saved.ID), text.Age(saved.At), saved.Cause, saved.Differs), plain}
}

// diffLines colours a patch, and leaves out the lines of each file's header that say nothing new.
func diffLines(diff *app.Diff) []line {
	var lines []line
	inHeader := false
	for content := range strings.Lines(diff.Patch) {
		content = strings.TrimSuffix(content, "\n")
		starts := func(prefix string) bool { return strings.HasPrefix(content, prefix) }
		st := plain
		switch {
		case starts("diff --git "):
			inHeader = true
			st = bold
		case starts("@@"):
			inHeader = false
			st = cyan
		case inHeader && (starts("index ") || starts("--- ") || starts("+++ ")):
			continue
		case starts("+"):
			st = green
		case starts("-"):
			st = red
		}
		lines = append(lines, line{content, st})
	}
	if diff.Cut {
		lines = append(lines, line{"The rest is too long to show", yellow})
	}
	if len(diff.NotShown) > 0 {
		lines = append(lines, line{"Untracked, and not shown: " + text.FirstFew(diff.NotShown), yellow})
	}
	return lines
}
