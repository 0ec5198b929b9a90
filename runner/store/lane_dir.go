package store

import "fmt"

// LaneDir is the [Dir] that contains one lane's ledger, mailbox, transcripts and logs.
// The process that has its lock is the only writer of the ledger.
type LaneDir string

// Names of the files that every lane has.
const (
	LedgerFile = "ledger.jsonl"
	GoalFile   = "prompt.md"
	NotesFile  = "notes.md"
)

// File name suffixes of the three files that every agent call has.
const (
	BriefSuffix      = "brief.md"
	TranscriptSuffix = "jsonl"
	StderrSuffix     = "stderr"
)

// Path returns the path of the file name in d.
func (d LaneDir) Path(name string) string { return Dir(d).Path(name) }

// TryLock acquires the lane's lock. See [Dir.TryLock].
func (d LaneDir) TryLock() (Lock, error) { return Dir(d).TryLock() }

// IsLocked reports whether a process has the lane's lock. See [Dir.IsLocked].
func (d LaneDir) IsLocked() bool { return Dir(d).IsLocked() }

// Unlocked returns a channel that is closed when no process has the lane's lock.
func (d LaneDir) Unlocked() <-chan struct{} { return Dir(d).Unlocked() }

// LedgerPath returns the path of the lane's event log.
func (d LaneDir) LedgerPath() string { return d.Path(LedgerFile) }

// GoalPath returns the path of the lane's goal, as the user entered it.
func (d LaneDir) GoalPath() string { return d.Path(GoalFile) }

// NotesPath returns the path of the lane's notes.
func (d LaneDir) NotesPath() string { return d.Path(NotesFile) }

// TranscriptPath returns the path of the agent's standard output in an iteration.
func (d LaneDir) TranscriptPath(iteration int) string {
	return d.Path(IterationFileName(iteration, TranscriptSuffix))
}

// StderrPath returns the path of the agent's standard error in an iteration.
func (d LaneDir) StderrPath(iteration int) string {
	return d.Path(IterationFileName(iteration, StderrSuffix))
}

// BriefPath returns the path of the agent's brief in an iteration.
func (d LaneDir) BriefPath(iteration int) string {
	return d.Path(IterationFileName(iteration, BriefSuffix))
}

// IterationFileName returns the name of an iteration's file, such as "iteration-3.stderr".
func IterationFileName(iteration int, suffix string) string {
	return IterationFilePrefix(iteration) + "." + suffix
}

// IterationFilePrefix returns the prefix that the names of an iteration's files share.
func IterationFilePrefix(iteration int) string { return fmt.Sprintf("iteration-%d", iteration) }

// ParseIterationFileName returns the iteration number in name. ok is false if name is not an iteration's file.
func ParseIterationFileName(name string) (iteration int, ok bool) {
	_, err := fmt.Sscanf(name, "iteration-%d.", &iteration)
	return iteration, err == nil
}

// CommandLogName returns the log file name of one command of a stage, such as "verify". index starts at 1.
func CommandLogName(iteration int, stage string, index int) string {
	return IterationFileName(iteration, fmt.Sprintf("%s-%d.log", stage, index))
}

// SetupLogName returns the log file name of one setup command. index starts at 1.
func SetupLogName(index int) string { return fmt.Sprintf("setup-%d.log", index) }

// MetricLogName returns the log file name of an iteration's metric command.
func MetricLogName(iteration int) string { return IterationFileName(iteration, "metric.log") }

// CommitLogName returns the log file name of an iteration's git commit and its hooks.
func CommitLogName(iteration int) string { return IterationFileName(iteration, "commit.log") }
