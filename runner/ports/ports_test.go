package ports

import (
	"net"
	"os"
	"path/filepath"
	"strconv"
	"testing"
)

// reserveBlock reserves a block whose key is unique to the test's state directory.
func reserveBlock(t *testing.T, excluded ...uint16) Block {
	t.Helper()
	block, err := Reserve(os.Getenv("XDG_STATE_HOME"), excluded)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(block.Release)
	return block
}

func TestReserve_ConcurrentBlocksDoNotOverlap(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	reserved := map[int]bool{}
	for range 20 {
		first := reserveBlock(t).First
		if reserved[first] || first%BlockSize != 0 {
			t.Fatalf("block %d overlaps one of %v", first, reserved)
		}
		reserved[first] = true
	}
}

func TestReserve_ReturnsSameBlockAfterOwnerExits(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	previous := reserveBlock(t)
	// The kernel closes the file of a process that crashes.
	previous.lock.File.Close()
	if actual := reserveBlock(t).First; actual != previous.First {
		t.Errorf("block = %d, expected %d", actual, previous.First)
	}
}

func TestReserve_SkipsBlockWithUnavailablePort(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	preferred := reserveBlock(t)
	preferred.Release()
	lastPort := preferred.First + BlockSize - 1
	if reserveBlock(t, uint16(lastPort)).First == preferred.First {
		t.Errorf("the block contains the excluded port %d", lastPort)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(lastPort))
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	if reserveBlock(t).First == preferred.First {
		t.Errorf("the block contains the listening port %d", lastPort)
	}
}

func TestReserve_SucceedsWithoutStateDirectory(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(file, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("XDG_STATE_HOME", file)
	if first := reserveBlock(t).First; first < minPort || first > maxPort {
		t.Errorf("block = %d, expected one from %d to %d", first, minPort, maxPort)
	}
}

func TestListCandidates_AvoidsEphemeralRange(t *testing.T) {
	for _, test := range []struct{ minEphemeral, maxEphemeral, expectedFirst, expectedLast int }{
		{0, 0, 20000, 31990},
		{32768, 60999, 20000, 31990},
		{25005, 60999, 20000, 24990},
		{10000, 25000, 25010, 31990},
		{1024, 65535, 20000, 31990},
	} {
		candidates := listCandidates(test.minEphemeral, test.maxEphemeral)
		if first, last := candidates[0], candidates[len(candidates)-1]; first != test.expectedFirst || last != test.expectedLast {
			t.Errorf("%+v: blocks are %d to %d", test, first, last)
		}
	}
}
