package async

import (
	"context"
	"slices"
	"testing"

	tea "charm.land/bubbletea/v2"
)

// finishJob runs cmd, and applies its result.
func finishJob(cmd tea.Cmd) { cmd().(Msg)() }

func TestLoader_RunsOneJobAtATimeAndOnlyForNewKey(t *testing.T) {
	var loader Loader[int]
	var applied []int
	start := func(key int) tea.Cmd {
		return loader.Start(key, func() func() { return func() { applied = append(applied, key) } })
	}
	first := start(1)
	if start(2) != nil || start(3) != nil {
		t.Fatal("a job started while another was running")
	}
	finishJob(first)
	finishJob(start(3))
	if start(3) != nil {
		t.Error("a job started for the key that is already loaded")
	}
	if expected := []int{1, 3}; !slices.Equal(applied, expected) {
		t.Errorf("applied keys = %v, expected %v", applied, expected)
	}
}

func TestLoader_CancelDiscardsResultAndMakesKeyDue(t *testing.T) {
	var loader Loader[int]
	cmd := loader.StartContext(t.Context(), 1, func(ctx context.Context) func() {
		<-ctx.Done()
		return func() { t.Error("the result of a cancelled job was applied") }
	})
	loader.Cancel()
	finishJob(cmd)
	if !loader.IsDue(1) {
		t.Error("IsDue(1) = false after the job for key 1 was cancelled")
	}
}

func TestLoader_CancelWhileIdleKeepsLoadedKey(t *testing.T) {
	var loader Loader[int]
	loader.Cancel()
	finishJob(loader.StartContext(t.Context(), 1, func(context.Context) func() { return func() {} }))
	loader.Cancel()
	if loader.IsDue(1) {
		t.Error("IsDue(1) = true after the job for key 1 finished")
	}
}

func TestApplyEach_AppliesInOrderUntilChannelCloses(t *testing.T) {
	var applied []int
	changes := make(chan func(), 2)
	for i := range 2 {
		changes <- func() { applied = append(applied, i) }
	}
	close(changes)
	for msg := ApplyEach(t.Context(), changes)(); msg != nil; {
		next := msg.(Msg)()
		msg = next()
	}
	if expected := []int{0, 1}; !slices.Equal(applied, expected) {
		t.Errorf("applied = %v, expected %v", applied, expected)
	}
}

func TestApplyEach_EndsWhenContextIsDone(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if msg := ApplyEach(ctx, make(chan func()))(); msg != nil {
		t.Errorf("message = %v, expected nil", msg)
	}
}
