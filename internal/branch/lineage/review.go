package lineage

import (
	"strconv"

	"github.com/activework/activework/internal/sys/text"
)

var pullWorktreeName = text.Regexp(`^pr-(\d{1,9})$`)

// PullWorktreeName returns the name for the worktree of a pull request.
func PullWorktreeName(number int) string { return "pr-" + strconv.Itoa(number) }

// PullNumberIn returns the pull request that a name like pr-12 stands for, or 0.
func PullNumberIn(name string) int {
	match := pullWorktreeName().FindStringSubmatch(name)
	if match == nil {
		return 0
	}
	number, _ := strconv.Atoi(match[1])
	return number
}
