// Package lane implements a lane's process, and the operations on a lane that has no process.
//
// The process is one goroutine. It records the intent of each durable step in the ledger, performs the step, and
// records the result. Package policy makes its decisions from the ledger's state, and package executor runs its
// programs. This package applies the effects.
//
// Each type has one responsibility, and depends only on types that are listed before it.
// [Offline] and [Worker] share these, through core:
//
//	notifier         sends notifications
//	recorder         appends to the ledger and to the notes
//	mailbox          reads and acknowledges commands
//	worktreeManager  creates, repairs, resets and removes the worktree
//	branchSyncer     fast-forwards the user's branch for --current-branch, and adopts the user's commits
//	shelver          saves uncommitted work to a ref and rolls the worktree back
//	recovery         reconciles the ledger with git after a process has ended
//	finalizer        records the end of the lane
//
// Only [Worker] has these:
//
//	controller       handles commands and signals, and changes between running, paused and waiting
//	scheduler        waits for the start time, a dependency, the crew's hours and the provider
//	programRunner    runs commands and agents in the sandbox
//	cleaner          undoes the side effects of commands on the worktree
//	verifier         runs verify, check and metric commands, and collects evidence
//	preparer         runs setup and the baseline
//	gatePipeline     applies the gates to an iteration's changes
//	gitRunner        runs git commit, git push and their hooks
//	committer        commits an iteration
//	pusher           pushes the branch
//	auxiliaryCaller  makes the agent calls that are not iterations
//	reviewer         requests reviews and progress checks
//	lander           merges the lane, or opens its pull request
//	iterationRunner  runs one iteration
package lane
