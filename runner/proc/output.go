package proc

import (
	"io"
	"os"
	"sync"
	"time"
)

const (
	readChunkBytes = 8 << 10
	maxBufferBytes = 128 << 10
	// flushInterval is the delay between two writes to the destination, unless the buffer is half full.
	flushInterval = 2 * time.Millisecond
	// drainTimeout limits the wait for EOF, because a process outside the job may have the stream open.
	drainTimeout = 5 * time.Second
)

// outputStream copies one output stream of a job to a writer. A PTY buffers only 4 KB, so a slow
// writer would block the program. One goroutine therefore only reads, and another writes in batches.
type outputStream struct {
	// writeEnd is the PTY slave or pipe end that the job inherits. This process keeps it open until the
	// root process has exited. Otherwise a program that closed its standard output before exiting would
	// cause EOF, readLoop would close the PTY master, and the kernel would kill the program with SIGHUP.
	writeEnd *os.File

	// bufferMu guards buffer. bufferEmptied is signalled when writeLoop takes the buffer.
	bufferMu      sync.Mutex
	bufferEmptied *sync.Cond
	buffer        []byte

	// hasData and halfFull report the state of buffer to writeLoop. readLoop closes both at EOF.
	hasData, halfFull chan struct{}
	// done is closed when writeLoop has written all output.
	done chan struct{}

	destinationMu sync.Mutex
	destination   io.Writer
}

// openOutputStream opens a PTY or a pipe, and starts copying from it to destination.
func openOutputStream(destination io.Writer, usePTY bool) (*outputStream, error) {
	openPair := os.Pipe
	if usePTY {
		openPair = OpenPTY
	}
	readEnd, writeEnd, err := openPair()
	if err != nil {
		return nil, err
	}
	s := &outputStream{
		writeEnd:    writeEnd,
		hasData:     make(chan struct{}, 1),
		halfFull:    make(chan struct{}, 1),
		done:        make(chan struct{}),
		destination: destination,
	}
	s.bufferEmptied = sync.NewCond(&s.bufferMu)
	go s.readLoop(readEnd)
	go s.writeLoop()
	return s, nil
}

// readLoop appends the data from readEnd to the buffer until EOF, then closes readEnd.
func (s *outputStream) readLoop(readEnd *os.File) {
	defer readEnd.Close()
	defer close(s.halfFull)
	defer close(s.hasData)
	chunk := make([]byte, readChunkBytes)
	for {
		n, err := readEnd.Read(chunk)
		if err != nil {
			return
		}
		bufferedBytes := s.appendToBuffer(chunk[:n])
		trySend(s.hasData)
		if bufferedBytes >= maxBufferBytes/2 {
			trySend(s.halfFull)
		}
	}
}

// appendToBuffer blocks until data fits in the buffer, appends it, and returns the buffer's length.
func (s *outputStream) appendToBuffer(data []byte) int {
	s.bufferMu.Lock()
	defer s.bufferMu.Unlock()
	for len(s.buffer)+len(data) > maxBufferBytes {
		s.bufferEmptied.Wait()
	}
	s.buffer = append(s.buffer, data...)
	return len(s.buffer)
}

// writeLoop writes the buffer to the destination until EOF.
// It ignores write errors, so that a full disk cannot block the program on its output.
func (s *outputStream) writeLoop() {
	defer close(s.done)
	var batch []byte
	for range s.hasData {
		s.bufferMu.Lock()
		batch, s.buffer = s.buffer, batch[:0]
		s.bufferMu.Unlock()
		s.bufferEmptied.Signal()
		if len(batch) == 0 {
			continue
		}
		s.destinationMu.Lock()
		_, _ = s.destination.Write(batch)
		s.destinationMu.Unlock()
		select {
		case <-s.halfFull:
		case <-time.After(flushInterval):
		}
	}
}

// close closes writeEnd and waits up to drainTimeout for the remaining output.
// The destination receives no writes after close returns.
func (s *outputStream) close() {
	s.writeEnd.Close()
	select {
	case <-s.done:
	case <-time.After(drainTimeout):
	}
	s.destinationMu.Lock()
	defer s.destinationMu.Unlock()
	s.destination = io.Discard
}

// trySend sends on channel unless the send would block.
func trySend(channel chan<- struct{}) {
	select {
	case channel <- struct{}{}:
	default:
	}
}
