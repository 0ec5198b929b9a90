// Package ports gives each lane and scratch worktree of a user its own block of TCP ports.
package ports

import (
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"slices"
	"strconv"
	"syscall"

	"github.com/nightlane/nightlane/runner/config"
	"github.com/nightlane/nightlane/runner/store"
)

// BlockSize is the number of consecutive ports in a [Block].
const BlockSize = 10

// The range of all blocks. It ends below the default ephemeral ranges of Linux and macOS.
const (
	minPort = 20000
	maxPort = 31999
)

// Block is a reservation of [BlockSize] ports. The kernel releases it when the process exits.
type Block struct {
	// First is the lowest port.
	First int
	// lock has no File if the state directory is not writable.
	lock store.Lock
}

// Reserve returns a block that no other process of this user has reserved, and whose ports are neither in use nor
// among excluded. The search starts at a block that depends only on key, so a lane usually keeps its block when it resumes.
func Reserve(key string, excluded []uint16) (Block, error) {
	locks := store.Store(config.StateDir("ports"))
	candidates := listCandidates(readEphemeralRange())
	startIndex := int(crc32.ChecksumIEEE([]byte(key)) % uint32(len(candidates)))
	for _, first := range slices.Concat(candidates[startIndex:], candidates[:startIndex]) {
		// Any other error leaves the block unlocked, because a full or read-only disk must not prevent a command.
		lock, err := locks.TryLock(strconv.Itoa(first))
		if errors.Is(err, store.ErrLocked) {
			continue
		}
		block := Block{First: first, lock: lock}
		if block.isAvailable(excluded) {
			return block, nil
		}
		block.Release()
	}
	return Block{}, fmt.Errorf("reserve ports: no %d consecutive ports from %d to %d are free; stop some lanes or servers", BlockSize, minPort, maxPort)
}

// Release ends the reservation.
func (b Block) Release() {
	if b.lock.File != nil {
		b.lock.Release()
	}
}

func (b Block) isAvailable(excluded []uint16) bool {
	for port := b.First; port < b.First+BlockSize; port++ {
		if slices.Contains(excluded, uint16(port)) || isInUse(port) {
			return false
		}
	}
	return true
}

// listCandidates returns the first port of each block outside the ephemeral range, from which the kernel takes the ports
// of outgoing connections. If that range leaves fewer than minBlockCount blocks, it is ignored.
func listCandidates(minEphemeralPort, maxEphemeralPort int) []int {
	const minBlockCount = 100
	var all, outside []int
	for first := minPort; first < maxPort; first += BlockSize {
		all = append(all, first)
		if first+BlockSize <= minEphemeralPort || first > maxEphemeralPort {
			outside = append(outside, first)
		}
	}
	if len(outside) < minBlockCount {
		return all
	}
	return outside
}

// readEphemeralRange returns the range that is configured on Linux, and zeros elsewhere.
func readEphemeralRange() (minEphemeralPort, maxEphemeralPort int) {
	content, _ := os.ReadFile("/proc/sys/net/ipv4/ip_local_port_range")
	_, _ = fmt.Sscan(string(content), &minEphemeralPort, &maxEphemeralPort)
	return minEphemeralPort, maxEphemeralPort
}

// isInUse reports whether a server could not bind port. On macOS, a wildcard address does not conflict with a loopback
// address, so both are tried. It never listens, which would make the macOS firewall prompt the user.
func isInUse(port int) bool {
	return isBound(syscall.AF_INET, &syscall.SockaddrInet4{Port: port}) ||
		isBound(syscall.AF_INET, &syscall.SockaddrInet4{Port: port, Addr: [4]byte{127, 0, 0, 1}}) ||
		isBound(syscall.AF_INET6, &syscall.SockaddrInet6{Port: port}) ||
		isBound(syscall.AF_INET6, &syscall.SockaddrInet6{Port: port, Addr: [16]byte{15: 1}})
}

func isBound(domain int, address syscall.Sockaddr) bool {
	// ForkLock keeps the socket out of a child process that another goroutine starts.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	fd, err := syscall.Socket(domain, syscall.SOCK_STREAM, 0)
	if err != nil {
		return false
	}
	defer syscall.Close(fd)
	// With SO_REUSEADDR, the closed connections of the lane's previous process do not count.
	_ = syscall.SetsockoptInt(fd, syscall.SOL_SOCKET, syscall.SO_REUSEADDR, 1)
	return errors.Is(syscall.Bind(fd, address), syscall.EADDRINUSE)
}
