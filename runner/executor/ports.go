package executor

import (
	"strconv"

	"github.com/nightlane/nightlane/runner/ports"
)

// WithLane returns a copy of e whose variables name the lane and its block of ports. laneID is "" outside a lane.
// Where all lanes share one loopback interface, it also sets PORT, which most servers read without any change.
func (e Environment) WithLane(laneID string, block ports.Block) Environment {
	firstPort := strconv.Itoa(block.First)
	entries := []string{laneVariable + "=" + laneID, "NIGHTLANE_PORT=" + firstPort}
	if !e.Sandbox.HasPrivateNetwork() {
		entries = append(entries, "PORT="+firstPort)
	}
	return e.WithVariables(entries...)
}
