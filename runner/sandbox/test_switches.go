package sandbox

import (
	"os"
	"strconv"
)

// The environment variables with which tests emulate a machine that lacks a protection.
// They have no effect unless the binary is linked with [TestSwitchesLinkerFlag].
const (
	// NoNamespacesVariable disables namespaces if it is not empty.
	NoNamespacesVariable = "NIGHTLANE_TEST_NO_NAMESPACES"
	// LandlockABIVariable is the highest Landlock ABI version to use.
	LandlockABIVariable = "NIGHTLANE_TEST_LANDLOCK_ABI"
)

// TestSwitchesLinkerFlag is the value of -ldflags that enables the test switches.
// Unlike a build tag, it does not make the tests compile every dependent package a second time.
const TestSwitchesLinkerFlag = "-X=github.com/nightlane/nightlane/runner/sandbox.testSwitches=on"

// testSwitches is set only by the linker.
var testSwitches string

// readTestSwitch returns the value of the variable name, or "" in a release build.
func readTestSwitch(name string) string {
	if testSwitches == "" {
		return ""
	}
	return os.Getenv(name)
}

// limitLandlockABI returns the ABI version to use on a kernel that supports kernelVersion.
func limitLandlockABI(kernelVersion int) int {
	if limit, err := strconv.Atoi(readTestSwitch(LandlockABIVariable)); err == nil {
		return min(kernelVersion, limit)
	}
	return kernelVersion
}
