//go:build unix

package tests

import "testing"

// rerunScript runs every spec again and merges the results. Its agent writes
// "second" where the fixtures' agents wrote "first".
const rerunScript = `aw work ../specs --parallel --merge --json --agent 'echo second > $AW_TASK.txt'`

func TestReleasedTasksShowTheirStatesAndLogs(t *testing.T) {
	t.Parallel()
	s := loadFixture(t, "3abb843/tasks")
	s.run("aw cleanup --worktrees")
	expectSameAnswer(s, "aw status --json", "status.json")
	s.run("aw status | grep -q 'exit status 3'")

	log := s.query("aw status --json", `.tasks[] | select(.id == "failed") | .log`)
	s.expect("cat "+log, "output of failed")
	s.expect("aw restore crashed >&2; cat worktrees/crashed/crashed.txt", "first")

	s.run("aw cleanup --purge; test ! -e " + log)
}

func TestReleasedTasksRerunOnlyWhatHadNotFinished(t *testing.T) {
	t.Parallel()
	s := loadFixture(t, "3abb843/tasks")
	expectQuery(s, rerunScript, "[.tasks[] | select(.skipped) | .id]", `["merged"]`)
	s.expect("grep -l first *.txt", "completed.txt\nmerged.txt\nrejected.txt")
	s.expect("grep -l second *.txt", "blocked.txt\ncrashed.txt\nfailed.txt\ninterrupted.txt")
	s.expect(listBranchesScript, "main")
	expectRescues(s, `["crashed","failed","interrupted"]`)
	expectHealthy(s)
}

func TestReleasedTaskThatWasMergedByHandIsNotRunAgain(t *testing.T) {
	t.Parallel()
	s := loadFixture(t, "3abb843/tasks")
	s.run("git merge -q rejected; git branch -q -d rejected")
	expectQuery(s, "aw work ../specs/rejected.md --parallel --merge --agent false --json", "[.tasks[] | .status, .merged]", `["completed",true]`)
}

func TestReleasedDeadRunIsWoundUpByCleanup(t *testing.T) {
	t.Parallel()
	s := loadFixture(t, "3abb843/tasks-dead-run")
	expectSameAnswer(s, "aw status --json", "status.json")

	s.run("aw cleanup")
	expectQuery(s, "aw status --json", "[.claims, [.tasks[] | .id, .status]]", `[[],["finished","completed","running","pending","waiting","pending"]]`)
	expectHealthy(s)
	s.expect("git show finished:finished.txt; git log -1 --format=%s finished", "first\nfinished: The finished task")
	s.expect("aw restore running >&2; cat worktrees/running/running.txt", "first")
}

func TestReleasedDeadRunIsContinuedByARerun(t *testing.T) {
	t.Parallel()
	s := loadFixture(t, "3abb843/tasks-dead-run")
	s.run(rerunScript)
	s.expect("cat finished.txt running.txt waiting.txt", "first\nsecond\nsecond")
	expectRescues(s, `["running"]`)
	expectHealthy(s)
}
