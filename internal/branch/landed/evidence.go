package landed

import (
	"context"
	"slices"
)

// Evidence is another commit that may show that a branch has landed, such as the head of its pull request. It
// counts only if it contains the branch's tip.
type Evidence struct {
	Commit string
	// Proof says how Commit landed, if that is known. If Proof is "", Commit is judged by its content.
	Proof string
	// LandedAs, if set, is a commit that trunk must still have. Otherwise the proof no longer counts.
	LandedAs string
}

// applyEvidence marks a branch as landed if it is part of another commit that has landed. For example, someone may
// have added to the pushed branch before it was merged.
func (j Judge) applyEvidence(ctx context.Context, branches []Branch, verdicts []Verdict) {
	var copies []Branch
	var branchOf []int // For each copy, the index of its branch.
	for i, branch := range branches {
		for _, evidence := range branch.Evidence {
			hasOwnWork := verdicts[i].State == Unlanded || verdicts[i].State == Unverified && branch.Tip != branch.Fork
			if !hasOwnWork || evidence.Proof == "" && evidence.Commit == branch.Tip {
				continue
			}
			// Git fails on a commit that was never fetched. Such a commit proves nothing.
			if contains, _ := j.Repo.IsAncestor(ctx, branch.Tip, evidence.Commit); !contains || !j.isStillValid(ctx, evidence) {
				continue
			}
			if evidence.Proof != "" {
				verdicts[i].markLanded(evidence.Proof)
			} else {
				copies = append(copies, Branch{Tip: evidence.Commit, MeantFor: branch.MeantFor})
				branchOf = append(branchOf, i)
			}
		}
	}
	for k, verdict := range j.Verdicts(ctx, copies) {
		if verdict.State == Landed {
			verdicts[branchOf[k]].markLanded("its pushed copy was " + verdict.Proof)
		}
	}
}

func (j Judge) isStillValid(ctx context.Context, evidence Evidence) bool {
	return evidence.LandedAs == "" || slices.ContainsFunc(j.Trunk.Tips, func(tip string) bool {
		onTrunk, _ := j.Repo.IsAncestor(ctx, evidence.LandedAs, tip)
		return onTrunk
	})
}

func (v *Verdict) markLanded(proof string) {
	v.State = Landed
	v.Proof = proof
	v.Err = nil
}
