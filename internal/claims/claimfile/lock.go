package claimfile

import (
	"encoding/json"
	"strings"
	"time"
)

// lockPrefix marks a git worktree lock as ours.
const lockPrefix = "activework claim "

// lockRecord is the JSON that follows lockPrefix.
type lockRecord struct {
	Claim
	LockedAt time.Time `json:"locked_at"`
}

// LockReason is the text of the git lock that mirrors the claim. It holds
// enough to rebuild the claim if the file is lost.
func (c Claim) LockReason(now time.Time) string {
	record := lockRecord{Claim: c, LockedAt: now.UTC().Truncate(time.Second)}
	data, _ := json.Marshal(record) // Only a year outside 0 to 9999 fails to encode.
	return lockPrefix + string(data)
}

// FromLock reads a lock's reason. It reports false for someone else's lock.
func FromLock(reason string) (claim Claim, lockedAt time.Time, ours bool) {
	data, hasPrefix := strings.CutPrefix(reason, lockPrefix)
	if !hasPrefix {
		return Claim{}, time.Time{}, false
	}
	var record lockRecord
	err := json.Unmarshal([]byte(data), &record)
	if err != nil || record.ID == "" {
		return Claim{}, time.Time{}, false
	}
	return record.Claim, record.LockedAt, true
}
