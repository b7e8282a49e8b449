package landed

import (
	"context"
	"slices"
)

// Evidence is a commit elsewhere that vouches for a branch whose tip it contains.
type Evidence struct {
	Commit string
	// Proof is set if it is known to have been merged into trunk. Otherwise its content must show that.
	Proof string
	// LandedAs, if set, is a commit that trunk must still have for the proof to hold.
	LandedAs string
}

// weighEvidence marks the branches as landed whose pushed copy has landed, with more commits than they have.
func (j Judge) weighEvidence(ctx context.Context, branches []Branch, verdicts []Verdict) {
	var copies []Branch
	var of []int
	for i, branch := range branches {
		for _, evidence := range branch.Elsewhere {
			hasOwnWork := verdicts[i].State == Unlanded || verdicts[i].State == Unverified && branch.Tip != branch.Fork
			if !hasOwnWork || evidence.Proof == "" && evidence.Commit == branch.Tip {
				continue
			}
			// A commit that is not here cannot be asked, and proves nothing.
			if contains, _ := j.Repo.IsAncestor(ctx, branch.Tip, evidence.Commit); !contains || !j.stillHolds(ctx, evidence) {
				continue
			}
			if evidence.Proof != "" {
				verdicts[i].land(evidence.Proof)
			} else {
				copies = append(copies, Branch{Tip: evidence.Commit})
				of = append(of, i)
			}
		}
	}
	for k, verdict := range j.Verdicts(ctx, copies) {
		if verdict.State == Landed {
			verdicts[of[k]].land("its pushed copy was " + verdict.Proof)
		}
	}
}

func (j Judge) stillHolds(ctx context.Context, evidence Evidence) bool {
	return evidence.LandedAs == "" || slices.ContainsFunc(j.Trunk.Tips, func(tip string) bool {
		onTrunk, _ := j.Repo.IsAncestor(ctx, evidence.LandedAs, tip)
		return onTrunk
	})
}

func (v *Verdict) land(proof string) {
	v.State = Landed
	v.Proof = proof
	v.Err = nil
}
