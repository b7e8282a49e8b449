package git

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// MergePolicy is what git's configuration asks of a merge into one branch.
type MergePolicy struct {
	// OnlyFastForward names the setting that allows only fast-forwards, or is "".
	OnlyFastForward string
	NoFastForward   bool
	Squash          bool
	// VerifySignatures names the setting that requires signed commits, or is "".
	VerifySignatures   string
	Sign, SignOff      bool
	SkipVerifyingHooks bool
	// Options is the branch's mergeOptions.
	Options string
	// NeedsGitMerge is set if there is a setting that only git merge itself can obey.
	NeedsGitMerge bool
}

// MergePolicy reads the settings for merges into a branch.
func (g Git) MergePolicy(ctx context.Context, branch string) (MergePolicy, error) {
	settings, err := g.Config(ctx, `^(merge\..*|pull\.twohead|diff\.algorithm|`+regexp.QuoteMeta(mergeOptionsKey(branch))+`)$`)
	if err != nil {
		return MergePolicy{}, err
	}
	return mergePolicyFrom(settings, branch), nil
}

// mergeOptionsKey is the key of a branch's mergeOptions, as git config prints it.
func mergeOptionsKey(branch string) string { return "branch." + branch + ".mergeoptions" }

func mergePolicyFrom(settings Settings, branch string) MergePolicy {
	policy := MergePolicy{Options: settings.Get(mergeOptionsKey(branch))}
	switch ff := settings.Get("merge.ff"); {
	case ff == "only":
		policy.OnlyFastForward = "merge.ff"
	case ff != "":
		policy.NoFastForward = !settings.Bool("merge.ff")
	}
	if settings.Bool("merge.verifysignatures") {
		policy.VerifySignatures = "merge.verifySignatures"
	}
	for option := range strings.FieldsSeq(policy.Options) {
		policy.applyOption(strings.Trim(option, `"'`), "branch."+branch+".mergeOptions")
	}
	ordinary := []string{"merge.ff", "merge.verifysignatures", "merge.conflictstyle", "merge.tool", "merge.guitool", "merge.stat", "merge.autostash"}
	policy.NeedsGitMerge = slices.ContainsFunc(settings, func(setting Setting) bool { return !slices.Contains(ordinary, setting.Key) })
	return policy
}

// applyOption applies one of git merge's options. Options for the merge strategy are left to git.
func (p *MergePolicy) applyOption(option, setting string) {
	switch option {
	case "--ff", "--no-ff":
		p.OnlyFastForward = ""
		p.NoFastForward = option == "--no-ff"
	case "--ff-only":
		p.OnlyFastForward = setting
		p.NoFastForward = false
	case "--squash":
		p.Squash = true
	case "--verify-signatures":
		p.VerifySignatures = setting
	case "--no-verify-signatures":
		p.VerifySignatures = ""
	case "-S", "--gpg-sign":
		p.Sign = true
	case "--signoff":
		p.SignOff = true
	case "--no-verify":
		p.SkipVerifyingHooks = true
	}
}

// WellSigned reports whether git merge --verify-signatures would accept a commit.
func (g Git) WellSigned(ctx context.Context, commit string) (bool, error) {
	if good, err := g.ask(ctx, "verify-commit", commit); !good {
		return false, err
	}
	trustLevel, err := g.Config(ctx, `^gpg\.mintrustlevel$`)
	if err != nil || len(trustLevel) > 0 { // Then verify-commit has checked the key too.
		return err == nil, err
	}
	verdict, err := g.read(ctx, "rev-list", "--no-walk", "--no-commit-header", "--format=%G?", commit, "--")
	return verdict == "G", err
}

// MergeMessage returns git's default message for merging branch, which is at tip, into the branch named into.
// HEAD must be at the commit of into.
func (g Git) MergeMessage(ctx context.Context, branch, tip, into string, policy MergePolicy) (string, error) {
	args := []string{"fmt-merge-msg", "--into-name=" + into}
	for option := range strings.FieldsSeq(policy.Options) {
		if option == "--no-log" || strings.HasPrefix(option, "--log") {
			args = append(args, option)
		}
	}
	return g.run(ctx, call{args: args, stdin: fmt.Sprintf("%s\t\tbranch '%s' of .\n", tip, branch)})
}

// StartMerge merges a commit into a detached HEAD, and stops before the commit.
// It runs no hook, and returns a *Conflict if there is one.
func (g Git) StartMerge(ctx context.Context, commit string, policy MergePolicy) error {
	identity, err := g.identitySettings(ctx)
	if err != nil {
		return err
	}
	_, err = g.WithoutHooks().run(ctx, call{
		args:   []string{"merge", "--quiet", "--no-ff", "--no-squash", "--no-commit", "--no-autostash", "--no-verify-signatures", commit},
		config: append(identity, "branch.HEAD.mergeOptions="+policy.Options, "rerere.enabled=false", "maintenance.auto=false"),
		writes: true,
	})
	return g.asConflict(ctx, err)
}

// QuitMerge forgets the merge that is under way, and keeps the index and the files.
func (g Git) QuitMerge(ctx context.Context) error {
	return g.WithoutHooks().write(ctx, "merge", "--quit")
}

// asConflict returns a *Conflict if a failure has left unmerged files, and otherwise the failure.
func (g Git) asConflict(ctx context.Context, failure error) error {
	if failure == nil {
		return nil
	}
	if files, _ := g.Unmerged(ctx); len(files) > 0 {
		return &Conflict{files}
	}
	return failure
}

// Unmerged lists the paths that are in conflict in the index.
func (g Git) Unmerged(ctx context.Context) ([]string, error) {
	out, err := g.read(ctx, "ls-files", "--unmerged", "-z")
	var paths []string
	for _, record := range records(out, "\x00") {
		_, path, _ := strings.Cut(record, "\t")
		paths = append(paths, path)
	}
	return slices.Compact(paths), err
}
