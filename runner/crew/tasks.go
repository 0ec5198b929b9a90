package crew

// task is slow work that runs on a separate goroutine, and so must not access the loop's fields.
// It returns a function that applies its result, which runs on the loop's goroutine.
type task func() (applyResult func())

type taskResult struct {
	operation operation
	apply     func()
}

// taskSet tracks the background tasks. Only the loop's goroutine calls its methods.
type taskSet struct {
	// running has each operation from the start of its task until its result has been applied.
	running map[operation]bool
	results chan taskResult
}

func newTaskSet() taskSet {
	return taskSet{running: map[operation]bool{}, results: make(chan taskResult)}
}

// start runs work in the background. op must not be running.
func (s taskSet) start(op operation, work task) {
	s.running[op] = true
	go func() { s.results <- taskResult{operation: op, apply: work()} }()
}

// finish applies a result that was received from s.results.
func (s taskSet) finish(result taskResult) {
	delete(s.running, result.operation)
	result.apply()
}

// finishAll waits for all running tasks and applies their results.
func (s taskSet) finishAll() {
	for !s.isEmpty() {
		s.finish(<-s.results)
	}
}

func (s taskSet) isEmpty() bool { return len(s.running) == 0 }
