package proc

import (
	"runtime"
	"runtime/debug"
)

// ReleaseMemory returns unused heap memory to the operating system. Call it before a long idle period.
// It runs two garbage collections, because the buffers in a sync.Pool survive the first.
func ReleaseMemory() {
	runtime.GC()
	debug.FreeOSMemory()
}
