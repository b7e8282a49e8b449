package problem

// Code names the cause of a failure, or the reason that something was kept.
// Programs read it as error.code and as kept[].reason, so a value never changes.
type Code string

// The reasons to keep a worktree or a branch.
const (
	Claimed    Code = "claimed"
	InUse      Code = "in_use"
	Dirty      Code = "dirty"
	Unlanded   Code = "unlanded"
	NewBranch  Code = "new"
	Locked     Code = "locked"
	InProgress Code = "in_progress"
	NestedRepo Code = "nested_repo"
	Broken     Code = "broken"
	Missing    Code = "missing"
	Unverified Code = "unverified"
)

// What the caller typed cannot be used.
const (
	BadUsage      Code = "bad_usage"
	BadBase       Code = "bad_base"
	InvalidName   Code = "invalid_name"
	Ambiguous     Code = "ambiguous"
	AmbiguousWord Code = "ambiguous_word"
	NotFound      Code = "not_found"
	Exists        Code = "exists"
	CheckedOut    Code = "checked_out"
	NoShellInit   Code = "no_shell_init"
)

// The machine, the repository or one of its files is not as it must be.
const (
	GitMissing    Code = "git_missing"
	GitTooOld     Code = "git_too_old"
	NoRepository  Code = "no_repository"
	NoCommits     Code = "no_commits"
	NoTrunk       Code = "no_trunk"
	NoVerify      Code = "no_verify"
	BadConfig     Code = "bad_config"
	BadSettings   Code = "bad_settings"
	BadSpec       Code = "bad_spec"
	ClaimsDamaged Code = "claims_damaged"
	StateDamaged  Code = "state_damaged"
	Secret        Code = "secret"
	OldFormat     Code = "old_format"
	Untrusted     Code = "untrusted"
)

// A live agent cannot be started, reached or waited for.
const (
	NoAgent      Code = "no_agent"
	LaunchFailed Code = "launch_failed"
	TimedOut     Code = "timeout"
)

// A step did not succeed.
const (
	Conflict         Code = "conflict"
	Policy           Code = "policy"
	LocalChanges     Code = "local_changes"
	VerifyFailed     Code = "verify_failed"
	PrepareFailed    Code = "prepare_failed"
	PostCreateFailed Code = "post_create_failed"
	PreRemoveFailed  Code = "pre_remove_failed"
	ExecFailed       Code = "exec_failed"
	Incomplete       Code = "incomplete"
	ProblemsFound    Code = "problems_found"
	Forge            Code = "forge"
	Checks           Code = "checks"
	Behind           Code = "behind"
	Diverged         Code = "diverged"
	NotOurs          Code = "not_ours"
	SharedDamaged    Code = "shared_damaged"
	RefRefused       Code = "ref_refused"
	ReadOnly         Code = "read_only"
	Network          Code = "network"
	LockTimeout      Code = "lock_timeout"
	TrashStuck       Code = "trash_stuck"
	Signalled        Code = "interrupted"
	// Other is the code of every failure without a more specific code.
	Other Code = "failed"
)
