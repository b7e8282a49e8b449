// Package state stores what this clone knows besides its claims. The ledger, the branches' records, the
// agents and the host names are under activework/ in git's common directory. Each worktree's
// record is in that worktree's admin directory.
//
// The package also has the repository's lock, and the queues for work that only one
// process may do at a time.
//
// Start reading at Branch, Worktree and Ledger for the records, and at Store.Lock and Queue for the locks.
//
// # Everything that activework stores
//
// This is format 2. It lists other packages' files too. Each .json file is {"version": N, "data": ...},
// and each kind of file has its own version. These are in activework/, in git's common directory:
//
//	state.json            The ledger: husks, and the commits that came from pull requests.
//	                      Its version is the format of the whole.
//	branches/ID.json      A branch's record: where it started, its task, its parent, what it
//	                      has seen of its remote branch, and how it landed. The id is in git's
//	                      config as branch.NAME.activeworkid, so git renames and deletes it.
//	dropped.json          The commits that someone has taken off a remote branch.
//	journal/              Intents under way. An unknown kind stops every command that needs the journal.
//	staging/, trash/,     Removed worktrees. Each has manifest.json, tree/, admin/, objects.pack,
//	rescues/              and thinned.json for the files that git can give back.
//	history/              Tips and reflogs, one file for each transaction that removed something.
//	private/USER/         Only that user may enter. checkpoints/ID/ is one checkout's series, and
//	                      chunks/ has the uncommitted bytes and each checkpoint's list of files.
//	lfs/                  The LFS content that rescues, history and checkpoints need. Their
//	                      commits are held by git's logs/ACTIVEWORK_HEAD.
//	removed-worktree/     What each husk's .git file points to. It makes git fail with the way out.
//	news/                 Marks for the rescues that nobody has been told of.
//	tasks/, logs/         Tasks' records, notes and requests to stop; the output of tasks and runs.
//	handovers/            Claims that wait for an agent's next session.
//	agents/               The owner of each agent's process and Codex session, and what each was told.
//	hosts.json            Which machine has last used each host name.
//	trust-id              The random id that the user's trust record names.
//	root                  The main checkout's path, in a layout where git has no record of it.
//	lock, lock.holder,    The repository's lock, the name of its holder, and the queues.
//	QUEUE.lock
//	migrating             A mark that exists until a migration has finished.
//	spares/,              Spares, and why the last one could not be made.
//	spares-trouble.json
//	shared/               The clone's id, its last copy of the shared claims, what waits to be
//	                      sent, and an outbox for each run that is pushing.
//	completed.yaml        The release history of a tracked claims file.
//	damaged-*             What doctor --fix has set aside.
//	cache/                Landed verdicts, and what the forge last said. It is safe to delete.
//
// These are in a checkout's own git directory. They end with the worktree's registration,
// so they cannot vouch for a later worktree at the same path:
//
//	activework.json          The worktree's name, port, slug, task, last owner and scope, state of
//	                         set-up, and the id of its series of checkpoints.
//	activework-swap/         The plan and the files of a checkout that is being moved.
//	activework-visits/       The agents that have been in the checkout, and under whose claim.
//	activework-agents/       Each live agent's record, with its unread messages.
//	activework-setup-turn    The lease of the command that runs the set-up hooks.
//
// Trust is the user's file and not the repository's, so package trust ties an old record to its clone at first use.
package state
