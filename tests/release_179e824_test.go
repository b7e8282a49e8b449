//go:build unix

package tests

import (
	"maps"
	"slices"
	"strings"
	"testing"
)

// checksOf179e824 has the check of each fixture of that release. A check uses only
// what a user sees, so it holds for any build, however that stores things.
var checksOf179e824 = map[string]func(*sandbox){
	"179e824/checkpoints":      checkCheckpointsComeBack,
	"179e824/checkpoints-gone": checkCheckpointsOutlastTheirFolders,
	"179e824/undo-position":    checkUndoGoesOnFromWhereItWas,
	"179e824/history":          checkHistoryBringsBackEveryCommit,
	"179e824/lfs":              checkLFSContentComesBack,
	"179e824/rescues":          checkRescuesComeBack,
	"179e824/rescue-submodule": checkRescuedSubmoduleKeepsItsWork,
	"179e824/leftovers":        checkLateFilesAreRescued,

	"179e824/stack":            checkChildMovesOnlyItsOwnCommits,
	"179e824/stack-landed":     checkMergedChildCountsAsLanded,
	"179e824/taken-in":         checkPushReplacesOnlyWhatWasTakenIn,
	"179e824/taken-in-by-hand": checkResolvedCommitCountsAsTakenIn,
	"179e824/taken-off":        checkCommitThatWasTakenOffStaysOff,
	"179e824/review":           checkReviewFollowsItsForkAndRunsNothing,
	"179e824/pull-request":     checkPullRequestIsRemembered,

	"179e824/tasks":          checkTasksKeepTheirStatesLogsAndWork,
	"179e824/tasks-dead-run": checkDeadRunCommitsOnlyTheAgentsWork,
	"179e824/tasks-unpushed": checkOwedBranchIsPushed,

	"179e824/agent-running":  checkRunningAgentKeepsItsOwner,
	"179e824/agent-sessions": checkSessionsKeepTheirRights,
	"179e824/shared":         checkSharedClaimsAreKeptAndSent,
	"179e824/shared-killed":  checkKilledSharedClaimCanBeRepeated,

	"179e824/worktrees":      checkWorktreesKeepTheirClaimsAndScope,
	"179e824/set-aside":      checkDamagedFileStaysSetAside,
	"179e824/trust":          checkTrustHoldsAndOwedSetUpRuns,
	"179e824/bare":           checkBareRepositoryKeepsEverything,
	"179e824/spares":         checkReadySpareIsUsedAndTouchedOneKept,
	"179e824/spares-trouble": checkDoctorSaysWhyNoSpareWasMade,

	"179e824/killed-create":        checkKilledCreationIsUndone,
	"179e824/killed-remove-early":  checkEarlyKilledRemovalIsUndone,
	"179e824/killed-remove-late":   checkLateKilledRemovalIsFinished,
	"179e824/killed-release":       checkKilledReleaseLeavesAWholeClaim,
	"179e824/killed-restore":       checkKilledRestoreIsFinished,
	"179e824/killed-merge-scratch": checkKilledMergeLosesItsScratchWorktree,
	"179e824/killed-merge-moving":  checkKilledMoveOfTrunkIsFinished,
	"179e824/killed-sync":          checkKilledSyncIsFinished,
	"179e824/killed-undo":          checkKilledUndoIsFinished,
	"179e824/killed-rebuild":       checkKilledRebuildIsFinished,
}

func TestReleasedStateIsKept(t *testing.T) {
	t.Parallel()
	for name, check := range checksOf179e824 {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			check(loadFixture(t, name))
		})
	}
}

func TestReleasedFixturesOf179e824AllHaveACheck(t *testing.T) {
	t.Parallel()
	recorded := slices.DeleteFunc(allFixtures(t), func(name string) bool { return !strings.HasPrefix(name, "179e824/") })
	slices.Sort(recorded)
	if checked := slices.Sorted(maps.Keys(checksOf179e824)); !slices.Equal(recorded, checked) {
		t.Errorf("recorded: %v\n checked: %v", recorded, checked)
	}
}
