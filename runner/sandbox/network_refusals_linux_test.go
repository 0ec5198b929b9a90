package sandbox

import (
	"slices"
	"testing"
)

func TestParseListeningPorts_ReturnsListenersThatLocalhostReaches(t *testing.T) {
	// The addresses are in the byte order of amd64 and arm64.
	const table = `  sl  local_address rem_address   st tx_queue
   0: 0100007F:1538 00000000:0000 0A 00000000:00000000
   1: 00000000:0016 00000000:0000 0A 00000000:00000000
   2: 010200C0:0050 00000000:0000 0A 00000000:00000000
   3: 0100007F:9C40 0100007F:1538 01 00000000:00000000
   4: 00000000000000000000000001000000:18EB 00000000000000000000000000000000:0000 0A 00000000:00000000
   5: 0000000000000000FFFF00000100007F:1F90 00000000000000000000000000000000:0000 0A 00000000:00000000
`
	if actual, expected := parseListeningPorts(table), []uint16{5432, 22, 6379, 8080}; !slices.Equal(actual, expected) {
		t.Errorf("ports = %v, expected %v", actual, expected)
	}
}
