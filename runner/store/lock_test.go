package store

import (
	"errors"
	"os"
	"os/exec"
	"sync"
	"testing"
)

// startSleep starts a process that inherits extraFiles, and returns a function that kills and reaps it.
func startSleep(t *testing.T, extraFiles ...*os.File) (kill func()) {
	t.Helper()
	cmd := exec.Command("sleep", "300")
	cmd.ExtraFiles = extraFiles
	requireNoError(t, cmd.Start())
	kill = sync.OnceFunc(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	t.Cleanup(kill)
	return kill
}

func TestLock_PassedToChildIsReleasedWhenChildExits(t *testing.T) {
	dir := Dir(t.TempDir())
	if dir.IsLocked() {
		t.Error("a new directory is locked")
	}
	lock, err := dir.TryLock()
	requireNoError(t, err)
	killOwner := startSleep(t, lock.File)
	startSleep(t) // An unrelated child must not inherit the lock.
	requireNoError(t, lock.File.Close())

	if _, err := dir.TryLock(); !errors.Is(err, ErrLocked) || !dir.IsLocked() {
		t.Errorf("TryLock error = %v while the child has the lock, expected ErrLocked", err)
	}
	killOwner()
	if dir.IsLocked() {
		t.Error("the directory is locked after the owner has exited")
	}
}

func TestTryLock_SucceedsDuringConcurrentProbes(t *testing.T) {
	dir := Dir(t.TempDir())
	var prober sync.WaitGroup
	t.Cleanup(prober.Wait)
	prober.Go(func() {
		for t.Context().Err() == nil {
			dir.IsLocked()
		}
	})
	for range 200 {
		lock, err := dir.TryLock()
		requireNoError(t, err)
		lock.Release()
	}
}

func TestStoreLock_SerializesUpdates(t *testing.T) {
	const writerCount = 32
	s := New(t.TempDir())
	path := s.Path("count")
	var writers sync.WaitGroup
	for range writerCount {
		writers.Go(func() {
			lock, err := s.Lock("test")
			if err != nil {
				t.Error(err)
				return
			}
			defer lock.Release()
			data, _ := os.ReadFile(path)
			if err := WriteFileAtomic(path, append(data, 'x')); err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	if data, _ := os.ReadFile(path); len(data) != writerCount {
		t.Errorf("the file has %d updates, expected %d", len(data), writerCount)
	}
}
